description: MovieLens as .csv or .dat files or in the layout of 100K, and data like it such as MovieTweetings.

sources:
  movies:
    files: [movies.csv, movies.dat, u.item]
    columns: [movieid, title]
    optional:
      [genres, unknown, action, adventure, animation, children, comedy, crime, documentary, drama, fantasy, film_noir,
       horror, musical, mystery, romance, sci_fi, thriller, war, western]
    headerless:
      - {suffixes: [.dat], separator: "::", headers: [movieid, title, genres]}
      - suffixes: [.item]
        separator: "|"
        encoding: latin-1
        headers:
          [movieid, title, release_date, video_release_date, url, unknown, action, adventure, animation, children,
           comedy, crime, documentary, drama, fantasy, film_noir, horror, musical, mystery, romance, sci_fi, thriller,
           war, western]
  votes:
    files: [ratings.csv, ratings.dat, u.data]
    columns: &vote [userid, movieid, rating, timestamp]
    headerless:
      - {suffixes: [.dat], separator: "::", headers: *vote}
      - {suffixes: [.data], separator: "\t", headers: *vote}

inputs:
  listings:
    from: movies
    # 100K has a 0/1 column for each genre.
    select: |
      with named as (
          select
              *,
              coalesce(split(nullif(genres, '(no genres listed)'), '|'), list_where(
                  ['Action', 'Adventure', 'Animation', 'Children', 'Comedy', 'Crime', 'Documentary', 'Drama', 'Fantasy',
                   'Film-Noir', 'Horror', 'Musical', 'Mystery', 'Romance', 'Sci-Fi', 'Thriller', 'War', 'Western'],
                  list_transform(
                      [action, adventure, animation, children, comedy, crime, documentary, drama, fantasy,
                       film_noir, horror, musical, mystery, romance, sci_fi, thriller, war, western],
                      lambda flag: flag is not distinct from '1'
                  )
              )) as names
          from movies
      )
      select
          line, movieid as listing_id, title, nullif(array_to_string(names, ', '), '') as description,
          names[1] as category
      from named
  ratings:
    from: votes
    select: |
      select line, userid as user_id, movieid as listing_id, rating, timestamp as rated_at from votes
    # Whole stars from 1 to 5, half stars from 0.5 to 5, or 0 to 10.
    scale: |
      select
          case when max(stars) > 5 then 0 when bool_or(stars % 1 = 0.5) then 0.5 else 1 end,
          case when max(stars) > 5 then 10 else 5 end
      from (select try_cast(rating as double) as stars from votes)

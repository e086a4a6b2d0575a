description: MovieLens as .csv or .dat files, and data in its layout such as MovieTweetings.

sources:
  movies:
    files: [movies.csv, movies.dat]
    columns: [movieid, title, genres]
    headerless: {suffixes: [.dat], separator: "::", headers: [movieid, title, genres]}
  votes:
    files: [ratings.csv, ratings.dat]
    columns: [userid, movieid, rating, timestamp]
    headerless: {suffixes: [.dat], separator: "::", headers: [userid, movieid, rating, timestamp]}

inputs:
  listings:
    from: movies
    select: |
      select
          line,
          movieid as listing_id,
          title,
          replace(nullif(genres, '(no genres listed)'), '|', ', ') as description,
          split_part(nullif(genres, '(no genres listed)'), '|', 1) as category
      from movies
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

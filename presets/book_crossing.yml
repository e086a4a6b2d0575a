description: Book-Crossing (Ziegler et al. 2005).

settings:
  rating_min: 1
  rating_max: 10

sources:
  books:
    files: [BX-Books.csv]
    encoding: latin-1
    columns: [isbn, book_title, book_author, year_of_publication, publisher]
  shelves:
    files: [BX-Book-Ratings.csv]
    encoding: latin-1
    columns: [user_id, isbn, book_rating]

inputs:
  listings:
    from: books
    # Editions have ISBNs of their own. The author's last name keeps different books of one title apart.
    select: |
      select
          line,
          isbn as listing_id,
          lower(concat_ws(' / ', trim(book_title), regexp_extract(book_author, '(\pL+)\PL*$', 1))) as product_id,
          book_title as title,
          book_author as author,
          nullif(year_of_publication, '0') as year,
          publisher
      from books
  ratings:
    from: shelves
    select: |
      select
          line,
          user_id,
          isbn as listing_id,
          book_rating as rating,
          case when book_rating = '0' then 'a rating of 0 means owned, and is among the purchases' end as left_out
      from shelves
  purchases:
    from: shelves
    select: |
      select
          line,
          user_id,
          isbn as listing_id,
          case when book_rating != '0' then 'the row is among the ratings' end as left_out
      from shelves

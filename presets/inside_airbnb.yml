description: >-
  Inside Airbnb, detailed or summary, of any year. A host is a shop, a review stands for a stay, and a deal is a review
  in the last twelve months.

settings:
  deal_meaning: at least one review in the last twelve months
  price_attributes: &attributes
    - room_type
    - property_type
    - accommodates
    - bedrooms
    - beds
    - bathrooms
    - has_shared_bathroom
    - amenity_count
    - minimum_nights
    - instant_bookable
    - latitude
    - longitude
  # Reviews, availability and superhost status follow from the bookings that a deal stands for.
  deal_attributes: *attributes

sources:
  homes:
    files: [listings.csv]
    columns: [id, host_id, price]
    optional:
      [name, description, neighbourhood, neighbourhood_group, neighbourhood_cleansed, neighbourhood_group_cleansed,
       room_type, property_type, accommodates, bedrooms, beds, bathrooms, bathrooms_text, amenities, minimum_nights,
       instant_bookable, latitude, longitude, number_of_reviews, number_of_reviews_ltm, last_review, host_name,
       review_scores_rating]
  reviews:
    files: [reviews.csv]
    columns: [listing_id, date]
    optional: [id, reviewer_id, comments]

inputs:
  listings:
    from: homes
    # Titles of 2023 carry the review score (· ★4.44 ·), which gives the outcome away. The price's $ means any currency.
    select: |
      select
          line,
          id as listing_id,
          host_id as shop_id,
          regexp_replace(name, '\s*·\s*★\s*([\d.]+|New)', '', 'g') as title,
          description,
          concat_ws(
              '/',
              replace(coalesce(neighbourhood_group_cleansed, neighbourhood_group), '/', '-'),
              replace(coalesce(neighbourhood_cleansed, neighbourhood), '/', '-')
          ) as category,
          replace(price, '$', '') as price,
          case
              when number_of_reviews_ltm is not null then try_cast(number_of_reviews_ltm as double) > 0
              when number_of_reviews is not null then coalesce(
                  try_cast(last_review as date) > max(try_cast(last_review as date)) over () - 365, false
              )
          end as deal_outcome,
          room_type, property_type, accommodates, bedrooms, beds, minimum_nights, instant_bookable, latitude, longitude,
          coalesce(
              bathrooms,
              case when bathrooms_text ilike '%half%' then '0.5' else regexp_extract(bathrooms_text, '[\d.]+') end
          ) as bathrooms,
          bathrooms_text ilike '%shared%' as has_shared_bathroom,
          len(regexp_extract_all(amenities[2:-2], '\s*"(?:[^"\\]|\\.)*"|[^,]+')) as amenity_count
      from homes
  shops:
    from: homes
    select: select line, host_id as shop_id, host_name as name from homes
  ratings:
    from: homes
    needs: [review_scores_rating]
    select: |
      select line, id as listing_id, review_scores_rating as rating, 'the ratings are averages, not votes' as left_out
      from homes
  purchases:
    from: reviews
    needs: [reviewer_id]
    select: select line, reviewer_id as user_id, listing_id, id as order_id, date as purchased_at from reviews
  comments:
    from: reviews
    needs: [comments]
    select: |
      select
          line,
          id as comment_id,
          listing_id,
          reviewer_id as user_id,
          comments as text,
          date as posted_at,
          case when regexp_full_match(coalesce(text, ''), '(?i)\s*(n/a)?\s*') then 'the review has no text' end
              as left_out
      from reviews

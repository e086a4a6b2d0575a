with sales as (
    select
        listing_id,
        count(*) as purchase_count
    from {{ ref('stallwise', 'stg_purchases') }}
    group by listing_id
),

comments as (
    select
        comments.listing_id,
        count(*) as comment_count,
        count(queue.comment_id) as flagged_comment_count
    from {{ ref('stallwise', 'stg_comments') }} as comments
    left join {{ ref('stallwise', 'moderation_queue') }} as queue on comments.comment_id = queue.comment_id
    group by comments.listing_id
),

recommended as (
    select
        listing_id,
        count(*) as recommended_count
    from {{ ref('stallwise', 'recommendations') }}
    group by listing_id
)

select
    ids.listing_id,
    listings.shop_id,
    listings.title,
    listings.category,
    ids.is_active,
    listings.price,
    listings.seller_pays_shipping,
    prices.suggested_price,
    prices.price_low,
    prices.price_high,
    prices.price_position,
    case when ids.is_active then deals.deal_probability end as deal_probability,
    coalesce(ratings.rating_count, 0) as rating_count,
    ratings.mean_rating,
    ratings.adjusted_rating,
    coalesce(sales.purchase_count, 0) as purchase_count,
    coalesce(comments.comment_count, 0) as comment_count,
    coalesce(comments.flagged_comment_count, 0) as flagged_comment_count,
    coalesce(recommended.recommended_count, 0) as recommended_count,
    alike.similar_listing_id as most_similar_listing_id,
    segments.segment_id as shop_segment_id,
    prices.market_price,
    case when ids.is_active then deals.best_price end as best_price
from {{ ref('stallwise', 'int_catalog') }} as ids
left join {{ ref('stallwise', 'stg_listings') }} as listings on ids.listing_id = listings.listing_id
left join {{ ref('stallwise', 'price_suggestions') }} as prices on ids.listing_id = prices.listing_id
left join {{ ref('stallwise', 'deal_probabilities') }} as deals on ids.listing_id = deals.listing_id
left join {{ ref('stallwise', 'listing_ratings') }} as ratings on ids.listing_id = ratings.listing_id
left join sales on ids.listing_id = sales.listing_id
left join comments on ids.listing_id = comments.listing_id
left join recommended on ids.listing_id = recommended.listing_id
left join {{ ref('stallwise', 'similar_listings') }} as alike on ids.listing_id = alike.listing_id and alike.rank = 1
left join {{ ref('stallwise', 'shop_segments') }} as segments on listings.shop_id = segments.shop_id

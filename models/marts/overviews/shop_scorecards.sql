with ids as (
    select shop_id from {{ ref('stallwise', 'stg_shops') }}
    union distinct
    select shop_id from {{ ref('stallwise', 'stg_listings') }}
    union distinct
    select shop_id from {{ ref('stallwise', 'stg_ratings') }}
    union distinct
    select shop_id from {{ ref('stallwise', 'int_order_ledger') }}
),

sales as (
    select
        shop_id,
        count(*) filter (where kind = 'sale') as purchase_count,
        count(distinct user_id) filter (where kind = 'sale') as buyer_count,
        -- Decimals add up the same in any order.
        sum(net_amount::decimal(38, 8))::double as revenue
    from {{ ref('stallwise', 'int_order_ledger') }}
    group by shop_id
),

listings as (
    select
        shop_id,
        count(*) as listing_count,
        count(*) filter (where is_active) as active_listing_count,
        median(price) as median_price,
        avg((price_position = 'under')::integer) as underpriced_share,
        avg((price_position = 'over')::integer) as overpriced_share,
        avg(deal_probability order by listing_id) as mean_deal_probability,
        sum(comment_count)::bigint as comment_count,
        sum(flagged_comment_count)::bigint as flagged_comment_count,
        sum(recommended_count)::bigint as recommended_count
    from {{ ref('stallwise', 'listing_overview') }}
    group by shop_id
)

select
    ids.shop_id,
    shops.name as shop_name,
    coalesce(listings.listing_count, 0) as listing_count,
    coalesce(listings.active_listing_count, 0) as active_listing_count,
    coalesce(sales.purchase_count, 0) as purchase_count,
    coalesce(sales.buyer_count, 0) as buyer_count,
    sales.revenue,
    coalesce(ratings.rating_count, 0) as rating_count,
    ratings.adjusted_rating,
    ratings.rank as rating_rank,
    listings.median_price,
    listings.underpriced_share,
    listings.overpriced_share,
    listings.mean_deal_probability,
    coalesce(listings.comment_count, 0) as comment_count,
    coalesce(listings.flagged_comment_count, 0) as flagged_comment_count,
    coalesce(listings.recommended_count, 0) as recommended_count,
    segments.segment_id,
    profiles.label as segment_label,
    neighbors.neighbor_shop_id as nearest_shop_id,
    trends.earlier_rating,
    trends.recent_rating,
    trends.probability_worse,
    trends.is_declining,
    trends.recent_refund_rate,
    trends.recent_cancellation_rate
from ids
left join {{ ref('stallwise', 'stg_shops') }} as shops on ids.shop_id = shops.shop_id
left join listings on ids.shop_id = listings.shop_id
left join sales on ids.shop_id = sales.shop_id
left join {{ ref('stallwise', 'shop_ratings') }} as ratings on ids.shop_id = ratings.shop_id
left join {{ ref('stallwise', 'shop_trends') }} as trends on ids.shop_id = trends.shop_id
left join {{ ref('stallwise', 'shop_segments') }} as segments on ids.shop_id = segments.shop_id
left join {{ ref('stallwise', 'shop_segment_profiles') }} as profiles on segments.segment_id = profiles.segment_id
left join
    {{ ref('stallwise', 'shop_neighbors') }} as neighbors
    on ids.shop_id = neighbors.shop_id and neighbors.rank = 1
where ids.shop_id is not null

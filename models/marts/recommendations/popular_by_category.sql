{% set recent_days = 28 %}

with settings as (
    select * from {{ ref('stallwise', 'build_settings') }}
),

listings as (
    select * from {{ ref('stallwise', 'int_recommendable_listings') }}
    where is_offered and category is not null
),

-- A line counts once whatever its quantity, so that one bulk order makes no best seller.
lines as (
    select
        ledger.listing_id,
        ({{ local_time('ledger.purchased_at', 'settings.time_zone') }})::date as sold_on,
        sum(sign(ledger.net_quantity)) as sale_count
    from {{ ref('stallwise', 'int_order_ledger') }} as ledger
    cross join settings
    where settings.recommendations_method != 'none'
    group by all
),

days as (
    select
        sold_on as day,
        count(*) as date_count
    from lines
    where isfinite(sold_on)
    group by sold_on
),

today as (
    select coalesce(any_value(settings.as_of), max(plausible.day)) as day
    from ({{ plausible_days('days') }}) as plausible
    cross join settings
),

-- The latest four weeks, and the twelve before them.
sales as (
    select
        lines.listing_id,
        sum(lines.sale_count) as sale_count,
        greatest(sum(lines.sale_count) filter (where today.day - lines.sold_on between 0 and {{ recent_days - 1 }}), 0)
            as recent_count,
        greatest(
            sum(lines.sale_count) filter (
                where today.day - lines.sold_on between {{ recent_days }} and {{ 4 * recent_days - 1 }}
            ),
            0
        ) as earlier_count
    from lines
    cross join today
    group by lines.listing_id
),

shares as (
    select
        *,
        sum(recent_count) over () / nullif(sum(recent_count + earlier_count) over (), 0) as recent_share
    from sales
),

scores as (
    select
        listing_id,
        'best_selling' as kind,
        sale_count::double as score
    from sales
    where sale_count > 0
    union all
    -- A binomial z-score against the whole marketplace, whose own growth or season makes nothing trend.
    select
        listing_id,
        'trending' as kind,
        (recent_count - (recent_count + earlier_count) * recent_share)
        / nullif(sqrt((recent_count + earlier_count) * recent_share * (1 - recent_share)), 0) as score
    from shares
    where recent_count >= 3 and score >= 2
),

-- A listing stands in its category and in each one above it.
placed as (
    select
        scores.*,
        listings.product_number,
        string_split(listings.category, '/') as levels,
        unnest(range(1, len(levels) + 1)) as depth
    from scores
    inner join listings on scores.listing_id = listings.listing_id
),

one_for_each_product as (
    select
        *,
        array_to_string(list_slice(levels, 1, depth), '/') as category
    from placed
    qualify row_number() over (partition by category, kind, product_number order by score desc, listing_id asc) = 1
)

select
    products.category,
    products.kind,
    row_number() over (
        partition by products.category, products.kind order by products.score desc, products.listing_id asc
    )::integer as rank,
    products.listing_id,
    products.score
from one_for_each_product as products
cross join settings
qualify rank <= settings.list_length
order by products.category, products.kind, rank

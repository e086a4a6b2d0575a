with members as (
    select * from {{ ref('stallwise', 'shop_segments') }}
    where segment_id is not null
),

-- Each shop has one say for a category or word, however many listings it has.
terms as (
    select distinct
        members.segment_id,
        members.shop_id,
        'category' as kind,
        listings.category as term
    from members
    inner join {{ ref('stallwise', 'stg_listings') }} as listings on members.shop_id = listings.shop_id
    where listings.category is not null
    union distinct
    select
        members.segment_id,
        members.shop_id,
        'word' as kind,
        unnest(regexp_extract_all(lower(coalesce(listings.title, members.shop_name)), '\pL{3,}')) as term
    from members
    left join {{ ref('stallwise', 'stg_listings') }} as listings on members.shop_id = listings.shop_id
),

-- A term tells of a segment if many of its shops have it, and few others.
telling as (
    select
        segment_id,
        kind,
        term,
        count(*) as shop_count,
        count(*) ** 2 / sum(count(*)) over (partition by kind, term) as merit
    from terms
    group by segment_id, kind, term
    qualify kind = 'category' or sum(count(*)) over (partition by kind, term) <= (select 0.7 * count(*) from members)
),

named as (
    select
        segment_id,
        list_slice(list(term order by merit desc, term asc) filter (where kind = 'category'), 1, 3) as categories,
        list_slice(list(term order by merit desc, term asc) filter (where kind = 'word' and shop_count > 1), 1, 5)
            as words
    from telling
    group by segment_id
),

sized as (
    select
        segment_id,
        count(*) as shop_count,
        list(coalesce(shop_name, shop_id) order by typicality desc, shop_id asc)[:5] as shops
    from members
    group by segment_id
)

select
    sized.segment_id,
    coalesce(
        nullif(concat_ws(
            ': ', split_part(named.categories[1], '/', -1), nullif(array_to_string(named.words[:3], ', '), '')
        ), ''),
        'Like ' || array_to_string(sized.shops[:2], ' and ')
    ) as label,
    sized.shop_count,
    array_to_string(sized.shops, ', ') as typical_shops,
    array_to_string(named.categories, ', ') as top_categories,
    array_to_string(named.words, ', ') as top_words
from sized
left join named on sized.segment_id = named.segment_id
order by sized.segment_id

with members as (
    select * from {{ ref('stallwise', 'shop_segments') }}
    where segment_id is not null
),

-- Each shop has one say for a word, a category or a level above one, however many listings it has.
terms as (
    select distinct
        members.segment_id,
        members.shop_id,
        'category' as kind,
        unnest(list_transform(
            generate_series(1, len(str_split(listings.category, '/'))),
            lambda depth: array_to_string(str_split(listings.category, '/')[:depth], '/')
        )) as term
    from members
    inner join {{ ref('stallwise', 'stg_listings') }} as listings on members.shop_id = listings.shop_id
    union distinct
    select
        members.segment_id,
        members.shop_id,
        'word' as kind,
        unnest(regexp_extract_all(lower(coalesce(listings.title, members.shop_name)), '\pL{3,}')) as term
    from members
    left join {{ ref('stallwise', 'stg_listings') }} as listings on members.shop_id = listings.shop_id
),

sized as (
    select
        segment_id,
        count(*) as shop_count,
        sum(count(*)) over () - count(*) as other_shop_count,
        list(coalesce(shop_name, shop_id) order by typicality desc, shop_id asc)[:5] as shops
    from members
    group by segment_id
),

shares as (
    select
        terms.segment_id,
        terms.kind,
        terms.term,
        count(*) as shop_count,
        count(*) / sized.shop_count as own_share,
        (sum(count(*)) over (partition by terms.kind, terms.term) - count(*)) / greatest(sized.other_shop_count, 1)
            as other_share
    from terms
    inner join sized on terms.segment_id = sized.segment_id
    where terms.term not in (select stop_words.word from {{ ref('stallwise', 'stg_stop_words') }} as stop_words)
    group by terms.segment_id, terms.kind, terms.term, sized.shop_count, sized.other_shop_count
),

-- A term tells of a segment if many of its shops have it, and clearly fewer of the others.
telling as (
    select
        *,
        row_number() over (
            partition by segment_id, kind order by own_share - other_share desc, length(term) desc, term asc
        ) as place
    from shares
    where shop_count > 1 and own_share >= 1 / 3 and own_share >= 1.5 * other_share
),

described as (
    select
        segment_id,
        list(term order by place) filter (where kind = 'category')[:3] as categories,
        list(term order by place) filter (where kind = 'word')[:5] as words,
        -- A name must be true of at least half of the shops.
        split_part(arg_min(term, place) filter (where kind = 'category' and own_share >= 0.5), '/', -1) as category,
        list(term order by place) filter (where kind = 'word' and own_share >= 0.5) as naming_words
    from telling
    group by segment_id
),

named as (
    select
        sized.*,
        described.categories,
        described.words,
        list_filter(described.naming_words, lambda word: not contains(lower(coalesce(described.category, '')), word))
            as more_words,
        coalesce(
            nullif(concat_ws(': ', described.category, nullif(array_to_string(more_words[:3], ', '), '')), ''),
            'Like ' || array_to_string(sized.shops[:2], ', ')
        ) as name
    from sized
    left join described on sized.segment_id = described.segment_id
),

told_apart as (
    select
        *,
        case when count(*) over (partition by name) > 1 then name || ', like ' || shops[1] else name end as label
    from named
)

select
    segment_id,
    case when count(*) over (partition by label) > 1 then label || ' (' || segment_id || ')' else label end as label,
    shop_count,
    array_to_string(shops, ', ') as typical_shops,
    array_to_string(categories, ', ') as top_categories,
    array_to_string(words, ', ') as top_words
from told_apart
order by segment_id

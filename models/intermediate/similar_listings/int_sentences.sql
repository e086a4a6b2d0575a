with split as (
    select
        listing_id,
        shop_id,
        category,
        -- A full stop ends a sentence before a capital or after a word of three letters, unlike most abbreviations.
        str_split(regexp_replace(
            description,
            '((?:[!?]|\pL{3}\.)[.!?")]*) +|([。！？])|(\.[")]?) +(\p{Lu})', e'\\1\\2\\3\n\\4', 'g'
        ), chr(10)) as sentences
    from {{ ref('stallwise', 'int_listings') }}
    where
        description is not null
        and (select similar_listings_method != 'none' from {{ ref('stallwise', 'build_settings') }})
),

sentences as (
    select
        listing_id,
        shop_id,
        category,
        generate_subscripts(sentences, 1)::integer as position,
        unnest(sentences) as sentence
    from split
)

select
    *,
    {{ stable_hash('sentence') }} as sentence_key
from sentences
where sentence != ''

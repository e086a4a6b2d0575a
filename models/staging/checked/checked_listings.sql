{{ config(materialized='view') }}

with typed as not materialized (
    select
        {{ typed_columns('listings') }},
        other_columns
    from {{ ref('stallwise', 'raw_listings') }}
),

judged as not materialized (
    select
        *,
        coalesce(parse_error, case when listing_id is null then 'listing_id is empty' end) as rejection_reason
    from typed
)

{{ with_verdict(
    'judged', key='listing_id', prefer='listed_at desc, sold_at desc, price is null, title is null, is_active is null'
) }}

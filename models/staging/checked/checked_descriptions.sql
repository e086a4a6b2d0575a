{{ config(materialized='view') }}

with typed as not materialized (
    select {{ typed_columns('descriptions') }}
    from {{ ref('stallwise', 'raw_descriptions') }}
),

judged as not materialized (
    select
        *,
        case
            when parse_error is not null then parse_error
            when listing_id is null then 'listing_id is empty'
        end as rejection_reason
    from typed
)

{{ with_verdict('judged', key='listing_id', prefer='length(description) desc') }}

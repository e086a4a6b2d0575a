with typed as (
    select {{ typed_columns('shops') }}
    from {{ ref('stallwise', 'raw_shops') }}
),

judged as (
    select
        *,
        coalesce(parse_error, case when shop_id is null then 'shop_id is empty' end) as rejection_reason
    from typed
)

{{ with_verdict('judged', key='shop_id', prefer='name is null') }}

with typed as (
    select {{ typed_columns('events') }}
    from {{ ref('stallwise', 'raw_events') }}
),

-- A log also holds anonymous visits, and visits to pages that are no listing's. Those are no faults of the file.
judged as (
    select
        * exclude (parse_error, left_out),
        coalesce(
            left_out,
            case when parse_error is null and (user_id is null or listing_id is null) then 'no user or no listing' end
        ) as left_out,
        parse_error as rejection_reason
    from typed
)

select
    *,
    case
        when left_out is not null then 'superseded'
        when rejection_reason is not null then 'rejected'
        else 'loaded'
    end as verdict
from judged

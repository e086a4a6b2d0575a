{{ config(pre_hook=
    "{{ stop_on_many_rejections(ref('stallwise', 'checked_events'), ref('stallwise', 'build_settings')) }}"
) }}

select
    user_id,
    listing_id,
    coalesce(lower(event_type), 'view') as event_type,
    occurred_at
from {{ ref('stallwise', 'checked_events') }}
where verdict = 'loaded'

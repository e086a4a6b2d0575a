with labelled as (
    select
        comment_id,
        text,
        labels,
        posted_at,
        {{ copy_key('text', 'comment_id') }} as copy_key
    from {{ ref('stallwise', 'stg_comments') }}
    where list_count(map_values(labels)) > 0
),

dated as (
    select
        *,
        min(posted_at) over (partition by copy_key) as first_posted_at
    from labelled
)

select
    comment_id,
    text,
    {{ stable_hash('text') }} as text_hash,
    labels,
    {{ held_out_split('copy_key', 'first_posted_at') }} as split,
    -- Copies share it, and so a fold of the cross-fitting.
    {{ stable_hash('copy_key') }} as copy_hash
from dated

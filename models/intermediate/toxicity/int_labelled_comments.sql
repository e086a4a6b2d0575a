with labelled as (
    select
        comment_id,
        text,
        labels,
        {{ copy_key('text', 'comment_id') }} as copy_key
    from {{ ref('stallwise', 'stg_comments') }}
    where list_count(map_values(labels)) > 0
)

select
    * exclude (copy_key),
    {{ held_out_split('copy_key') }} as split
from labelled

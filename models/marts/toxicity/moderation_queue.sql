with flagged as (
    select
        comment_id,
        max(probability) as probability,
        string_agg(label, ', ' order by probability desc, label asc) as flagged_labels
    from {{ ref('stallwise', 'comment_toxicity') }}
    where is_flagged
    group by comment_id
),

described as (
    select
        flagged.*,
        coalesce(list_count(map_values(comments.labels)), 0) > 0 as is_labelled,
        comments.text,
        comments.listing_id,
        comments.user_id,
        comments.posted_at
    from flagged
    inner join {{ ref('stallwise', 'stg_comments') }} as comments on flagged.comment_id = comments.comment_id
)

select
    row_number() over (order by is_labelled asc, probability desc, comment_id asc)::integer as rank,
    *
from described
order by rank

{{ config(pre_hook=
    "{{ stop_on_many_rejections(ref('stallwise', 'checked_comments'), ref('stallwise', 'build_settings')) }}"
) }}

select
    comments.comment_id,
    comments.listing_id,
    comments.user_id,
    {{ comment_text('comments.text', 'html.entities') }} as text,
    comments.posted_at,
    comments.labels
from {{ ref('stallwise', 'checked_comments') }} as comments
cross join {{ ref('stallwise', 'html_entities') }} as html
where comments.verdict = 'loaded'

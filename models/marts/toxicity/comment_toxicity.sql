select
    comment_id,
    label,
    probability,
    is_flagged,
    reason
from {{ ref('stallwise', 'scored_comments') }}

-- What stallwise.open reads is published with this table.
-- depends_on: {{ ref('stallwise', 'int_comment_rules') }}
select
    comment_id,
    label,
    probability,
    is_flagged,
    reason
from {{ ref('stallwise', 'scored_comments') }}

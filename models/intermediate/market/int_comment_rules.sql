select
    {{ sql_literal(comment_query()) }} as comment_query,
    entities
from {{ ref('stallwise', 'html_entities') }}

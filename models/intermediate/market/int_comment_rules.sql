select
    {{ sql_literal(comment_query()) }} as query,
    entities
from {{ ref('stallwise', 'html_entities') }}

select comment_id
from {{ ref('stallwise', 'stg_comments') }}
group by comment_id
having count(*) > 1 or comment_id is null

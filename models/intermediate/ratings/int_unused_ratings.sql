select min(left_out) as reason from {{ ref('stallwise', 'checked_ratings') }}

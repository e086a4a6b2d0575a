select min(left_out) as reason from {{ ref('checked_ratings') }}

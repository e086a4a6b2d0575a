-- One who has only rated or bought from a shop has no history of listings, and gets the best sellers.
with ids as (
    select user_id from {{ ref('stallwise', 'stg_ratings') }}
    union distinct
    select user_id from {{ ref('stallwise', 'int_order_ledger') }}
    union distinct
    select user_id from {{ ref('stallwise', 'stg_events') }}
)

select
    user_id,
    (row_number() over (order by user_id) - 1)::integer as user_number,
    {{ stable_hash('user_id') }} as user_key
from ids
where user_id is not null

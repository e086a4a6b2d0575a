{{ config(materialized='table') }}

select lower(trim(status_prefix)) as status_prefix
from {{ read_seed('cancelled_statuses') }}

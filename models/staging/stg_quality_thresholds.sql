{{ config(materialized='table') }}

-- A user's own file need not have every threshold.
with given as (
    select * from {{ read_seed('quality_thresholds') }}
    union all by name
    select * from {{ read_seed('quality_thresholds', as_shipped=true) }}
    where false
),

defaults as (
    select * from {{ read_seed('quality_thresholds', as_shipped=true) }}
)

select
{% for name in ['max_r_hat', 'min_ess_bulk', 'max_divergences', 'max_deal_r_squared'] %}
        coalesce(given.{{ name }}, defaults.{{ name }})::double as {{ name }}{{ ',' if not loop.last }}
{% endfor %}
from given
cross join defaults

-- Staging has converted the prices to one currency, or has stopped the build.
with listings as (
    select min(currency) as currency from {{ ref('stallwise', 'stg_listings') }}
    where price is not null
)

select coalesce(upper(settings.currency), listings.currency) as currency
from {{ ref('stallwise', 'build_settings') }} as settings
cross join listings

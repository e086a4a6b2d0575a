-- Staging has converted the prices to one currency, or has stopped the build.
select coalesce(upper(settings.currency), listings.currency) as currency
from {{ ref('stallwise', 'build_settings') }} as settings
cross join (
    select min(currency) as currency from {{ ref('stallwise', 'stg_listings') }}
    where price is not null
) as listings

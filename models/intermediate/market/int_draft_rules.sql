with used as (
    {{ used_attributes() }}
),

attributes as (
    select coalesce(list(attribute order by attribute), []) as attributes
    from {{ ref('stallwise', 'int_listing_attributes') }}
),

rates as (
    select map(list(currency order by currency), list(rate order by currency)) as rates
    from {{ ref('stallwise', 'stg_currency_rates') }}
)

select
    {{ sql_literal(draft_query()) }} as draft_query,
    {{ sql_literal(time_query()) }} as time_query,
    settings.listings_columns,
    settings.encoding,
    settings.decimal_separator,
    settings.date_order,
    settings.time_zone,
    settings.price_min,
    settings.interval_level,
    currency.currency,
    rates.rates,
    html.entities,
    attributes.attributes,
    used.*
from {{ ref('stallwise', 'build_settings') }} as settings
cross join {{ ref('stallwise', 'int_currency') }} as currency
cross join {{ ref('stallwise', 'html_entities') }} as html
cross join rates
cross join attributes
cross join used

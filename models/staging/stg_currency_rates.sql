{{ config(materialized='table') }}

-- What one unit of each currency is worth in that of the setting. A rate also serves the other way round.
with given as (
    select
        upper(trim(from_currency)) as from_currency,
        upper(trim(to_currency)) as to_currency,
        case
            when {{ as_number('rate') }} > 0 then {{ as_number('rate') }}
            else error(format('Stallwise: the rate from {} in currency_rates must be a number above 0.', from_currency))
        end as rate
    from {{ read_seed('currency_rates') }}
),

settings as (
    select upper(currency) as currency from {{ ref('stallwise', 'build_settings') }}
    where currency is not null
),

candidates as (
    select
        currency,
        1 as rate,
        0 as preference
    from settings
    union all
    select
        given.from_currency as currency,
        given.rate,
        1 as preference
    from given
    inner join settings on given.to_currency = settings.currency
    union all
    select
        given.to_currency as currency,
        1 / given.rate as rate,
        2 as preference
    from given
    inner join settings on given.from_currency = settings.currency
),

preferred as (
    select * from candidates
    qualify preference = min(preference) over (partition by currency)
)

select
    currency,
    case
        when min(rate) = max(rate) then min(rate)::double
        else error(format('Stallwise: currency_rates has several rates for {}. Keep one.', currency))
    end as rate
from preferred
group by currency

{{ config(materialized='table') }}

select
    phrase,
    case
        when lower(trim(action)) in ('keep', 'remove') then lower(trim(action))
        else error(format('Stallwise: the action for "{}" in boilerplate_overrides must be keep or remove.', phrase))
    end as action
from {{ read_seed('boilerplate_overrides') }}
where trim(phrase, ' *-') != ''

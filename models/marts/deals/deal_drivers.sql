select
    driver,
    word,
    effect,
    row_number() over (partition by word is null order by abs(effect) desc, driver asc, word asc)::integer as rank
from {{ ref('stallwise', 'scored_deal_drivers') }}

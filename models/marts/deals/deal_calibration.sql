with binned as (
    select
        *,
        ntile(10) over (order by deal_probability, listing_id)::integer as tenth
    from {{ ref('stallwise', 'deal_probabilities') }}
    where known_outcome is not null
)

select
    tenth,
    count(*) as listing_count,
    avg(deal_probability) as mean_probability,
    avg(known_outcome) as deal_rate
from binned
group by tenth
order by tenth

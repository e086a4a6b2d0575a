with staged as (
    {% for input in input_layouts() %}
        select
            '{{ input }}' as input,
            count(*) as row_count
        from {{ ref('stallwise', 'stg_' ~ input) }}
        -- A row with a column for each star is staged as several.
        {{ 'where starts_row' if input == 'ratings' }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select staged.input
from staged
left join {{ ref('stallwise', 'input_summary') }} as summary on staged.input = summary.input
group by staged.input, staged.row_count
having staged.row_count != coalesce(sum(summary.rows_loaded), 0)

{{ config(materialized='table') }}

-- depends_on: {{ ref('stallwise', 'build_settings') }}
select
    given.input::varchar as input,
    given.model::varchar as model,
    given.relation::varchar as relation
from (
    values
    {% for input in input_layouts() if var(input ~ '_model', none) %}
        {% set name = var(input ~ '_model') %}
        ('{{ input }}', {{ sql_literal(name) }}, {{ sql_literal(ref(name) | string) }}),
    {% endfor %}
    (null, null, null)
) as given (input, model, relation)
where given.input is not null

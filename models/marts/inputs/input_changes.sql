{{ config(materialized='view') }}
{% for input in input_layouts() %}
    {% do ref('stallwise', 'stg_' ~ input) %}
{% endfor %}

-- Each staged input's post-hook writes its rows, so a refused one shows too.
select * from {{ source('stallwise_state', 'current_changes').include(database=false) }}

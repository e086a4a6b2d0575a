{{ config(materialized='view') }}
{{ after_every_fit() }}

select * from {{ source('stallwise_state', 'current_metrics').include(database=false) }}

{{ config(materialized='view') }}
{{ after_every_fit() }}

-- Without its database's name, the view survives a renamed warehouse file.
select * from {{ source('stallwise_state', 'current_runs').include(database=false) }}

{{ config(materialized='view') }}
{{ after_every_fit() }}

{{ current_runs() }}

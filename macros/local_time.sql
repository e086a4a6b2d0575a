{# Staged times are in UTC. Days, weekdays and hours are those of the setting time_zone. #}
{% macro local_time(utc_time, zone) -%}
    case when {{ zone }} = 'UTC' then {{ utc_time }} else timezone({{ zone }}, timezone('UTC', {{ utc_time }})) end
{%- endmacro %}

{% macro utc_time(local_time, zone) -%}
    case when {{ zone }} = 'UTC' then {{ local_time }} else timezone('UTC', timezone({{ zone }}, {{ local_time }})) end
{%- endmacro %}

{# The number by which the library knows a day. #}
{% macro day_number(day) -%}
    ({{ day }} - date '1970-01-01')::integer
{%- endmacro %}

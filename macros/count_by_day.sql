{# How many of the `utc_time`s in `times` fall on each day, in the marketplace's time zone. #}
{% macro count_by_day(times, settings) -%}
    select
        ({{ local_time('times.utc_time', 'settings.time_zone') }})::date as day,
        count(*) as date_count
    from {{ times }} as times
    cross join {{ settings }} as settings
    where isfinite(times.utc_time)
    group by all
{%- endmacro %}

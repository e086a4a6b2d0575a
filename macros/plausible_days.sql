{# The rows of `days`, which has day and date_count, without the stray ones. #}
{% macro plausible_days(days) -%}
    -- Some systems write 9999-12-31 or 1970-01-01 for "never", on any number of rows.
    with without_sentinels as (
        {{ without_stray_days(days, 'gap > 3650') }}
    )

    -- A mistyped date stands alone, or nearly, beyond a long gap.
    from ({{ without_stray_days(
        'without_sentinels', 'gap > 10 * usual_gap and share_beyond < greatest(0.01, 1.5 / all_dates)'
    ) }})
{%- endmacro %}

{#
    Without the days that a break parts from the median day. `is_break` is SQL on a gap between two days: its length
    `gap`, the `usual_gap`, and `share_beyond`, of the dates past it.
#}
{% macro without_stray_days(days, is_break) -%}
    with gaps as (
        select
            day,
            lag(day) over (order by day) as previous_day,
            day - previous_day as gap,
            day > quantile_disc(day, 0.5) over () as is_late,
            (sum(date_count) over (order by day) - date_count) / sum(date_count) over () as share_before,
            sum(date_count) over () as all_dates
        from {{ days }}
    ),

    breaks as (
        select
            *,
            median(gap) over () as usual_gap,
            case when is_late then 1 - share_before else share_before end as share_beyond
        from gaps
        qualify {{ is_break }}
    )

    select * from {{ days }}
    where
        day >= all (select breaks.day from breaks where not is_late)
        and day <= all (select previous_day from breaks where is_late)
{%- endmacro %}

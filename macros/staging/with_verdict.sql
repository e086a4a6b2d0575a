{#
    The rows of a CTE that has a rejection_reason, each with its verdict: loaded, rejected or superseded.
    Of the accepted rows that share a `key`, the first by `prefer` is loaded; a null key is no duplicate.
    Content, never position, breaks ties, so that the order of a file's rows does not matter.
#}
{% macro with_verdict(rows, key, prefer) -%}
    select
        {{ rows }}.* exclude (parse_error),
        case
            when {{ rows }}.left_out is not null then 'superseded'
            when {{ rows }}.rejection_reason is not null then 'rejected'
            when losers.line is not null then 'superseded'
            else 'loaded'
        end as verdict
    from {{ rows }}
    left join (
        select file, line
        from {{ rows }}
        where
            rejection_reason is null and left_out is null
            and {{ key }} in (
                select {{ key }} from {{ rows }} group by all having count(*) > 1
            )
        qualify row_number() over (
            partition by {{ key }}
            order by {{ prefer }}, md5(to_json(struct_update({{ rows }}, file := '', line := 0))), file, line
        ) > 1
    ) as losers on {{ rows }}.file = losers.file and {{ rows }}.line = losers.line
{%- endmacro %}

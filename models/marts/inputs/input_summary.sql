with verdicts as (
    {% for input in input_layouts() %}
        select
            '{{ input }}' as input,
            file,
            count(*) filter (where verdict = 'loaded') as rows_loaded,
            count(*) filter (where verdict = 'rejected') as rows_rejected,
            count(*) filter (where verdict = 'superseded') as rows_superseded,
            count(left_out) as rows_left_out,
            string_agg(distinct left_out, '; ' order by left_out) as left_out_reason,
            sum(len(unreadable_columns)) filter (where verdict = 'loaded') as values_unreadable,
            list(distinct unreadable_columns) filter (where verdict = 'loaded') as unreadable_columns
        from {{ ref('stallwise', 'checked_' ~ input) }}
        group by file
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

-- Counted before any check, so that a row which staging lost or repeated shows as a difference.
rows_read as (
    {% for input in input_layouts() %}
        select
            '{{ input }}' as input,
            file,
            count(*) as row_count,
            any_value(encoding) as encoding
        from {{ ref('stallwise', 'raw_' ~ input) }}
        group by file
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    files.input,
    files.file,
    coalesce(rows_read.row_count, 0) as rows_read,
    coalesce(verdicts.rows_loaded, 0) as rows_loaded,
    coalesce(verdicts.rows_rejected, 0) as rows_rejected,
    coalesce(verdicts.rows_superseded, 0) as rows_superseded,
    case
        when files.input = 'purchases' then coalesce(verdicts.rows_superseded - verdicts.rows_left_out, 0) else 0
    end as rows_cancelled,
    coalesce(verdicts.values_unreadable, 0)::bigint as values_unreadable,
    nullif(array_to_string(list_sort(list_distinct(flatten(verdicts.unreadable_columns))), ', '), '')
        as unreadable_columns,
    coalesce(verdicts.rows_left_out, 0) as rows_left_out,
    verdicts.left_out_reason,
    rows_read.encoding
from {{ ref('stallwise', 'input_files') }} as files
left join rows_read on files.input = rows_read.input and files.file = rows_read.file
left join verdicts on files.input = verdicts.input and files.file = verdicts.file
where not ends_with(files.input, '(joined)')

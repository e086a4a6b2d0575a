{% for input in input_layouts() %}
    select
        '{{ input }}' as input,
        checked.file,
        checked.line,
        checked.rejection_reason as reason,
        -- Merging into an empty object drops the nulls, which the last patch makes of our own columns.
        coalesce(
            written.raw,
            json_merge_patch(
                '{}',
                to_json(written),
                '{"file": null, "line": null, "encoding": null, "preset_scale": null, "file_key": null}'
            )::varchar
        ) as raw
    from {{ ref('stallwise', 'checked_' ~ input) }} as checked
    inner join
        {{ ref('stallwise', 'raw_' ~ input) }} as written
        on checked.file = written.file and checked.line = written.line
    where checked.verdict = 'rejected'
    {{ 'union all' if not loop.last }}
{% endfor %}

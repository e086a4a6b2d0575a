{{ config(materialized='view') }}

with settings as (
    select toxicity_labels from {{ ref('stallwise', 'build_settings') }}
),

typed as not materialized (
    select
        {{ typed_columns('comments') }},
        list_filter(map_entries(other_columns), lambda entry: list_contains(toxicity_labels, entry.key))
            as written_labels
    from {{ ref('stallwise', 'raw_comments') }}
    cross join settings
),

judged as not materialized (
    select
        * exclude (written_labels, unreadable_columns),
        map_from_entries(
            list_transform(written_labels, lambda entry: (entry.key, {{ as_boolean('entry.value') }}))
        ) as labels,
        unreadable_columns || list_transform(
            list_filter(written_labels, lambda entry: {{ is_unreadable('entry.value', as_boolean('entry.value')) }}),
            lambda entry: entry.key
        ) as unreadable_columns,
        case
            when parse_error is not null then parse_error
            when comment_id is null then 'comment_id is empty'
            when text is null then 'text is empty'
        end as rejection_reason
    from typed
)

{{ with_verdict('judged', key='comment_id', prefer='posted_at desc') }}

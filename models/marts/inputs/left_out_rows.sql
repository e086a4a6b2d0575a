{% for input in input_layouts() %}
    select
        '{{ input }}' as input,
        verdict = 'rejected' as is_rejected,
        coalesce(
            left_out,
            rejection_reason,
            {% if input == 'purchases' %}
                'the purchase was cancelled or refunded'
            {% elif input == 'ratings' %}
                'a later rating by the same user, or with the same id, takes its place'
            {% else %}
                'another row has the same id'
            {% endif %}
        ) as reason,
        count(*) as row_count
    from {{ ref('stallwise', 'checked_' ~ input) }}
    where verdict != 'loaded'
    group by all
    {{ 'union all' if not loop.last }}
{% endfor %}

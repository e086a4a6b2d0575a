{# Within each list, ranks run from 1 without gaps or repeats, and scores never rise. #}
{% test ranked(model, score, within='1') %}
    select *
    from {{ model }}
    window list as (partition by {{ within }} order by rank)
    qualify rank is distinct from row_number() over list or {{ score }} > lag({{ score }}) over list
{% endtest %}

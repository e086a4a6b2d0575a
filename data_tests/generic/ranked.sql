{# Within each list, ranks run from 1 without gaps, and scores never rise. With `ties`, equal scores share a rank. #}
{% test ranked(model, score, within='1', ties=false) %}
    select *
    from {{ model }}
    window list as (partition by {{ within }} order by {{ score ~ ' desc' if ties else 'rank' }})
    qualify
        rank is distinct from {{ 'dense_rank' if ties else 'row_number' }}() over list
        or {{ score }} > lag({{ score }}) over list
{% endtest %}

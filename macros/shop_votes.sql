{#
    The votes that shops have in `ratings`, by the columns `groups`. In each group a user has one vote for a shop: the
    mean of their ratings of it and of its listings, to the nearest step.
#}
{% macro shop_votes(ratings, groups='shop_id') -%}
    select
        {{ groups }},
        round_even(avg(step_number), 0)::integer as step_number,
        1 as vote_count
    from {{ ratings }}
    where shop_id is not null and user_id is not null
    group by {{ groups }}, user_id
    union all
    select
        {{ groups }},
        step_number,
        vote_count
    from {{ ratings }}
    where shop_id is not null and user_id is null
{%- endmacro %}

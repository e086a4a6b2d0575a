{#
    shop_chain(a, b): the fewest steps from neighbor to neighbor between two shops. The search spreads from b until it
    meets a, and the chain then goes back along the most similar links.
#}
{% macro create_shop_chain(schema) %}
    create or replace macro {{ schema }}.shop_chain(first_id, last_id) as table
    with recursive reached (shop_id, steps_left) as (
        select distinct shop_id, 0 from {{ schema }}.shop_links
        where shop_id = last_id::varchar and first_id::varchar in (select shop_id from {{ schema }}.shop_links)
        union
        select linked_shop_id, steps_left + 1
        from (from reached qualify not bool_or(shop_id = first_id::varchar) over ())
        inner join {{ schema }}.shop_links using (shop_id)
    ),

    distances as (
        select shop_id, min(steps_left) as steps_left from reached group by shop_id
    ),

    chain (step, shop_id, similarity, steps_left) as (
        select 0, shop_id, null::double, steps_left from distances where shop_id = first_id::varchar
        union all
        select chain.step + 1, links.linked_shop_id, links.similarity, distances.steps_left
        from chain
        inner join {{ schema }}.shop_links as links on chain.shop_id = links.shop_id
        inner join distances on links.linked_shop_id = distances.shop_id and distances.steps_left = chain.steps_left - 1
        qualify row_number() over (order by links.similarity desc, links.linked_shop_id) = 1
    )

    select step, shop_id, similarity from chain order by step
{% endmacro %}

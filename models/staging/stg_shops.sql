{{ config(pre_hook="{{ stop_on_many_rejections(ref('checked_shops')) }}") }}

select
    shops.shop_id,
    {{ plain_text('shops.name', 'html.entities') }} as name
from {{ ref('checked_shops') }} as shops
cross join {{ ref('html_entities') }} as html
where shops.verdict = 'loaded'

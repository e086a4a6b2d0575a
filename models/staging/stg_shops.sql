{{ config(pre_hook=
    "{{ stop_on_many_rejections(ref('stallwise', 'checked_shops'), ref('stallwise', 'build_settings')) }}"
) }}

select
    shops.shop_id,
    {{ plain_text('shops.name', 'html.entities') }} as name
from {{ ref('stallwise', 'checked_shops') }} as shops
cross join {{ ref('stallwise', 'html_entities') }} as html
where shops.verdict = 'loaded'

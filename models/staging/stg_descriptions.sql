{{ config(pre_hook=
    "{{ stop_on_many_rejections(ref('stallwise', 'checked_descriptions'), ref('stallwise', 'build_settings')) }}"
) }}

select
    descriptions.listing_id,
    {{ plain_text('descriptions.description', 'html.entities') }} as description
from {{ ref('stallwise', 'checked_descriptions') }} as descriptions
cross join {{ ref('stallwise', 'html_entities') }} as html
where descriptions.verdict = 'loaded'

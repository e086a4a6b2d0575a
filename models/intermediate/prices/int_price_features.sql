{% set is_wanted %}
    exists (from {{ ref('stallwise', 'int_priced_listings') }})
    and (select prices_method != 'none' from {{ ref('stallwise', 'build_settings') }})
{% endset %}

{{ listing_features('price', is_wanted) }}

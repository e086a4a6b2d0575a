{% set is_wanted %}
    exists (from {{ ref('stallwise', 'int_deal_outcomes') }} where outcome is not null)
    and (select deals_method != 'none' from {{ ref('stallwise', 'build_settings') }})
{% endset %}

{{ listing_features(
    'is_used',
    is_wanted,
    numbers={
        'log_price': 'ln(1 + listings.price)',
        'price_against_suggestion': 'ln((1 + listings.price) / (1 + suggestions.suggested_price))',
        'log_suggested_price': 'ln(1 + suggestions.suggested_price)',
        'weekday': 'isodow(listings.listed_at)',
        'hour': 'hour(listings.listed_at)',
        'month': 'month(listings.listed_at)',
    },
    joins='left join ' ~ ref('stallwise', 'scored_price_suggestions') ~ ' as suggestions using (listing_id)'
) }}

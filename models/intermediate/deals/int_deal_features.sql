{% set is_wanted %}
    exists (from {{ ref('stallwise', 'int_deal_outcomes') }} where outcome is not null)
    and (select deals_method != 'none' from {{ ref('stallwise', 'build_settings') }})
{% endset %}

{{ listing_features(
    'is_used',
    is_wanted,
    numbers={
        'log_price': 'ln(nullif(listings.price, 0))',
        'price_against_suggestion': 'ln(nullif(listings.price, 0) / suggestions.price_when_listed)',
        'log_suggested_price': 'ln(suggestions.price_when_listed)',
        'weekday': 'isodow(states.listed_locally_at)',
        'hour': 'hour(states.listed_locally_at)',
        'month': 'month(states.listed_locally_at)',
    },
    joins='left join ' ~ ref('stallwise', 'scored_price_suggestions') ~ ' as suggestions using (listing_id)'
) }}

{# The one list of the fit nodes, after which the runs and their metrics are read. #}
{% macro after_every_fit() -%}
    {%- for fit in [
        'ratings', 'prices', 'price_suggestions', 'price_regressions', 'deals', 'topics', 'similar_listings', 'toxicity',
        'recommendations', 'shops'
    ] -%}
        {%- do ref('stallwise', 'fit_' ~ fit) -%}
    {%- endfor -%}
{%- endmacro %}

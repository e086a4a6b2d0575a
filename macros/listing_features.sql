{#
    One row for each listing, with its own features only, so that no listing's score moves when others are added.
    `target` is price or deal.
#}
{% macro listing_features(target, is_wanted) -%}
    with used as (
        {{ used_attributes() }}
    ),

    features as (
        select
            {%- for name, expression in feature_columns(target).items() %}
            {{ expression }} as {{ name }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ ref('stallwise', 'int_listings') }} as listings
        inner join {{ ref('stallwise', 'int_listing_states') }} as states using (listing_id)
        cross join used
        where {{ is_wanted }}
    )

    select *, hash(title, description, numbers, categoricals, phrases, listed_day) as content_hash from features
{%- endmacro %}

{# One row, with the names of the attributes that each target uses. #}
{% macro used_attributes() -%}
    {%- set uses = {
        'numbers': "kind = 'number'",
        'labels': "kind = 'label' and not (is_unique and holds is not null)",
        'phrases': 'holds is not null',
        'held_numbers': "holds = 'number'",
        'held_dates': "holds = 'date'",
    } -%}
    select
        {%- for target, is_used in {'price': 'is_used_for_prices', 'deal': 'is_used'}.items() %}
        {%- for name, condition in uses.items() %}
        coalesce(list(attribute order by attribute) filter ({{ is_used }} and {{ condition }}), []) as {{ target }}_{{ name }},
        {%- endfor %}
        {%- endfor %}
    from {{ ref('stallwise', 'int_listing_attributes') }}
{%- endmacro %}

{# By name, SQL on `listings`, `states` and `used`. Builds and drafts share it. #}
{% macro feature_columns(target) -%}
    {%- set numbers = {'seller_pays_shipping': 'listings.seller_pays_shipping'} -%}
    {%- if target == 'deal' -%}
        {%- for name, function in {'weekday': 'isodow', 'hour': 'hour', 'month': 'month'}.items() -%}
            {%- do numbers.update({name: function ~ '(states.listed_locally_at)'}) -%}
        {%- endfor -%}
    {%- endif -%}
    {%- set number_entries -%}
        {{ known_entries('double', numbers) }} || list_filter(
            {{ named_attributes('used.' ~ target ~ '_numbers', as_attribute_number('entry.value')) }}
                || {{ named_attributes('used.' ~ target ~ '_held_numbers', number_within('entry.value')) }}
                || {{ named_attributes('used.' ~ target ~ '_held_dates', date_within('entry.value')) }},
            lambda entry: entry.value is not null
        )
    {%- endset -%}
    {%- set categorical_entries -%}
        {{ known_entries('varchar', {
            'category': 'listings.category',
            'department': "nullif(regexp_extract(listings.category, '^([^/]+)/', 1), '')",
            'section': "nullif(regexp_extract(listings.category, '^([^/]+/[^/]+)/', 1), '')",
            'shop': 'listings.shop_id',
        }) }} || {{ named_attributes('used.' ~ target ~ '_labels', 'entry.value') }}
    {%- endset -%}
    {{ return({
        'listing_id': 'listings.listing_id',
        'title': "coalesce(listings.title, '')",
        'description': "coalesce(listings.description, '')",
        'numbers': number_entries,
        'categoricals': categorical_entries,
        'phrases': named_attributes('used.' ~ target ~ '_phrases', 'entry.value'),
        'listed_day': day_number('states.listed_locally_at::date'),
        'has_category': 'listings.category is not null',
    }) }}
{%- endmacro %}

{% macro named_attributes(names, value) -%}
    list_transform(
        list_filter(map_entries(listings.attributes), lambda entry: list_contains({{ names }}, entry.key)),
        lambda entry: struct_pack(key := 'attribute:' || entry.key, value := {{ value }})
    )
{%- endmacro %}

{% macro as_attribute_number(label) -%}
    coalesce({{ as_number(label) }}, ({{ as_boolean(label) }})::double)
{%- endmacro %}

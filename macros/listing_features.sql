{#
    One row for each listing, with its own features only, so that no listing's score moves when others are added.
    `numbers` maps names to SQL on `listings`, `states` and what `joins` adds. `is_used` is a column of
    int_listing_attributes.
#}
{% macro listing_features(is_used, is_wanted, numbers={}, joins='') -%}
    with attributes as (
        select
            list(attribute) filter (where kind = 'number') as number_names,
            list(attribute) filter (where kind = 'label') as categorical_names
        from {{ ref('stallwise', 'int_listing_attributes') }}
        where {{ is_used }}
    ),

    features as (
        select
            listings.listing_id,
            coalesce(listings.title, '') as title,
            coalesce(listings.description, '') as description,
            {{ known_entries('double', dict(numbers, seller_pays_shipping='listings.seller_pays_shipping')) }}
            || list_filter(
                {{ named_attributes('number_names', as_attribute_number('entry.value')) }},
                lambda entry: entry.value is not null
            ) as numbers,
            {{ known_entries('varchar', {
                'category': 'listings.category',
                'department': "nullif(regexp_extract(listings.category, '^([^/]+)/', 1), '')",
                'section': "nullif(regexp_extract(listings.category, '^([^/]+/[^/]+)/', 1), '')",
                'shop': 'listings.shop_id',
            }) }} || {{ named_attributes('categorical_names', 'entry.value') }} as categoricals,
            {{ day_number('states.listed_on') }} as listed_day,
            listings.category is not null as has_category
        from {{ ref('stallwise', 'int_listings') }} as listings
        inner join {{ ref('stallwise', 'int_listing_states') }} as states using (listing_id)
        {{ joins }}
        cross join attributes
        where {{ is_wanted }}
    )

    select *, hash(title, description, numbers, categoricals, listed_day) as content_hash from features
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

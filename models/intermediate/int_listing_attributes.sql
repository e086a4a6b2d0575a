with profiles as (
    select
        given.*,
        changes.later_change,
        regexp_matches(given.attribute, '(^|_)(id|uuid|sku)$') as is_named_id,
        case
            when given.number_share < 0.95 or (is_named_id and given.value_count > 20) then 'label' else 'number'
        end as kind,
        kind = 'label' and given.listing_count >= 20 and given.value_count > 0.8 * given.listing_count as is_unique,
        case
            when kind = 'number' or is_named_id then null
            when given.date_share > 0.5 then 'date'
            when given.held_number_share > 0.5 and given.mean_length <= 40 then 'number'
            when given.phrase_share > 0.3 and given.value_count > 10 then 'words'
        end as holds
    from {{ ref('stallwise', 'int_attribute_profiles') }} as given
    left join {{ ref('stallwise', 'int_attribute_changes') }} as changes on given.attribute = changes.attribute
),

judged as (
    select
        *,
        case
            when address_share > 0.5 then 'it holds web addresses'
            when holds = 'date' and later_share > 0.02 then 'it holds dates that lie after the listing'
            when regexp_matches(attribute, '(^|_)(sold|sales?|buyers?|purchased?s?|orders?)(_|$)|^status$')
                then 'its name suggests that it is known only after a sale'
            when listing_count < 20 then null
            when is_everywhere and value_count = 1 then 'every listing has the same value'
            when is_named_id and value_count > 0.5 * listing_count then 'it is an id'
            when is_unique and date_share <= 0.5 and phrase_share <= 0.3
                then 'nearly every listing has a code of its own'
            when kind = 'number' and is_whole and value_count = listing_count
                then 'every listing has a whole number of its own, like an id'
            else later_change
        end as flaw,
        case
            when regexp_matches(attribute, 'price|revenue') then 'its name suggests that it follows from the price'
            when price_ratio_spread < 0.2 then 'it is nearly a fixed multiple of the price'
        end as price_leak,
        case
            when holds = 'date' and later_share is null and phrase_share <= 0.3
                then 'it holds dates, which without listed_at may lie after the sale'
        end as deal_leak
    from profiles
),

decided as (
    select
        {% for target in ['deal', 'price'] %}
            case
                when list_contains(settings.exclude_attributes, judged.attribute) then 'named in exclude_attributes'
                when list_contains(settings.include_attributes, judged.attribute) then null
                when list_contains(settings.{{ target }}_attributes, judged.attribute) then null
                when settings.{{ target }}_attributes is not null then 'not named in {{ target }}_attributes'
                else coalesce(judged.flaw, judged.{{ target }}_leak)
            end as {{ target }}_reason,
        {% endfor %}
        judged.*
    from judged
    cross join {{ ref('stallwise', 'build_settings') }} as settings
)

select
    attribute,
    kind,
    holds,
    listing_count,
    value_count,
    is_unique,
    deal_reason is null as is_used,
    deal_reason as reason,
    price_reason is null as is_used_for_prices,
    price_reason as prices_reason
from decided

with settings as (
    select
        list_transform(include_attributes, lambda name: lower(name)) as included,
        list_transform(exclude_attributes, lambda name: lower(name)) as excluded
    from {{ source('stallwise_settings', 'settings') }}
),

profiles as (
    select
        attribute,
        case when count(number) >= 0.95 * count(*) then 'number' else 'label' end as kind,
        count(*) as listing_count,
        count(distinct label) as value_count,
        bool_and(number % 1 = 0) as is_whole
    from {{ ref('int_attribute_values') }}
    group by attribute
),

judged as (
    select
        profiles.*,
        case
            when list_contains(settings.excluded, profiles.attribute) then 'named in exclude_attributes'
            when list_contains(settings.included, profiles.attribute) then null
            when regexp_matches(profiles.attribute, '(^|_)(sold|sales?|buyers?|purchased?s?|orders?)(_|$)|^status$')
                then 'its name suggests that it is known only after a sale'
            when profiles.listing_count < 20 then null
            when profiles.kind = 'label' and profiles.value_count > 0.8 * profiles.listing_count
                then 'nearly every listing has a text of its own'
            when profiles.kind = 'number' and profiles.is_whole and profiles.value_count = profiles.listing_count
                then 'every listing has a whole number of its own, like an id'
        end as reason
    from profiles
    cross join settings
)

select
    attribute,
    kind,
    listing_count,
    value_count,
    reason is null as is_used,
    reason
from judged

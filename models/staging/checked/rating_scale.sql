with preset as (
    select
        min(preset_scale[1]) as rating_min,
        max(preset_scale[2]) as rating_max
    from {{ ref('stallwise', 'raw_ratings') }}
),

settings as (
    select
        coalesce(preset.rating_min, given.rating_min) as rating_min,
        coalesce(preset.rating_max, given.rating_max) as rating_max,
        given.rating_step
    from {{ ref('stallwise', 'build_settings') }} as given
    cross join preset
),

given as (
    select distinct {{ as_number('rating') }} as rating from {{ ref('stallwise', 'raw_ratings') }}
    union distinct
    select unnest(map_keys(other_columns))::double as rating from {{ ref('stallwise', 'raw_ratings') }}
),

half_stars as (
    select count(*) > 0 as do_occur
    from given
    cross join settings
    where
        given.rating between settings.rating_min and settings.rating_max
        and (given.rating - settings.rating_min) % 1 = 0.5
)

select
    settings.rating_min,
    settings.rating_max,
    case
        when settings.rating_step is not null then settings.rating_step
        when half_stars.do_occur or (settings.rating_max - settings.rating_min) % 1 = 0.5 then 0.5
        else 1
    end as rating_step
from settings
cross join half_stars

with typed as (
    select
        {{ typed_columns(
            text=['rating_id', 'listing_id', 'shop_id', 'user_id'],
            numbers=['rating', 'count'],
            timestamps=['rated_at']
        ) }}
    from {{ ref('raw_ratings') }}
),

on_scale as (
    select
        typed.*,
        (typed.rating - scale.rating_min) / scale.rating_step as steps,
        typed.rating between scale.rating_min and scale.rating_max as is_in_range
    from typed
    cross join {{ ref('rating_scale') }} as scale
),

judged as (
    select
        * exclude (steps, is_in_range),
        try_cast(round(steps) as integer) as step_number,
        -- One vote for each user and thing rated. Without a user or a rating_id, equal rows are separate votes.
        coalesce('user:' || user_id, 'rating:' || rating_id)
        || chr(31) || coalesce('listing:' || listing_id, 'shop:' || shop_id) as vote_key,
        case
            when parse_error is not null then parse_error
            when listing_id is null and shop_id is null then 'listing_id and shop_id are both empty'
            when list_contains(unreadable_columns, 'rating') then 'rating is not a number'
            when rating is null then 'rating is empty'
            when not is_in_range then 'rating is outside the scale of rating_min to rating_max'
            when abs(steps - round(steps)) > 1e-6 then 'rating is not on a rating_step (an average is not a vote)'
            when
                list_contains(unreadable_columns, 'count') or count % 1 != 0 or count not between 0 and 1e12
                then 'count is not a whole number of votes'
        end as rejection_reason
    from on_scale
)

{{ with_verdict('judged', key='vote_key', prefer='rated_at desc') }}

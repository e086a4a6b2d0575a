with typed as (
    select
        {{ typed_columns('ratings') }},
        list_transform(map_entries(other_columns), lambda entry: {
            'rating': entry.key::double,
            'count': case when {{ as_text('entry.value') }} is null then 0 else {{ as_number('entry.value') }} end
        }) as tally
    from {{ ref('stallwise', 'raw_ratings') }}
),

votes as (
    select
        *,
        case when len(tally) > 0 then tally else [{ 'rating': rating, 'count': coalesce(count, 1) }] end as votes
    from typed
),

on_scale as (
    select
        votes.* exclude (tally),
        list_bool_and(
            list_transform(votes.votes, lambda vote: vote.rating between scale.rating_min and scale.rating_max)
        ) as is_in_range,
        list_bool_and(list_transform(
            votes.votes,
            lambda vote: abs({{ rating_steps('vote.rating') }} - round({{ rating_steps('vote.rating') }})) < 1e-6
        )) as is_on_step,
        list_bool_and(list_transform(
            votes.votes, lambda vote: coalesce(vote.count % 1 = 0 and vote.count between 0 and 1e12, false)
        )) as is_counted
    from votes
    cross join {{ ref('stallwise', 'rating_scale') }} as scale
),

-- Averages name no voter, and lie between the steps. Many are whole by chance, the more so where votes are few.
averages as (
    select file
    from on_scale
    group by file
    having
        count(user_id) = 0
        and (
            count(*) filter (where not is_on_step) > 0.5 * count(rating)
            or (
                count(*) filter (where not is_on_step) > greatest(1, 0.2 * count(rating))
                and count(distinct concat(listing_id, chr(31), shop_id)) = count(*)
            )
        )
        and count(rating) > 0
),

judged as (
    select
        * exclude (is_in_range, is_on_step, is_counted, left_out),
        -- As a join, this would hold every rating in memory.
        case
            when file in (select averages.file from averages) then 'the ratings are averages, not votes'
            else left_out
        end as left_out,
        -- One vote for each user and thing rated. Without a user or a rating_id, equal rows are separate votes.
        coalesce('user:' || user_id, 'rating:' || rating_id)
        || chr(31) || coalesce('listing:' || listing_id, 'shop:' || shop_id) as vote_key,
        case
            when parse_error is not null then parse_error
            when listing_id is null and shop_id is null then 'listing_id and shop_id are both empty'
            when list_contains(unreadable_columns, 'rating') then 'rating is not a number'
            when is_in_range is null then 'rating is empty'
            when not is_in_range then 'rating is outside the scale of rating_min to rating_max'
            when not is_on_step then 'rating is not on a rating_step (an average is not a vote)'
            when list_contains(unreadable_columns, 'count') or not is_counted
                then 'count is not a whole number of votes'
        end as rejection_reason
    from on_scale
)

{{ with_verdict('judged', key='vote_key', prefer='rated_at desc') }}

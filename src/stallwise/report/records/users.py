from stallwise.report.marts import Marts
from stallwise.report.packing import Source
from stallwise.report.records.numbering import wanted

# Older rows of a history are kept only where a recommendation cites them.
LATEST_ROWS = 50

DETAILS = f"""
    {wanted("user_numbers")},
    offers as (from recommendations semi join wanted using (user_id)),
    histories as (
        select
            *,
            count(*) over (partition by user_id) as history_length,
            row_number() over (partition by user_id order by last_day desc, listing_id, action) as place
        from user_histories semi join wanted using (user_id)
    ),
    mentioned as materialized (
        from listing_references semi join (
            select listing_id from histories union select unnest([listing_id, because_listing_id]) from offers
        ) using (listing_id)
    )
    select history_length, history, offers from wanted
    left join (
        select user_id, any_value(history_length) as history_length, list(
            {{'listing': listing, 'action': action, 'last_day': last_day, 'is_liked': is_liked}} order by place
        ) as history
        from histories inner join mentioned using (listing_id)
        where place <= {LATEST_ROWS} or exists (
            from offers where offers.user_id = histories.user_id and because_listing_id = histories.listing_id
        )
        group by user_id
    ) using (user_id)
    left join (
        select user_id, list(
            {{'listing': offered.listing, 'source': source, 'cause': cause.listing, 'action': because_action}}
            order by rank
        ) as offers
        from offers inner join mentioned as offered using (listing_id)
        left join mentioned as cause on because_listing_id = cause.listing_id
        group by user_id
    ) using (user_id)
    order by number
"""


def figures(marts: Marts) -> Source:
    """None of them, unless the report's readers may see users. The authors of flagged comments come first."""
    marts.execute(f"""
        create table user_numbers as
        select user_id, row_number() over (order by min(place) nulls last, user_id) - 1 as number
        from (
            select user_id, null as place from recommendations where rank = 1
            union all select user_id, rank from moderation_queue
        )
        where user_id is not null and {marts.audience.sees_users}
        group by user_id
    """)
    query = f"{wanted('user_numbers')} select user_id from wanted order by number"
    # An id is of little use without its details, which are far larger.
    return Source("users", query, marts.count("user_numbers"), weight=0.1, chunk_rows=1000, query_rows=100_000)


def details(count: int) -> Source:
    return Source("user_details", DETAILS, count, weight=4, chunk_rows=100, query_rows=5000)

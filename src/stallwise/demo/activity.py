"""The demo's users, and the purchases, ratings, events and comments that follow from their tastes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.demo.catalog import Catalog, fill, is_slipping
from stallwise.demo.sampling import DAY, END, draw_within, ids, timestamps, words
from stallwise.numerics.arrays import Integers

# The shares of the purchases that are no plain ones.
FATES = {"cancelled": 0.02, "refunded": 0.02, "guest": 0.1, "delisted": 0.03}
LINES_PER_COMPANION = 8
SLIP_STARS, SLIP_DAYS = 1.6, 95
# The share of the purchases that follow an event of each type, and the share of those events that lead to one.
EVENT_TYPES = {"view": (0.05, 0.07), "favourite": (0.02, 0.2), "cart": (0.06, 0.5)}


@dataclass(frozen=True)
class Purchases:
    user: Integers
    listing: Integers
    at: Integers


def make_activity(
    random: np.random.Generator, catalog: Catalog, users: int, purchases: int, ratings: int, comments: int
) -> dict[str, pa.Table]:
    community = random.integers(len(words()["departments"]), size=users)
    style = random.integers(len(words()["styles"]), size=users)
    bought, first_sales = _purchases(random, catalog, community, style, purchases)
    # First sales are neither undone nor anonymous.
    is_later, luck = np.arange(len(bought.user)) >= first_sales, random.random(len(bought.user))
    fate = np.where(is_later, np.searchsorted(np.cumsum(list(FATES.values())), luck), len(FATES))
    fates = np.array([*FATES, "plain"])[fate]

    def reactions(count: int) -> tuple[Purchases, Integers]:
        """Some of the purchases, a few days on, and the stars that each deserved."""
        chosen = np.sort(random.permutation(np.flatnonzero(fates == "plain"))[:count])
        user, listing = bought.user[chosen], bought.listing[chosen]
        feeling = 3.9 + catalog.quality[listing] + 0.3 * (style[user] == catalog.style[listing])
        feeling -= SLIP_STARS * (is_slipping(catalog.shop[listing]) & (bought.at[chosen] > END - SLIP_DAYS * DAY))
        stars = np.clip(np.round(feeling + random.normal(0, 0.9, len(chosen))), 1, 5).astype(int)
        at = np.minimum(bought.at[chosen] + random.integers(DAY, 14 * DAY, len(chosen)), END)
        return Purchases(user, listing, at), stars

    (rated, stars), (commented, moods) = reactions(ratings), reactions(comments)
    lines = _order_lines(random, catalog, bought, fates)
    return {
        "purchases": lines.drop_columns("net_amount"),
        "truth/revenue": lines.group_by("shop_id", use_threads=False)
        .aggregate([("net_amount", "sum")])
        .rename_columns(["shop_id", "revenue"]),
        "ratings": _numbered(_events(rated, "rated_at", {"rating": stars}), "rating_id", "R"),
        "comments": _numbered(
            _events(commented, "posted_at", _comments(random, catalog, commented, moods)), "comment_id", "C"
        ),
        "events": _browsing(random, catalog, bought, np.flatnonzero(fates == "plain"), community, style),
        "truth/users": pa.table({"user_id": ids("U", np.arange(users)), "community": community, "style": style}),
    }


def _order_lines(random: np.random.Generator, catalog: Catalog, bought: Purchases, fates: np.ndarray) -> pa.Table:
    """The purchases, and for each refund a later negative line under an order number of its own."""
    refunded = np.flatnonzero(fates == "refunded")
    rows = np.append(np.arange(len(fates)), refunded)
    is_refund, fates, listing = np.arange(len(rows)) >= len(fates), fates[rows], bought.listing[rows]
    at = np.minimum(bought.at[rows] + is_refund * random.integers(DAY, 20 * DAY, len(rows)), END)
    quantity = random.geometric(0.85, len(bought.user))[rows] * np.where(is_refund, -1, 1)
    amount = (quantity * catalog.price[listing]).round(2)
    columns: dict[str, object] = {
        # A delisted thing is like one in the catalogue, which no longer lists it.
        "listing_id": pc.if_else(fates == "delisted", ids("D", listing), ids("L", listing)),
        "user_id": pc.if_else(fates == "guest", None, ids("U", bought.user[rows])),
        "shop_id": ids("S", catalog.shop[listing]),
        "quantity": quantity,
        "amount": amount,
        "status": np.select([is_refund, fates == "cancelled"], ["refunded", "cancelled"], "completed"),
        "net_amount": amount * (fates != "cancelled"),
    }
    # What one user buys at one moment is one order.
    columns["order_id"] = ids(
        "O", np.unique([at, bought.user[rows], is_refund, fates == "guest"], axis=1, return_inverse=True)[1]
    )
    return _events(Purchases(bought.user[rows], listing, at), "purchased_at", columns)


def _purchases(
    random: np.random.Generator, catalog: Catalog, community: Integers, style: Integers, count: int
) -> tuple[Purchases, int]:
    """The purchases and how many of them, at the front, are first sales: each listing's sold_at is one."""
    sold = np.flatnonzero(catalog.sold_at <= END)
    restocked = sold[catalog.appeal[sold] > 0]
    activity = random.lognormal(0, 0.9, len(community))
    first_buyer = draw_within(random, community, activity, catalog.community[sold])
    more = max(count - len(sold), 0) if len(restocked) else 0
    user = random.choice(len(community), more, p=activity / activity.sum())
    styles, communities = len(words()["styles"]), len(words()["departments"])
    wanted_community = np.where(random.random(more) < 0.8, community[user], random.integers(communities, size=more))
    wanted_style = np.where(random.random(more) < 0.6, style[user], random.integers(styles, size=more))
    tastes = (catalog.community * styles + catalog.style)[restocked]
    # A listing that first sold late has had less time to sell again.
    weights = catalog.appeal[restocked] * (END + 1 - catalog.sold_at[restocked])
    listing = (
        restocked[draw_within(random, tastes, weights, wanted_community * styles + wanted_style)] if more else user
    )
    at = random.integers(catalog.sold_at[listing], END + 1)
    _add_companions(Purchases(user, listing, at), catalog, restocked[np.argsort(tastes, kind="stable")])
    purchases = Purchases(np.append(first_buyer, user), np.append(sold, listing), np.append(catalog.sold_at[sold], at))
    return purchases, len(sold)


def _add_companions(purchases: Purchases, catalog: Catalog, by_taste: Integers) -> None:
    """Turns some purchases into the second line of the one before: the listing that goes with that one's."""
    companion = np.arange(len(catalog.sold_at))
    companion[by_taste] = np.roll(by_taste, 1)
    first = np.arange(0, len(purchases.user) - 1, LINES_PER_COMPANION)
    first = first[catalog.sold_at[companion[purchases.listing[first]]] <= purchases.at[first]]
    purchases.user[first + 1], purchases.at[first + 1] = purchases.user[first], purchases.at[first]
    purchases.listing[first + 1] = companion[purchases.listing[first]]


def _browsing(
    random: np.random.Generator,
    catalog: Catalog,
    bought: Purchases,
    plain: Integers,
    community: Integers,
    style: Integers,
) -> pa.Table:
    """Some purchases follow an event by a few days. The other events are on listings of the user's taste."""
    parts, styles = [], len(words()["styles"])
    for event_type, (share, conversion) in EVENT_TYPES.items():
        before = plain[random.random(len(plain)) < share]
        idle = random.choice(plain, round(len(before) * (1 / conversion - 1))) if len(plain) else plain
        user = bought.user[idle]
        tastes, wanted = catalog.community * styles + catalog.style, community[user] * styles + style[user]
        listing = np.append(bought.listing[before], draw_within(random, tastes, np.ones(len(tastes)), wanted))
        rows = np.append(before, idle)
        at = bought.at[rows] - random.integers(0, 5 * DAY, len(rows))
        events = Purchases(bought.user[rows], listing, at)
        parts.append(_events(events, "occurred_at", {"event_type": [event_type] * len(rows)}))
    return pa.concat_tables(parts, promote_options="default").sort_by("occurred_at")


def _comments(
    random: np.random.Generator, catalog: Catalog, commented: Purchases, stars: Integers
) -> dict[str, object]:
    anger = random.random(len(stars))
    tones = np.select([stars >= 4, anger < 0.12, anger < 0.24], ["pleased", "insulting", "rude"], "disappointed")
    templates = words()["comments"]
    picks = random.integers(2**16, size=len(stars))
    chosen = [templates[tone][pick % len(templates[tone])] for tone, pick in zip(tones, picks, strict=True)]
    # Moderators disagree now and then, and have not seen every comment.
    is_toxic = np.isin(tones, ["rude", "insulting"]) ^ ((stars < 4) & (random.random(len(stars)) < 0.06))
    is_unseen = random.random(len(stars)) < 0.1
    return {
        "text": pa.array(fill(chosen, catalog.slots, commented.listing), pa.string()),
        "toxic": pa.array(is_toxic.astype(int), mask=is_unseen),
        "insult": pa.array((is_toxic & (tones == "insulting")).astype(int), mask=is_unseen),
    }


def _events(events: Purchases, time_name: str, columns: dict[str, object]) -> pa.Table:
    table = pa.table(
        {"user_id": ids("U", events.user), "listing_id": ids("L", events.listing), time_name: timestamps(events.at)}
        | columns
    )
    return table.sort_by(time_name)


def _numbered(table: pa.Table, id_name: str, prefix: str) -> pa.Table:
    return table.add_column(0, id_name, ids(prefix, np.arange(len(table))))

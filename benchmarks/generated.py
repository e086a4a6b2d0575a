"""Synthetic cases of any size, in the form of the real ones: `data/`, `case.json` and `answers.parquet`.

The demo's texts are too few and too plain to time. These have a long-tailed vocabulary, and real texts' lengths.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.special import expit

from stallwise.demo.sampling import draw_within, ids, zipf
from stallwise.numerics.arrays import Floats, Integers

Random = np.random.Generator
# The inputs by name, and the answers.
Case = tuple[dict[str, pa.Table], pa.Table]

WORDS, TOPIC_WORDS, SENTENCE_WORDS = 300_000, 2000, 9
HIDDEN_SHARE = 0.2
LABEL_RATES = {"toxic": 0.1, "severe_toxic": 0.01, "obscene": 0.05, "threat": 0.005, "insult": 0.05}
LABEL_RATES |= {"identity_hate": 0.01}


@cache
def _spellings() -> pa.Array:
    """Each word plain, and then with a full stop. The commoner are shorter."""
    random = np.random.default_rng(0)
    syllables = np.array([a + b + c for a in "bdfghklmnprstvw" for b in "aeiou" for c in ("", "", "", *"nrst")])
    lengths = 1 + np.searchsorted([100, 5000, 100_000], np.arange(WORDS))
    words = ["".join(row[:length]) for row, length in zip(random.choice(syllables, (WORDS, 4)), lengths, strict=True)]
    return pa.array([*words, *(f"{word}." for word in words)], pa.large_string())


def _texts(random: Random, topics: Integers, mean_words: int, topical_share: float) -> tuple[pa.Array, Floats]:
    """The texts, and a standardised sum of the effects that their words have."""
    lengths = np.ceil(random.lognormal(np.log(mean_words) - 0.3, 0.75, len(topics))).astype(int)
    offsets = np.append(0, np.cumsum(lengths))
    # A uniform power gives Zipf's law. Topics' vocabularies overlap.
    powers, is_topical = random.random(offsets[-1], np.float32), random.random(offsets[-1], np.float32) < topical_share
    topic_words = 100 + zipf(random, WORDS - 100, (topics.max() + 1) * TOPIC_WORDS).reshape(-1, TOPIC_WORDS)
    words = np.minimum(WORDS**powers, WORDS).astype(np.int32) - 1
    places = np.minimum(TOPIC_WORDS ** powers[is_topical], TOPIC_WORDS).astype(int) - 1
    words[is_topical] = topic_words[np.repeat(topics, lengths)[is_topical], places]
    effects = random.normal(size=WORDS) * (random.random(WORDS) < 0.1) * (np.arange(WORDS) >= 100)
    sums = np.add.reduceat(effects[words], offsets[:-1]) / np.sqrt(lengths)
    spelled = _spellings().take(words + WORDS * (random.random(len(words), np.float32) < 1 / SENTENCE_WORDS))
    texts = pc.binary_join(pa.LargeListArray.from_arrays(offsets, spelled), pa.scalar(" ", spelled.type))
    return texts, (sums - sums.mean()) / sums.std()


def listing_columns(random: Random, count: int) -> tuple[dict[str, object], Floats]:
    """The columns, and the chance of a deal."""
    category, brand = zipf(random, 1000, count), zipf(random, 4000, count)
    shop = random.integers(max(count // 20, 2), size=count)
    condition, pays_shipping = random.integers(1, 6, count), random.random(count) < 0.45
    (titles, title_effect), (descriptions, effect) = _texts(random, category, 5, 0.6), _texts(random, category, 28, 0.3)

    def by(groups: Integers, spread: float) -> Floats:
        return random.normal(0, spread, groups.max() + 1)[groups]

    wear = (condition - 3) * (by(category % 12, 0.06) - 0.06)
    worth = 3 + by(category, 0.4) + by(brand, 0.3) + by(shop, 0.1) + wear - 0.2 * pays_shipping
    worth += 0.3 * title_effect + 0.2 * effect
    markup = random.normal(0, 0.4, count) * np.exp(by(category, 0.25))
    columns = {
        "listing_id": ids("L", np.arange(count)),
        "shop_id": ids("S", shop),
        "title": titles,
        "description": descriptions,
        "category": pc.binary_join_element_wise(*(ids("C", category % level) for level in (12, 120, 1000)), "/"),
        "brand": pa.array(ids("B", brand).to_numpy(False), mask=random.random(count) < 0.4),
        "condition": condition,
        "seller_pays_shipping": pays_shipping,
        "price": np.maximum(np.exp(worth + markup), 1).round(2),
    }
    return columns, expit(-1 - 1.5 * markup + by(category, 0.6) + 4 * wear + 0.5 * effect + 0.3 * pays_shipping)


def _with_hidden(random: Random, name: str, table: pa.Table, hidden: list[str]) -> Case:
    is_hidden = random.random(len(table)) < HIDDEN_SHARE
    shown = {column: pc.if_else(is_hidden, None, table[column]) for column in hidden}
    inputs = pa.table(dict(zip(table.column_names, table.columns, strict=True)) | shown)
    return {name: inputs}, table.select([table.column_names[0], *hidden]).filter(is_hidden)


def price(random: Random, listings: int) -> Case:
    return _with_hidden(random, "listings", pa.table(listing_columns(random, listings)[0]), ["price"])


def deals(random: Random, listings: int) -> Case:
    columns, chances = listing_columns(random, listings)
    table = pa.table(columns | {"deal_outcome": (random.random(listings) < chances).astype(float)})
    return _with_hidden(random, "listings", table, ["deal_outcome"])


def similar_listings(random: Random, listings: int) -> Case:
    category, listing_ids = zipf(random, 1000, listings), ids("L", np.arange(listings))
    table = pa.table({"listing_id": listing_ids, "description": _texts(random, category, 34, 0.35)[0]})
    return {"listings": table}, pa.table({"listing_id": listing_ids, "label": category})


def toxicity(random: Random, comments: int, unlabelled: int = 0) -> Case:
    """Each label is likelier on a few of the topics, and the more so the angrier the words."""
    topic = random.integers(400, size=comments + unlabelled)
    texts, anger = _texts(random, topic, 65, 0.25)
    columns = {"comment_id": ids("C", np.arange(len(topic))), "text": texts}
    rudeness = random.exponential(size=400)[topic] + anger / 2
    for label, rate in LABEL_RATES.items():
        leaning = rudeness + random.normal(0, 0.5, 400)[topic] + random.normal(0, 0.3, len(topic))
        columns[label] = (leaning > np.quantile(leaning, 1 - rate)).astype(float)
    table = pa.table(columns)
    inputs, answers = _with_hidden(random, "comments", table[:comments], [*LABEL_RATES])
    rest = table[comments:].select(["comment_id", "text"])
    return {"comments": pa.concat_tables([inputs["comments"], rest], promote_options="default")}, answers


def _purchases(random: Random, users: int, things: int, count: int, loyalty: float) -> tuple[Integers, ...]:
    """Buyers, what they buy, and each thing's department. A buyer has three niches. `loyalty` is the share of
    purchases in one of them, and also that of those elsewhere in its department.
    """
    niches = max(things // 50, 2)
    niche, departments = random.integers(niches, size=things), min(30, niches)
    appeal, activity = random.lognormal(0, 1.3, things), random.lognormal(0, 0.9, users)
    user = np.repeat(np.arange(users, dtype=np.int32), random.multinomial(count, activity / activity.sum()))
    wanted = random.integers(niches, size=(users, 3), dtype=np.int32)[user, zipf(random, 3, count)]
    bought, stray = np.empty(count, np.int32), np.searchsorted([loyalty, 2 * loyalty], random.random(count, np.float32))
    for how_far, groups in enumerate((niches, departments, 1)):
        rows = stray == how_far
        bought[rows] = draw_within(random, niche % groups, appeal, wanted[rows] % groups)
    order = random.permutation(count)
    return user[order], bought[order], niche % departments


def _named(prefix: str, numbers: Integers) -> pa.Array:
    return ids(prefix, np.arange(numbers.max() + 1)).take(numbers)


def recommendations(random: Random, users: int, listings: int, events: int) -> Case:
    """`events` are shown, or fewer in a catalogue too small to hold them. The hidden ones come on top."""
    user, listing, _ = _purchases(random, users, listings, round(events * 1.4), 0.35)
    user, listing = np.divmod(random.permutation(np.unique(user.astype(np.int64) * listings + listing)), listings)
    table = pa.table({"user_id": _named("U", user), "listing_id": _named("L", listing)})
    shown = min(events, round(0.9 * len(table)))
    return {"purchases": table[:shown]}, table[shown:]


def shops(random: Random, shops: int, users: int, purchases: int) -> Case:
    user, shop, department = _purchases(random, users, shops, purchases, 0.15)
    # The references leave out shops with fewer than 20 buyers.
    scored = np.flatnonzero(np.bincount(np.unique(user.astype(np.int64) * shops + shop) % shops) >= 20)
    table = pa.table({"user_id": _named("U", user), "shop_id": _named("S", shop)})
    return {"purchases": table}, pa.table({"shop_id": _named("S", scored), "label": department[scored]})


def ratings(random: Random, listings: int, votes: int) -> Case:
    listing = zipf(random, listings, votes)
    stars = np.clip(random.normal(4, 0.5, listings)[listing] + random.normal(size=votes), 1, 5).round()
    return {"ratings": pa.table({"listing_id": _named("L", listing), "rating": stars})}, pa.table({})


def write_case(folder: Path, make: Callable[..., Case], counts: dict[str, int]) -> None:
    inputs, answers = make(np.random.default_rng(1), **counts)
    (folder / "data").mkdir(parents=True)
    for name, table in inputs.items():
        pq.write_table(table, folder / f"data/{name}.parquet", row_group_size=100_000)
    pq.write_table(answers, folder / "answers.parquet")
    (folder / "case.json").write_text(json.dumps({"task": make.__name__, "vars": {}}))

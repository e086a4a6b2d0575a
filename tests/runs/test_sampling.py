"""Fits on more rows than the memory holds. The budgets are below the least setting, so that the data can be small."""

import re
from dataclasses import replace

import marketplace
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from shoppers import Shop, rows_of
from support import new_context

from stallwise.analyses.recommendations import histories
from stallwise.analyses.recommendations.analysis import Recommendations
from stallwise.analyses.recommendations.plan import EVENT_BYTES, FIXED_BYTES, LISTING_BYTES
from stallwise.analyses.recommendations.scoring import UserLists
from stallwise.analyses.shops import buyers
from stallwise.analyses.toxicity.analysis import Toxicity
from stallwise.analyses.toxicity.labelled import read_labelled
from stallwise.analyses.toxicity.scoring import CommentScores
from stallwise.runs.context import Notes
from stallwise.runs.training import train
from stallwise.runtime import memory
from stallwise.runtime.errors import UserError


def with_room(context, room_bytes):
    return replace(context, notes=Notes(), memory=memory.MemoryBudget((memory.BASE_BYTES + room_bytes) / 1e9))


def hashes(random, count):
    return random.integers(2**64, size=count, dtype=np.uint64)


def fitted(analysis):
    rows = analysis.read()
    return train(analysis, rows, analysis.plan(rows)).model


def test_the_share_is_what_fits_and_too_small_a_sample_is_refused():
    context = new_context()
    rows = context.session.sql("from range(10000)")
    assert with_room(context, 2e6).memory.affordable_share("Fitting", rows, "100") == 1
    assert with_room(context, 6e5).memory.affordable_share("Fitting", rows, "100", 2e5) == pytest.approx(0.4)
    with pytest.raises(UserError, match=r"even on a sample of its 10,000 rows, needs about 3\.7 GB.*memory_gb to 4"):
        with_room(context, 6e5).memory.affordable_share("Fitting", rows, "100", 3e9)


def test_listings_beyond_the_memory_are_all_scored(planted, tmp_path, monkeypatch):
    project, tables = planted.copy_to(tmp_path), ("price_suggestions", "deal_probabilities")
    monkeypatch.setattr(memory, "BASE_BYTES", 0.995e9)
    project.build(*tables, memory_gb=1, refit="always", **marketplace.SETTINGS)
    for name in ("prices.suggestions", "deals"):
        status, reason = project.runs()[name]
        used, total = re.search(r"memory_gb, it is fitted on ([\d,]+) of ([\d,]+) listings", reason).groups()
        assert status == "fitted"
        assert 1000 < int(used.replace(",", "")) < 0.7 * int(total.replace(",", ""))
    prices, deals = map(project.mart, tables)
    whole_prices, whole_deals = map(planted.mart, tables)
    assert prices.listing_id.equals(whole_prices.listing_id)
    assert prices.price.between(prices.price_low, prices.price_high).mean() == pytest.approx(0.95, abs=0.02)
    assert np.corrcoef(np.log([prices.suggested_price, whole_prices.suggested_price]))[0, 1] > 0.95
    assert np.corrcoef(deals.deal_probability, whole_deals.deal_probability)[0, 1] > 0.8

    # The gate meets the sampled model with a refit on a sample of more rows.
    project.write(listings=pd.concat([marketplace.listings(), marketplace.listings(500, seed=1)]))
    project.build("price_suggestions", memory_gb=1, **marketplace.SETTINGS)
    assert project.runs()["prices.suggestions"][0] == "fitted"
    assert project.mart("price_suggestions").suggested_price.count() == 3000


@pytest.fixture(scope="module")
def comments():
    """Each text is there twice. A word makes a threat ten times as likely, and still no more than 4%."""
    random, count = np.random.default_rng(0), 20_000
    is_rude, is_grim = random.random(count) < 0.2, random.random(count) < 0.1
    is_threat = random.random(count) < np.where(is_grim, 0.04, 0.004)
    texts = [
        f"{'fool' if rude else 'thanks'} {'beware' if grim else 'hello'}"
        for rude, grim in zip(is_rude, is_grim, strict=True)
    ]
    columns = {"text": texts, "toxic": is_rude, "threat": is_threat, "copy_hash": hashes(random, count)}
    columns["split"] = random.choice(["train", "validation", "test"], count, p=[0.7, 0.1, 0.2])
    twice = pd.concat([pd.DataFrame(columns)] * 2, ignore_index=True)
    return twice.assign(comment_id=twice.index.astype(str), text_hash=twice.copy_hash)


def labelled(context, comments):
    labels = "map {'toxic': toxic::double, 'threat': threat::double} as labels"
    return context.session.from_df(comments).select(f"*, {labels}")


def test_a_sample_of_comments_keeps_copies_together_and_rare_labels_in_any_order(comments):
    context = with_room(new_context(), 2e7)
    rows, again = (
        read_labelled(context, labelled(context, given), ["toxic", "threat"]) for given in (comments, comments[::-1])
    )
    sample = rows.comments.to_pandas()
    assert rows.comments == again.comments
    assert 0.9 * 2e7 < (1000 + 18 * sample.text.str.len()).sum() < 2e7
    assert set(sample.copy_hash.value_counts()) == {2}
    assert np.nansum(rows.labels[:, 1]) == comments.threat.sum()
    assert np.nanmean(rows.labels[:, 0]) == pytest.approx(0.2, abs=0.015)
    assert rows.is_representative[np.r_[rows.rows_of("validation"), rows.rows_of("test")]].all()
    assert context.notes.lines == [
        f"to stay within memory_gb, it is fitted on {len(sample):,} of 40,000 labelled comments"
    ]


def test_an_oversampled_label_keeps_its_true_probability(comments):
    context = with_room(new_context(toxicity_method="linear", text_encoder="none"), 1.5e7)
    rows, session = labelled(context, comments), context.session
    model = fitted(Toxicity(context, rows, session.sql("select true"), session.sql("select 'x' as term")))
    scores = pa.concat_tables(CommentScores(context, rows.select("comment_id, text, text_hash")).results(model))
    threats = scores.to_pandas().query("label == 'threat'")
    assert sorted(threats.comment_id) == sorted(comments.comment_id)
    assert threats.probability.mean() == pytest.approx(comments.threat.mean(), rel=0.3)


def test_a_recommender_learns_from_some_users_and_makes_lists_for_all():
    random, users, listings = np.random.default_rng(0), 3000, 60
    is_taste = np.arange(users)[:, None] % 3 == np.arange(listings) % 3
    has = random.random(is_taste.shape) < np.where(is_taste, 0.25, 0.005)
    shop = Shop(rows_of(has), listings, users)
    context = with_room(shop.context, FIXED_BYTES + LISTING_BYTES * listings + EVENT_BYTES * has.sum() / 2)
    keys = pa.table({"user_number": np.arange(users), "user_key": hashes(random, users)})
    tables = shop.tables | {"users": context.session.from_arrow(keys)}
    model = fitted(Recommendations(context, calendar=context.session.sql("select current_date as today"), **tables))
    [sampled] = re.findall(r"fitted on ([\d,]+) of 3,000 users", "; ".join(context.notes.lines))
    assert int(sampled.replace(",", "")) == pytest.approx(users / 2, rel=0.1)
    assert model.sources.statistics["likes"].sum() == pytest.approx(has.sum(), rel=1e-3)
    lists = pa.concat_tables(UserLists(context, **tables).results(model)).to_pandas()
    assert lists.groupby("user_number").size().tolist() == [10] * users
    assert is_taste[lists.user_number, lists.listing_number].mean() > 0.9


@pytest.mark.parametrize("batch_users", [1, 7, 100])
def test_streamed_histories_hold_each_users_rows(batch_users, monkeypatch):
    monkeypatch.setattr(histories, "STREAMED_ROWS", 16)
    random, session = np.random.default_rng(0), new_context().session
    # The first and the last users have done nothing.
    rows = pd.DataFrame({"user_number": random.integers(3, 30, 300), "listing_number": random.permutation(300)})
    others = "null::integer as day_number, 0 as action_number, 1.0::float as weight, 0.5::float as rating_share"
    session.from_df(rows).select(f"*, {others}, true as is_choice").create("interactions")
    found = []
    for users, batch in histories.stream_histories(session, session.table("interactions"), 40, batch_users):
        assert users.start == len(found)
        found += [part.tolist() for part in np.split(batch.listing, batch.starts[1:-1])]
    assert found == [sorted(rows.listing_number[rows.user_number == user]) for user in range(40)]


def test_a_sample_of_buyers_has_their_whole_histories_and_some_of_every_shop():
    random, buyer_count, shop_count = np.random.default_rng(0), 8000, 50
    has = random.random((buyer_count, shop_count)) < np.where(np.arange(shop_count) < 30, 0.1, 0.001)
    context = with_room(new_context(), buyers.SHOP_BYTES * shop_count + buyers.VISIT_BYTES * has.sum() / 4)
    tables = (
        {"shop_number": np.arange(shop_count)},
        dict(zip(("buyer_number", "shop_number"), np.nonzero(has), strict=True)),
        {"buyer_number": np.arange(buyer_count), "user_key": hashes(random, buyer_count), "split": ["train"] * 8000},
    )
    read = buyers.read_buyers(*(context.session.from_arrow(pa.table(columns)) for columns in tables), context)
    visits = read.visits.toarray()
    assert visits.sum() == pytest.approx(has.sum() / 4, rel=0.1)
    assert (visits == has)[visits.any(axis=1)].all()
    assert (visits.sum(axis=0) >= np.minimum(has.sum(axis=0), 5)).all()
    assert f"{visits.sum():,.0f} of {has.sum():,} pairs" in context.notes.lines[0]

"""Which changes of an input are sharp, and what they are compared with."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import new_context

from stallwise.runtime.errors import UserError
from stallwise.warehouse.change_gate import check_input, mark_good, require_passed
from stallwise.warehouse.input_measures import compare, measure

STAGED = """
    select * exclude (color) replace (price::double as price), map(['color'], [color::varchar]) as attributes from frame
"""


def listings(count, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "listing_id": [f"L{number}" for number in range(count)],
            "price": np.where(random.random(count) < 0.9, random.lognormal(3, 1.5, count), np.nan),
            "is_active": random.random(count) < 0.7,
            "color": np.where(random.random(count) < 0.4, "red", None),
        }
    )


def staged(frame, session=duckdb):
    return session.from_df(frame).query("frame", STAGED)


def sharp_checks(earlier, now):
    return {change.check for change in compare(measure(staged(earlier)), measure(staged(now))) if change.is_sharp}


def test_the_measures_agree_with_pandas():
    frame = listings(500)
    assert {check: found.value for check, found in measure(staged(frame)).items()} == pytest.approx(
        {
            "rows": 500,
            "share of distinct rows": 1,
            "share with listing_id": 1,
            "share with price": frame.price.notna().mean(),
            "share where is_active": frame.is_active.mean(),
            "share with attributes.color": frame.color.notna().mean(),
            "geometric mean of price": np.exp(np.log(frame.price).mean()),
        }
    )


@pytest.mark.parametrize(
    ("change", "checks"),
    [
        (lambda rows: rows[:0], {"rows"}),
        (lambda rows: rows[:100], {"rows"}),
        (lambda rows: rows[:500], {"rows"}),
        (lambda rows: pd.concat([rows, rows]), {"rows", "share of distinct rows"}),
        (lambda rows: rows.assign(price=np.nan), {"share with price"}),
        (lambda rows: rows.assign(price=rows.price * 100), {"geometric mean of price"}),
        (lambda rows: rows.assign(price=rows.price / 100), {"geometric mean of price"}),
        (lambda rows: rows.assign(is_active=False), {"share where is_active"}),
        (lambda rows: rows.assign(color=None), {"share with attributes.color"}),
        (lambda rows: rows.assign(price=rows.price * 1.2, color="red"), set()),
        (lambda rows: rows.assign(price=rows.price.mask(rows.index < 3, 1e12)), set()),
    ],
)
def test_a_broken_export_is_a_sharp_change_of_the_check_that_names_it(change, checks):
    assert sharp_checks(listings(1000), change(listings(1000))) == checks


@given(st.integers(5, 2000), st.floats(0.8, 1.5), st.integers(0, 1000))
def test_ordinary_growth_is_not_sharp_at_any_size(count, growth, seed):
    rows = listings(2 * count, seed)
    assert sharp_checks(rows[:count], rows[: round(count * growth)]) == set()


def test_a_young_or_new_input_may_grow_freely():
    assert sharp_checks(listings(12)[:4], listings(12)) == sharp_checks(listings(9)[:0], listings(1000)) == set()


def test_the_comparison_is_with_the_last_good_build_of_the_same_data_set():
    session = new_context().session

    def night(count, accept_changes=False):
        check_input(session, "listings", staged(listings(count), session), accept_changes)
        query = "select earlier, now, is_sharp from stallwise_state.current_changes where \"check\" = 'rows'"
        return session.sql(query).fetchall()

    assert night(1000) == [(None, 1000, False)]
    mark_good(session)
    # This night's build fails later, so the next is not compared with it.
    assert night(700) == [(1000, 700, False)]
    for _ in range(2):
        with pytest.raises(UserError, match=r"listings .* rows went from 1,000 to 500.*accept_changes"):
            night(500)
        mark_good(session)
    with pytest.raises(UserError, match="staged listings were refused"):
        require_passed(session, ["listings"])
    require_passed(session, ["ratings"])
    assert night(500, accept_changes=True) == [(1000, 500, True)]
    mark_good(session)
    assert night(500) == [(500, 500, False)]
    session.execute("insert into stallwise_state.loads (load_number, dataset) values (2, 'second')")
    assert night(10) == [(None, 10, False)]

"""What counts as a deal, and when there is nothing to learn."""

import numpy as np
import pandas as pd

LISTINGS = """\
listing_id,listed_at,sold_at
quick,2025-01-01,2025-01-10
slow,2025-01-01,2025-03-01
unsold,2025-01-20,
sold_before,2025-02-01,2025-01-15
young,2025-03-20,2025-03-21
typo,2999-01-01,
never,2025-01-05,9999-12-31
"""


def test_a_stray_date_moves_no_today_and_a_sale_before_its_listing_is_no_deal(project):
    project.write(listings=LISTINGS).build("int_deal_outcomes")
    assert project.rows("select today::varchar from intermediate.int_calendar") == [("2025-03-21",)]
    assert dict(project.rows("select listing_id, outcome from intermediate.int_deal_outcomes")) == {
        "quick": 1,
        "slow": 0,
        "unsold": 0,
        "never": 0,
        "sold_before": None,
        "young": None,
        "typo": None,
    }


def test_an_export_of_sold_listings_gives_no_probabilities_and_says_why(project):
    random = np.random.default_rng(0)
    listed_at = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(300, size=400), "D")
    sold_at = listed_at + pd.to_timedelta(random.integers(60, size=400), "D")
    project.write(listings=pd.DataFrame({"listing_id": range(400), "listed_at": listed_at, "sold_at": sold_at}))
    project.build("deal_probabilities")
    assert project.mart("deal_probabilities").empty
    assert "sold" in project.runs()["deals"][1]


def test_a_text_that_was_written_after_the_sale_fails_the_gate(project):
    sold = np.random.default_rng(0).random(400) < 0.5
    titles = [f"lamp {number} {'reserved' * is_sold}" for number, is_sold in enumerate(sold.tolist())]
    project.write(listings=pd.DataFrame({"listing_id": range(400), "title": titles, "deal_outcome": sold.astype(int)}))
    assert "deals_are_not_too_good_to_be_true" in project.build("deal_probabilities", fails=True)
    assert not project.rows("from duckdb_tables() where table_name = 'deal_probabilities'")

"""Attributes as exports have them: numbers and dates inside text, lists, and coordinates."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import stallwise
from stallwise.analyses.listing_model.places import CELL_SIZES, learn_places
from stallwise.text.tokens import list_items

NUMBERS = {
    "8 customer reviews": 8,
    "1,204 customer reviews": 1204,
    "4.5 out of 5 stars": 4.5,
    "4,5 von 5": 4.5,
    "64 GB": 64,
    "1TB": 1000,
    "about 1.5 kg": 1500,
    "12 500 km": 1_250_000_000,
    "$30 a week": 30,
    "89%": 89,
    "A4": None,
    "none": None,
}
DATES = {
    "Paperback, 10 Mar 2016": "2016-03-10",
    "Hardcover, September 3, 1999": "1999-09-03",
    "since May 2020": "2020-05-01",
    "2021-02-03 10:00": "2021-02-03",
    "25/12/2019": "2019-12-25",
    "12/25/2019": "2019-12-25",
    "02.03.2019": "2019-02-03",
    "Marble 2020": None,
}


def test_numbers_and_dates_are_read_out_of_labels(project):
    project.write(listings=pd.DataFrame({"listing_id": [*NUMBERS, *DATES], "spec": [*NUMBERS, *DATES]}))
    project.build("int_attribute_values")
    read = "select label, {} from intermediate.int_attribute_values"
    assert dict(project.rows(read.format("held_number"))).items() >= NUMBERS.items()
    assert dict(project.rows(read.format("(date '1970-01-01' + held_day::int)::varchar"))).items() >= DATES.items()


@pytest.mark.parametrize("text", ["Wifi, Hot tub", "wifi|hot tub|", '["Wifi", "Hot tub"]', '{Wifi,"Hot tub"}'])
def test_a_list_has_the_same_items_however_it_is_written(text):
    items = list_items(pa.array([None, text]))
    assert (items.types.take(items.ids).to_pylist(), items.lengths.tolist()) == (["wifi", "hot tub"], [0, 2])


def test_near_places_share_more_cells_than_far_ones_and_no_place_shares_none():
    latitudes, longitudes = np.array(
        [[48.85, 2.35], [48.851, 2.351], [48.95, 2.45], [0, 0], [np.nan, 2], [91, 2]] * 2
    ).T
    numbers = {"attribute:shop_lat": latitudes, "attribute:shop_lng": longitudes}
    rows = learn_places(numbers).rows(numbers, len(latitudes)).sign()
    same, near, far, *unknown = (rows[0] @ rows.T).toarray()[0, :6]
    assert len(CELL_SIZES) == same > near > far > 0
    assert unknown == [0, 0, 0]
    assert learn_places({"attribute:flat": latitudes, "attribute:long": longitudes}) is None


def test_prices_learn_from_what_attributes_hold_and_not_from_what_came_later(project):
    random, count = np.random.default_rng(0), 1200
    gigabytes, age, place = random.integers(20, 999, count), random.integers(0, 400, count), random.random((2, count))
    made = pd.Timestamp("2005-01-01") + pd.to_timedelta(random.integers(0, 6000, count), "D")
    listed = pd.Timestamp("2024-06-01") - pd.to_timedelta(age, "D")
    extras = [list(random.choice([f"extra {at}" for at in range(25)] + ["pool"] * 4, 6)) for _ in range(count)]
    has_pool, is_central = np.array(["pool" in each for each in extras]), np.hypot(*(place - 0.5)) < 0.25
    log_price = gigabytes / 1000 + (made.year.to_numpy() - 2005) / 16 + 0.6 * has_pool + 0.6 * is_central + 3
    listings = pd.DataFrame(
        {
            "listing_id": np.arange(count),
            "price": np.exp(log_price + random.normal(0, 0.05, count)).round(2),
            "listed_at": listed,
            "storage": [f"{size} GB" for size in gigabytes],
            "edition": made.strftime("Boxed, %d %b %Y"),
            "extras": [json.dumps(each) for each in extras],
            "lat": 48 + place[0] / 10,
            "lon": 2 + place[1] / 10,
            "seen": [f"{days * 3} views" for days in age],
            "renewed": (listed + pd.to_timedelta(age // 2, "D")).strftime("%d/%m/%Y"),
        }
    )
    listings["was"] = [f"RRP {1.3 * price:.0f} USD" for price in listings.price]
    project.write(listings=listings).build("price_suggestions", "price_drivers", "listing_attributes")

    attributes = project.mart("listing_attributes").set_index("attribute")
    assert attributes.index[~attributes.is_used_for_prices].tolist() == ["renewed", "seen", "was"]
    suggested = project.mart("price_suggestions").astype({"listing_id": int}).sort_values("listing_id").suggested_price
    # Each of the four effects has a deviation of 0.24 or more.
    assert np.std(np.log(suggested.to_numpy()) - log_price) < 0.15

    market = stallwise.open(project.folder)
    draft = {"storage": "100 GB", "edition": "Boxed, 1 Jan 2006", "extras": '["extra 1"]', "lat": 48.005, "lon": 2.005}
    changes = [{}, {"storage": "0.9 TB"}, {"edition": "Jul 2020"}, {"extras": "Pool"}, {"lat": 48.05, "lon": 2.05}]
    base, *changed = np.log(market.quote([draft | change for change in changes]).suggested_price)
    assert np.array(changed) - base == pytest.approx([0.8, 0.9, 0.6, 0.6], abs=0.3)
    best = draft | {"storage": "0.9 TB", "extras": '["extra 1", "pool"]', "lat": 48.05, "lon": 2.05}
    drivers = market.explain(best).set_index("driver").value
    assert drivers[["storage", "edition", "extras", "place"]].tolist() == [
        "0.9 TB",
        "Boxed, 1 Jan 2006",
        "such as pool",
        "48.05, 2.05",
    ]

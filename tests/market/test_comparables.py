import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from stallwise.text.search import TextSearch


@pytest.fixture(scope="module")
def listings(planted):
    return planted.input("listings").set_index("listing_id")


def test_a_copy_comes_first_from_any_category_and_the_rest_are_of_the_drafts(market, listings):
    lamp = listings[listings.category == "Home/Lamps"].iloc[0]
    found = market.comparables({"title": lamp.Name.upper(), "description": lamp.description, "category": "Home/Chairs"})
    assert found["rank"].tolist() == list(range(1, 11))
    assert (found.listing_id[0], found.similarity[0], found.is_copy.sum()) == (lamp.name, 1, 1)
    assert set(found.category[1:]) == {"Home/Chairs"}
    assert found.similarity.is_monotonic_decreasing
    given = listings.loc[found.listing_id]
    assert (
        found[["title", "price", "known_outcome"]].to_numpy().tolist()
        == given[["Name", "price", "deal_outcome"]].to_numpy().tolist()
    )


def test_the_same_product_comes_before_the_same_words_and_a_listing_is_not_its_own(market, listings):
    offers = listings[listings.product_id == listings.product_id.mode()[0]]
    draft = {
        "listing_id": offers.index[0],
        "product_id": offers.product_id.iloc[0],
        "title": "red lamp",
        "category": "Home",
    }
    found = market.comparables(draft, count=len(offers) + 5)
    assert set(found.listing_id[: len(offers) - 1]) == set(offers.index[1:])
    assert found.title[len(offers) - 1 :].str.contains("red.* lamp").all()


def test_an_attribute_that_moves_prices_counts(market, listings):
    found = market.comparables({"category": "tech/cameras/vintage", "brand": "o'neil & co"})
    assert set(map(tuple, listings.loc[found.listing_id, ["category", "brand"]].to_numpy())) == {
        ("Tech/Cameras", "O'Neil & Co")
    }
    assert found.listed_on.is_monotonic_decreasing


def test_a_draft_like_no_listing_has_no_comparables(market):
    found = market.comparables({"title": "zeppelin"})
    pd.testing.assert_frame_equal(found, market.comparables({"title": "lamp"})[:0])


@given(st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=4).map(" ".join), min_size=1, max_size=9))
def test_cosines_agree_with_scikit_learn(texts):
    rows = TfidfVectorizer(token_pattern=r"\w", sublinear_tf=True).fit_transform(texts)
    match = TextSearch(pa.chunked_array([texts])).match(pa.chunked_array([[texts[0].upper() + "!"]]))
    assert match.cosines == pytest.approx((rows @ rows[0].T).toarray().ravel(), abs=1e-6)
    assert np.array_equal(match.is_same, np.array(texts) == texts[0])

import duckdb
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from stallwise.analyses.prices.regressions.formulas import columns_of
from stallwise.runtime.errors import UserError

PARIS = ["bedrooms + bathrooms + beds", "bedrooms + bathrooms + beds + room_type"]


def test_terms_and_the_what_if_agree_with_statsmodels(project):
    random = np.random.default_rng(0)
    listings = pd.DataFrame({"rooms": random.integers(1, 6, 60), "area": random.uniform(20, 99, 60).round(1)})
    listings["kind"] = random.choice(["flat", "it's a house", "loft"], 60)
    listings["price"] = np.exp(3 + 0.2 * listings.rooms + random.normal(0, 0.3, 60)).round(2)
    listings.loc[0, "area"] = None
    formulas = ["rooms * kind + np.log(area) + I(rooms ** 2)", "C(kind, Treatment('loft')):area", "I(area / rooms)"]
    project.write(listings=listings.reset_index(names="listing_id")).build(
        "price_regression_terms", "price_regression_designs", price_formulas=formulas
    )
    asked = {"rooms": 4, "area": 50.0, "kind": "it's a house"}
    answers = project.rows("from marts.price_what_if({rooms: 4, Area: 50, kind: 'It''s a house'})", published=True)
    assert len(answers) == 2
    for formula in formulas:
        reference = smf.ols(f"np.log1p(price) ~ {formula}", listings).fit()
        terms = (
            project.mart("price_regression_terms")
            .query("formula == @formula")
            .set_index("term")
            .loc[reference.params.index]
        )
        expected = np.column_stack([reference.params, reference.bse, reference.pvalues, reference.conf_int()])
        assert terms[["estimate", "std_error", "p_value", "low", "high"]].to_numpy() == pytest.approx(expected)
        prediction = reference.get_prediction(pd.DataFrame([asked])).summary_frame().iloc[0]
        for answer in (answer for answer in answers if answer[0] == formula):
            assert np.log1p(answer[1:]) == pytest.approx(prediction[["mean", "obs_ci_lower", "obs_ci_upper"]].tolist())
    for mistake, message in (
        ("room: 4", "No formula has room"),
        ("kind: 'tent'", "has kind tent"),
        ("rooms: 'a'", "a number"),
    ):
        with pytest.raises(duckdb.Error, match=message):
            project.rows(f"from marts.price_what_if({{{mistake}}})")


def test_the_default_formula_takes_the_strongest_labels_and_no_placeholder(project):
    random, count = np.random.default_rng(0), 400
    labels = {name: random.choice(["x", "y", "z"], count) for name in ("a", "b", "c", "d", "e", "zone")}
    prices = np.exp(3 + (labels["zone"] == "x") + random.normal(0, 0.2, count)).round(2)
    prices[:3] = 99_999
    project.write(listings=pd.DataFrame({"listing_id": range(count), "price": prices} | labels))
    project.build("price_regression_fits")
    fits = project.mart("price_regression_fits")
    assert fits.formula.str.contains("zone").any()
    assert set(fits.listing_count) == {count - 3}
    project.build("price_regression_fits", keep_placeholder_prices=True)
    assert set(project.mart("price_regression_fits").listing_count) == {count}


@pytest.mark.parametrize(
    "formula", ["price ~ a", "a +", "__import__('os').getcwd()", "np.load('x')", "a.real", "I([a for a in b])"]
)
def test_a_formula_is_only_arithmetic_on_columns(formula):
    with pytest.raises(UserError, match="cannot be used"):
        columns_of(formula)


def test_the_published_paris_figures_hold(project, real_data):
    settings = {"listings_columns": {"listing_id": "id"}, "price_formulas": PARIS}
    settings |= {"price_min": 0, "keep_placeholder_prices": True}
    project.build(
        "path:models/marts/prices/price_regression*",
        data_dir=real_data / "data/paris",
        listings_path="paris_abb.csv.zip",
        **settings,
    )
    fits = project.mart("price_regression_fits")
    assert fits[["r_squared", "mae", "mse"]].to_numpy().ravel() == pytest.approx(
        [0.244826, 0.379119, 0.271771, 0.339876, 0.357287, 0.237565], abs=1e-6
    )
    assert fits.simulated_coverage[0] == pytest.approx(0.955, abs=0.006)
    terms = project.mart("price_regression_terms").set_index(["formula", "term"])
    first = terms.loc[PARIS[0]].loc[["Intercept", "bedrooms", "bathrooms", "beds"]]
    assert first.estimate.tolist() == pytest.approx([4.180599, 0.225325, -0.154385, 0.139759], abs=1e-6)
    assert first.standardized_estimate.tolist() == pytest.approx([4.483657, 0.225548, -0.106119, 0.162806], abs=1e-5)
    assert terms.estimate[PARIS[1], "room_type[T.Shared room]"] == pytest.approx(-1.0320, abs=1e-4)
    home = pd.read_csv(real_data / "data/paris/paris_abb.csv.zip").set_index("id").loc[35607436]
    query = f"from marts.price_what_if({{bedrooms: {home.bedrooms}, bathrooms: {home.bathrooms}, beds: {home.beds}}})"
    assert np.log1p(project.rows(query)[0][1]) == pytest.approx(4.896141, abs=1e-6)

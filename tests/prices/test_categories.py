import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rattler
import statsmodels.formula.api as smf
from scipy.stats import norm
from support import new_context

from stallwise.analyses.prices.categories.analysis import sample_models
from stallwise.analyses.prices.categories.category_lines import summarise
from stallwise.analyses.prices.categories.hierarchy import SHAPES, Hierarchy
from stallwise.analyses.prices.categories.scoring import CategoryPredictions, CategorySummaries, ParameterSummaries
from stallwise.analyses.prices.categories.statistics import by_category, require_enough
from stallwise.runs.table_rows import TableRows
from stallwise.runtime import stan
from stallwise.runtime.errors import TooLittleData, UserError


def simulated(sizes, spread=0.5, slope=0.3, seed=0):
    random = np.random.default_rng(seed)
    category = np.repeat(np.arange(len(sizes)), sizes)
    x = random.normal(50, 10, len(category))
    y = 3 + random.normal(0, spread, len(sizes))[category] + slope * x / 10 + random.normal(0, 0.4, len(category))
    return pd.DataFrame({"category": [f"{number:04}" for number in category], "x": x, "y": y})


def sums(listings):
    """Each listing as a group of one, so that pooling does all the work."""
    ones = listings.rename(columns={"x": "mean_x", "y": "mean_y"})
    return by_category(TableRows(pa.table(ones.assign(listing_count=1, sum_xx=0.0, sum_xy=0.0, sum_yy=0.0))))


def summary(scorer, model, *predictor_values):
    context = new_context()
    inputs = [context.session.from_arrow(pa.table({"predictor_value": values})) for values in predictor_values]
    return pa.concat_tables(scorer(context, *inputs).results(model), promote_options="default").to_pandas()


def test_the_posterior_agrees_with_statsmodels():
    listings = simulated([1, 1, 2, 5, 10, 40] * 15)
    model = sample_models(sums(listings), ["varying_intercept"])
    reference = smf.mixedlm("y ~ x", listings, groups=listings.category).fit()
    found = summary(ParameterSummaries, model).set_index("parameter")
    expected = [*reference.fe_params, reference.scale**0.5, reference.cov_re.iloc[0, 0] ** 0.5]
    assert (np.abs(found["mean"] - expected) < 0.25 * found.sd).all()
    assert found.sd[["intercept", "slope"]].tolist() == pytest.approx(reference.bse_fe.tolist(), rel=0.06)
    intercepts = [reference.fe_params["Intercept"] + effect.iloc[0] for effect in reference.random_effects.values()]
    assert summary(CategorySummaries, model).intercept.tolist() == pytest.approx(intercepts, abs=0.02)


@pytest.fixture(scope="module")
def sloped():
    listings = simulated([1, 3, 10, 30, 60] * 16).assign(x=lambda rows: rows.x / 10 - 4 + rows.category.astype(int) % 3)
    listings["y"] += listings.x * np.random.default_rng(1).normal(0, 0.2, 80)[listings.category.astype(int)]
    listings["context"] = listings.groupby("category").x.transform("mean")
    return listings, sample_models(sums(listings), list(SHAPES))


@pytest.mark.parametrize(
    ("name", "formula", "varying"),
    [
        ("partial_pooling", "1", "1"),
        ("varying_slope", "x", "0 + x"),
        ("varying_both", "x", "x"),
        ("contextual", "x + context", "1"),
    ],
)
def test_each_mixed_model_agrees_with_statsmodels(sloped, name, formula, varying):
    listings, model = sloped
    reference = smf.mixedlm(f"y ~ {formula}", listings, groups=listings.category, re_formula=varying).fit()
    found = summary(ParameterSummaries, model).query("model == @name")
    spreads = np.sqrt(np.diag(reference.cov_re))
    linked = [reference.cov_re.iloc[0, 1] / spreads.prod()] if len(spreads) == 2 else []
    assert (
        np.abs(found["mean"] - [*reference.fe_params, reference.scale**0.5, *spreads, *linked]) < 0.5 * found.sd
    ).all()
    if "x" in varying:
        slopes = [reference.fe_params["x"] + effect["x"] for effect in reference.random_effects.values()]
        assert summary(CategorySummaries, model).query("model == @name").slope.tolist() == pytest.approx(
            slopes, abs=0.02
        )


@pytest.mark.parametrize(("name", "formula"), [("pooled", "x"), ("unpooled", "0 + category + x")])
def test_without_partial_pooling_predictions_agree_with_least_squares(sloped, name, formula):
    listings, model = sloped
    found = summary(CategoryPredictions, model, [2.0]).query("model == @name").dropna()
    reference = smf.ols(f"y ~ {formula}", listings).fit().get_prediction(found.assign(x=2.0)).summary_frame()
    assert np.log(found.price.to_numpy()) == pytest.approx(reference["mean"].to_numpy(), abs=0.01)


def test_where_all_categories_have_one_noise_the_intervals_are_those_of_least_squares():
    listings = simulated([3, 10, 30, 60] * 16)
    found = summary(CategoryPredictions, sample_models(sums(listings), ["unpooled"]), [50.0]).dropna()
    reference = smf.ols("y ~ 0 + category + x", listings).fit().get_prediction(found.assign(x=50.0)).summary_frame()
    expected = reference[["obs_ci_lower", "obs_ci_upper"]].to_numpy()
    assert np.abs(np.log(found[["low", "high"]].to_numpy()) - expected).mean() < 0.05


def test_a_category_with_wilder_prices_gets_a_wider_interval():
    # Among many tiny ones, as on a real marketplace, and with round prices.
    listings = simulated([400] * 10 + [2] * 300, slope=0)
    listings.loc[:399, "y"] += np.random.default_rng(1).normal(0, 1.2, 400)
    listings.loc[4000:, "y"] = listings.y.round(0)
    found = summary(CategoryPredictions, sample_models(sums(listings), ["varying_intercept"]), [50.0])
    rows = listings.merge(found)
    coverage = np.exp(rows.y).between(rows.low, rows.high).groupby(rows.category).mean()
    assert coverage[:10].tolist() == pytest.approx([0.95] * 10, abs=0.025)


def test_an_unseen_category_gets_the_spread_between_categories(sloped):
    found = (
        summary(CategoryPredictions, sloped[1], [0.0]).query("model == 'varying_intercept' and category.isna()").iloc[0]
    )
    means = summary(ParameterSummaries, sloped[1]).query("model == 'varying_intercept'").set_index("parameter")["mean"]
    assert np.log(found.high / found.low) == pytest.approx(
        3.92 * np.hypot(means.sigma, means.sigma_intercept), rel=0.03
    )


@pytest.mark.parametrize(
    "listings",
    [
        simulated([6, 6]),
        simulated([30] * 20, spread=0),
        simulated([1] * 40 + [12]),
        simulated([20_000] * 5, spread=3),
        simulated([10] * 10, slope=0).assign(x=0.1),
        simulated([5000, 8000]).assign(x=lambda listings: listings.category.astype(float)),
    ],
    ids=["two categories", "no spread", "single listings", "huge categories", "constant predictor", "confounded"],
)
def test_the_sampler_converges_on_awkward_data(listings):
    found = summary(ParameterSummaries, sample_models(sums(listings), ["contextual", "varying_slope", "varying_both"]))
    assert found.r_hat.max() <= 1.01
    assert found.ess_bulk.min() >= 400
    assert found.divergences.max() == 0
    assert ("slope" in set(found.parameter)) == (listings.x.nunique() > 1)


@pytest.mark.parametrize("listings", [simulated([50]), simulated([1] * 50), simulated([20, 20]).assign(y=2.0)])
def test_data_that_cannot_identify_the_model_is_skipped(listings):
    with pytest.raises(TooLittleData):
        require_enough(sums(listings))


def test_offline_the_error_says_what_to_do(monkeypatch, tmp_path):
    async def unreachable(*arguments, **options):
        raise OSError("no route")

    monkeypatch.setattr(rattler, "solve", unreachable)
    monkeypatch.setenv("STALLWISE_CACHE", str(tmp_path))
    monkeypatch.delenv("CMDSTAN", raising=False)
    # The second try must not take the first one's folder for an installation.
    for _ in range(2):
        with pytest.raises(UserError, match=r"offline.*set CMDSTAN.*prices_method: none"):
            stan.find_cmdstan()


def test_a_cache_that_cannot_be_compiled_in_is_refused_before_any_download(monkeypatch, tmp_path):
    monkeypatch.setenv("STALLWISE_CACHE", str(tmp_path / "my cache"))
    monkeypatch.delenv("CMDSTAN", raising=False)
    with pytest.raises(UserError, match="without spaces"):
        stan.find_cmdstan()
    assert not (tmp_path / "my cache").exists()


def test_planted_price_effects_are_recovered(demo):
    found = (
        demo.mart("category_prices")
        .query("model == 'varying_intercept'")
        .merge(demo.input("truth/categories"), on="category", suffixes=("", "_true"))
    )
    markups = demo.input("listings").merge(demo.input("truth/shops")).groupby("category").markup.mean()
    planted = found.intercept_true + found.category.map(markups)
    assert planted.between(found.intercept_low, found.intercept_high).mean() >= 0.85
    assert found.slope[0] == pytest.approx(found.slope_true[0], abs=0.03)
    typical = np.exp(np.log(demo.input("listings").set_index("category").price).groupby("category").mean())
    large = found[found.listing_count > 50]
    assert large.typical_price.tolist() == pytest.approx(typical[large.category].tolist(), rel=0.03)


def test_radon_agrees_with_the_published_fit(project, real_data):
    homes = pd.read_csv(real_data / "data/radon/radon_mn.csv")
    listings = {"listing_id": homes.index, "category": homes.county_idx, "floor": homes.floor_measure}
    project.write(listings=pd.DataFrame(listings | {"price": np.exp(homes.log_radon)}))
    project.build("price_model_parameters", price_predictor="floor", prices_method="varying_intercept")
    found = (
        project.mart("price_model_parameters")
        .query("model == 'varying_intercept'")
        .set_index("parameter")["mean"]
        .to_dict()
    )
    assert found == pytest.approx(
        {"intercept": 1.492, "slope": -0.663, "sigma_intercept": 0.315, "sigma": 0.726}, abs=0.02
    )


def test_categories_of_one_size_and_mix_are_sampled_as_one_and_agree_with_statsmodels():
    random = np.random.default_rng(2)
    listings = simulated([2, 4, 8] * 100, slope=0).assign(x=lambda rows: 1.0 * (random.random(len(rows)) < 0.4))
    listings["y"] += listings.x * random.normal(0.3, 0.4, 300)[listings.category.astype(int)]
    assert Hierarchy("contextual", sums(listings)).stan_data()["groups"] == 3
    assert Hierarchy("varying_both", sums(listings)).stan_data()["groups"] <= 3 + 5 + 9
    reference = smf.mixedlm("y ~ x", listings, groups=listings.category, re_formula="x").fit()
    found = summary(ParameterSummaries, sample_models(sums(listings), ["varying_both"])).set_index("parameter")
    found = found.loc[["intercept", "slope", "sigma", "sigma_intercept", "sigma_slope"]]
    expected = [*reference.fe_params, reference.scale**0.5, *np.sqrt(np.diag(reference.cov_re))]
    assert (np.abs(found["mean"] - expected) < 0.3 * found.sd).all()


def test_a_mixtures_interval_holds_its_share_whether_or_not_it_is_nearly_normal():
    random = np.random.default_rng(0)
    means, deviations = random.exponential([0.001, 0.1, 5], (200, 3)), random.lognormal(0, [0.001, 0.1, 1], (200, 3))
    _, low, high = summarise(means, deviations, 0.9)
    assert norm.cdf(low, means, deviations).mean(axis=0) == pytest.approx([0.05] * 3, abs=2e-4)
    assert norm.cdf(high, means, deviations).mean(axis=0) == pytest.approx([0.95] * 3, abs=2e-4)

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rattler
import statsmodels.formula.api as smf

from stallwise.errors import TooLittleData, UserError
from stallwise.modelling.table_rows import TableRows
from stallwise.prices import toolchain, varying_intercept
from stallwise.prices.analysis import category_summaries, parameter_summaries
from stallwise.prices.statistics import by_category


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


def summary(summarise, model):
    return next(summarise("varying_intercept", model, 0.95)).to_pandas()


def test_the_posterior_agrees_with_statsmodels():
    listings = simulated([1, 1, 2, 5, 10, 40] * 15)
    model = varying_intercept.fit(sums(listings))
    reference = smf.mixedlm("y ~ x", listings, groups=listings.category).fit()
    found = summary(parameter_summaries, model).set_index("parameter")
    expected = [*reference.fe_params, reference.scale**0.5, reference.cov_re.iloc[0, 0] ** 0.5]
    assert (np.abs(found["mean"] - expected) < 0.25 * found.sd).all()
    assert found.sd[["intercept", "slope"]].tolist() == pytest.approx(reference.bse_fe.tolist(), rel=0.06)
    intercepts = [reference.fe_params["Intercept"] + effect.iloc[0] for effect in reference.random_effects.values()]
    assert summary(category_summaries, model).intercept.tolist() == pytest.approx(intercepts, abs=0.02)


@pytest.mark.parametrize(
    "listings",
    [
        simulated([6, 6]),
        simulated([30] * 20, spread=0),
        simulated([1] * 200 + [12]),
        simulated([20_000] * 5, spread=3),
        simulated([10] * 10, slope=0).assign(x=0.1),
        simulated([5000, 8000]).assign(x=lambda listings: listings.category.astype(float)),
    ],
    ids=["two categories", "no spread", "single listings", "huge categories", "constant predictor", "confounded"],
)
def test_the_sampler_converges_on_awkward_data(listings):
    found = summary(parameter_summaries, varying_intercept.fit(sums(listings)))
    assert found.r_hat.max() <= 1.01
    assert found.ess_bulk.min() >= 400
    assert found.divergences.max() == 0
    assert ("slope" in set(found.parameter)) == (listings.x.nunique() > 1)


@pytest.mark.parametrize("listings", [simulated([50]), simulated([1] * 50), simulated([20, 20]).assign(y=2.0)])
def test_data_that_cannot_identify_the_model_is_skipped(listings):
    with pytest.raises(TooLittleData):
        varying_intercept.fit(sums(listings))


def test_offline_the_error_says_what_to_do(monkeypatch, tmp_path):
    async def unreachable(*arguments, **options):
        raise OSError("no route")

    monkeypatch.setattr(rattler, "solve", unreachable)
    monkeypatch.setenv("STALLWISE_CACHE", str(tmp_path))
    monkeypatch.delenv("CMDSTAN", raising=False)
    # The second try must not take the first one's folder for an installation.
    for _ in range(2):
        with pytest.raises(UserError, match=r"offline.*set CMDSTAN.*prices_method: none"):
            toolchain.find_cmdstan()


def test_a_cache_that_cannot_be_compiled_in_is_refused_before_any_download(monkeypatch, tmp_path):
    monkeypatch.setenv("STALLWISE_CACHE", str(tmp_path / "my cache"))
    monkeypatch.delenv("CMDSTAN", raising=False)
    with pytest.raises(UserError, match="without spaces"):
        toolchain.find_cmdstan()
    assert not (tmp_path / "my cache").exists()


def test_planted_price_effects_are_recovered(demo):
    found = demo.mart("category_prices").merge(demo.input("truth/categories"), on="category", suffixes=("", "_true"))
    assert found.intercept_true.between(found.intercept_low, found.intercept_high).mean() >= 0.85
    assert found.slope[0] == pytest.approx(found.slope_true[0], abs=0.03)
    sigma = demo.mart("price_model_parameters").set_index("parameter")["mean"]["sigma"]
    assert sigma == pytest.approx(found.sigma[0], abs=0.015)


def test_radon_agrees_with_the_published_fit(project, real_data):
    homes = pd.read_csv(real_data / "data/radon/radon_mn.csv")
    listings = {"listing_id": homes.index, "category": homes.county_idx, "floor": homes.floor_measure}
    project.write(listings=pd.DataFrame(listings | {"price": np.exp(homes.log_radon)}))
    project.build("price_model_parameters", price_predictor="floor")
    found = project.mart("price_model_parameters").set_index("parameter")["mean"].to_dict()
    assert found == pytest.approx(
        {"intercept": 1.492, "slope": -0.663, "sigma_intercept": 0.315, "sigma": 0.726}, abs=0.02
    )

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats

from stallwise.analyses.ratings.posterior import expected_rating, rating_quantile
from stallwise.analyses.ratings.priors import empirical_prior

KNOWN = {
    (10, 20, 30, 225, 148): 4.0256,
    (0, 0, 0, 8, 8): 3.7439,
    (0, 0, 0, 0, 1): 2.3706,
    (1, 0, 0, 0, 1): 2.0642,
}
PSEUDO_VOTES = st.floats(-2, 8).map(lambda power: 10**power)
PROBABILITIES = st.sampled_from([0.0005, 0.025, 0.05, 0.5, 0.975])


def test_known_answers_hold_through_dbt(project):
    rows = [f"{n},{star},{count}\n" for n, tally in enumerate(KNOWN) for star, count in enumerate(tally, start=1)]
    project.write(ratings="listing_id,rating,count\n" + "".join(rows)).build("listing_ratings", rating_prior="uniform")
    ratings = project.mart("listing_ratings")
    assert ratings.adjusted_rating.tolist() == pytest.approx(list(KNOWN.values()), abs=0.001)
    assert ratings["rank"].tolist() == [1, 2, 3, 4]
    assert ratings.loc[1, ["rating_count", "mean_rating", "expected_rating"]].tolist() == pytest.approx(
        [16, 4.5, 87 / 21]
    )


@given(PSEUDO_VOTES, PSEUDO_VOTES, PROBABILITIES)
@example(1.0, 10_000.0, 0.0005)
@example(0.083, 1908.0, 0.05)
@example(5.7, 470.0, 0.0005)
def test_on_two_stars_the_posterior_is_a_beta(down, up, probability):
    # Every rated thing has at least one vote.
    up += 1
    found = rating_quantile(np.array([[down, up]]), np.array([0.0, 1.0]), probability)
    assert found[0] == pytest.approx(stats.beta.ppf(probability, up, down), abs=1e-4)


@given(st.lists(PSEUDO_VOTES, min_size=3, max_size=21), st.sampled_from([0.025, 0.05, 0.975]))
def test_on_any_scale_the_quantile_agrees_with_sampling(alphas, probability):
    alphas, stars = np.array(alphas), np.arange(len(alphas)) / 2
    alphas[-1] += 1
    means = np.random.default_rng(0).dirichlet(alphas, 50_000) @ stars
    low, high = np.quantile(means, [probability - 0.004, probability + 0.004])
    assert low - 1e-5 <= rating_quantile(alphas[None], stars, probability)[0] <= high + 1e-5
    assert expected_rating(alphas[None], stars)[0] == pytest.approx(means.mean(), abs=0.03 * means.std() + 1e-9)


def test_the_empirical_prior_recovers_the_one_that_made_the_votes():
    random, planted = np.random.default_rng(0), np.array([0.4, 0.3, 1.0, 3.0, 6.0])
    tallies = random.multinomial(random.integers(1, 40, 20_000), random.dirichlet(planted, 20_000))
    assert empirical_prior(tallies.astype(float)) == pytest.approx(planted, rel=0.06)
    assert empirical_prior(np.zeros((0, 5))) == pytest.approx(np.ones(5))


def test_expected_ratings_track_planted_quality_better_than_plain_means(demo):
    ratings = demo.mart("listing_ratings").merge(demo.input("truth/listings"))
    correlation = ratings.corr(numeric_only=True).quality
    assert correlation.expected_rating > correlation.mean_rating > 0.5


def test_the_probability_of_being_better_agrees_with_sampling(demo):
    ratings = demo.mart("listing_ratings").sort_values(["rating_count", "listing_id"])
    random, rows = np.random.default_rng(0), ratings.iloc[[0, 1, -200, -2, -1]]
    means = [random.dirichlet(alphas, 400_000) @ np.arange(5) for alphas in rows.posterior_votes]
    for first, second in ((0, 1), (0, 4), (4, 0), (2, 3), (3, 4)):
        query = f"select marts.probability_better('{rows.listing_id.iloc[first]}', '{rows.listing_id.iloc[second]}')"
        assert demo.rows(query, published=True)[0][0] == pytest.approx(np.mean(means[first] > means[second]), abs=0.003)
    assert demo.rows("select marts.probability_shop_better('S000001', 'unrated')") == [(None,)]

"""The commands of the README, each on an empty warehouse."""

import pandas as pd
import pytest
from support import FITS, RESULTS, heavy_imports, slow

HEAVY_LIBRARIES = {
    "listing_ratings": set(),
    "category_prices": {"cmdstanpy"},
    "price_regression_terms": {"statsmodels"},
    "deal_probabilities": {"lightgbm"},
    "comment_toxicity": set(),
    "shop_segments": set(),
}


def test_the_demo_fits_every_analysis_and_beats_every_baseline(demo):
    assert {name: status for name, (status, _) in demo.runs().items()} == dict.fromkeys(FITS, "fitted")
    metrics = demo.mart("model_metrics").query("is_primary").fillna({"part": ""}).set_index(["analysis", "part"])
    merit = metrics.value * metrics.higher_is_better.map({True: 1, False: -1})
    gain = merit[metrics.is_chosen] - merit[metrics.is_baseline]
    assert len(gain) == len(FITS - {"similar_listings.topics"})
    assert (gain > 0).all()


def test_a_bare_dbt_test_checks_what_dbt_run_built_and_publishes_it(small):
    output = (small.folder / "output.txt").read_text()
    assert "Warning in test rejected_rows_is_empty" in output
    assert small.rows("select count(*) from marts.price_suggestions", published=True) == [(400,)]


def test_the_dbt_tests_catch_damaged_results(small, tmp_path):
    project = small.copy_to(tmp_path)
    project.change("""
        update marts.price_model_parameters set r_hat = 1.2 where parameter = 'sigma';
        update stallwise_state.metrics set value = 9 where method = 'blend';
        update marts.deal_probabilities set deal_probability = 1.1 where listing_id = 'L000001';
        update marts.listing_ratings set rating_count = rating_count + 1, adjusted_rating = 6 where rank = 1;
        delete from marts.shop_neighbors where rank = 2;
        update marts.shop_segments set shop_id = 'S000001' where shop_id = 'S000002';
        insert into marts.recommendations
            select user_id, 11, listing_id, -1, 'popularity', null, null from staging.stg_purchases limit 1;
        update marts.shop_ratings set shop_id = 'unknown' where rank = 1;
        update marts.price_suggestions set price_low = price_high + 1;
        update marts.similar_listings set similar_listing_id = 'gone' where rank = 1;
        delete from marts.comment_toxicity where comment_id = 'C000001';
    """)
    before = project.published.read_bytes()
    output = project.dbt("test", "--select", "test_type:data", fails=True)
    assert "Warning in test beats_baseline_fit_deals" in output
    for name in (
        "sampler_has_converged",
        "deal_probabilities_ranges",
        "listing_ratings_keeps_every_vote",
        "within_rating_scale_listing_ratings",
        "shop_neighbors_ranks",
        "shop_segments_key",
        "recommendations_are_new_and_active",
        "relationships_shop_ratings",
        "price_suggestions_ranges",
        "similar_listings_are_active",
        "comment_toxicity_covers_every_comment",
    ):
        assert f"Failure in test {name}" in output
    # A later build of one table passes, but the damaged ones are still not sound.
    assert "until these are built" in project.build("listing_ratings", data_dir=small.data_dir, dataset="small")
    assert project.published.read_bytes() == before


@pytest.mark.parametrize(
    "table", ["deal_probabilities", *slow(*sorted(HEAVY_LIBRARIES.keys() - {"deal_probabilities"}))]
)
def test_one_table_builds_alone_with_only_its_libraries(table, small, project):
    output = project.build(table, data_dir=small.data_dir, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert heavy_imports(output) == HEAVY_LIBRARIES[table]
    assert len(project.rows(f"from marts.{table}", published=True)) == len(small.mart(table)) > 0


def test_the_order_of_rows_and_the_file_format_change_nothing(small, project):
    project.data_dir.mkdir()
    for path in small.data_dir.glob("*.csv"):
        shuffled = pd.read_csv(path, dtype=str).sample(frac=1, random_state=0)
        shuffled.to_parquet(project.data_dir / f"{path.stem}.parquet", index=False)
    project.dbt("run", data_dir=project.data_dir)
    for table in set(RESULTS) - {"price_regression_designs"}:
        pd.testing.assert_frame_equal(project.mart(table), small.mart(table), check_exact=True, obj=table)

"""What the data covers, what was left out, what changed and what to act on."""

import datetime

import pandas as pd
import pytest

from stallwise.report.wording import Money, percent

pytestmark = pytest.mark.dbt


def written(date):
    return f"{date.day} {date:%B %Y}"


def test_the_demo_s_period_currency_and_left_out_rows_are_those_of_its_files(demo, report, reader):
    files = {path.stem: pd.read_csv(path) for path in demo.data_dir.glob("*.csv")}
    times = pd.concat(
        pd.to_datetime(rows[column])
        for name, rows in files.items()
        if name in ("listings", "ratings", "purchases", "events", "comments")
        for column in rows.filter(regex="_at$")
    )
    page = reader.open(report(demo.published))
    coverage = reader.text(".coverage")
    assert f"Data from {written(times.min())} to {written(times.max())}. Amounts are in US dollars (USD)." in coverage
    assert "All figures are synthetic." in coverage
    repeated = files["ratings"].dropna(subset=["user_id", "listing_id"]).duplicated(["user_id", "listing_id"]).sum()
    [(left_out,)] = demo.rows("select sum(rows_read - rows_loaded) from marts.input_summary")
    assert f"{left_out:,} of " in reader.text("#omissions")
    assert f"{repeated:,} rows of ratings: a later rating" in reader.text("#omissions")
    assert f"{left_out - repeated:,} rows of purchases: the purchase was cancelled" in reader.text("#omissions")
    assert "This is the first build" in reader.text("#changes")
    assert page.locator("#contents").bounding_box()["y"] < page.viewport_size["height"]


def test_singapore_says_what_it_lacks(singapore, real_data, report, reader):
    days = pd.to_datetime(pd.read_csv(real_data / "data/inside_airbnb/reviews.csv.gz").date)
    reader.open(report(singapore.published))
    assert reader.text("#overview h1") == "inside_airbnb"
    assert f"from {written(days.min())} to {written(days.max())}. The data names no currency" in reader.text()
    assert "3,483 rows of ratings: the ratings are averages, not votes." in reader.text("#omissions")
    assert "Ratings: the ratings are averages, not votes." in reader.text("#missing_results")
    assert "Moderation: no label" in reader.text("#missing_results")
    reader.open(report(singapore.published), "ratings")
    assert "Skipped: the ratings are averages, not votes. What enables it: a ratings input" in reader.text()
    reader.open(report(singapore.published), "deals")
    assert "A deal is at least one review in the last twelve months." in reader.text()
    assert str(real_data) not in report(singapore.published).read_text("utf-8")


@pytest.mark.parametrize(
    ("status", "reason", "told"),
    [
        ("skipped", "there are no comments. Give some", "there are no comments"),
        ("skipped", "toxicity_method is none", "it is switched off"),
        ("skipped", "auc 0.5, so the data shows no signal to publish", "the model did no better than a simple guess"),
        ("failed", "KeyError: 3", "the fit failed"),
    ],
)
def test_an_analysis_without_a_result_says_why_in_plain_words(edited, report, reader, status, reason, told):
    edited("delete from comment_toxicity; delete from moderation_queue")
    published = edited(
        "update model_runs set status = ?, reason = ?, model_run_id = null where analysis = 'toxicity'", status, reason
    )
    page = reader.open(report(published))
    assert reader.text("#missing_results li") == f"Moderation: {told}."
    reader.follow(page.locator("nav a.empty"))
    assert reader.text("#toxicity .skipped").startswith(f"Skipped: {told}. What enables it: a comments input")
    reader.follow(page.locator("#toxicity .skipped a"))
    assert reason[1:] in reader.text("#runs")


def test_each_thing_to_act_on_leads_to_as_many_rows(marketplace, report, reader):
    on_sale = "marts.price_suggestions where is_active and"
    tables = {
        "overpriced": f"{on_sale} price_position = 'over'",
        "underpriced": f"{on_sale} price_position = 'under'",
        "placeholders": f"{on_sale} is_placeholder",
        "declining": "marts.shop_trends where is_declining",
        "queue": "marts.moderation_queue",
    }
    counts = {name: count for name, rows in tables.items() if (count := len(marketplace.rows(f"from {rows}")))}
    page = reader.open(report(marketplace.published))
    assert page.locator(".actions a").count() == len(counts) >= 3
    for name, count in counts.items():
        link = page.locator(f".actions a[href='#{name}']")
        assert link.locator("strong").inner_text() == f"{count:,}"
        reader.follow(link)
        assert reader.text(f"#{name} .total").split()[0] == f"{count:,}"
        assert 90 < page.locator(f"#{name}").bounding_box()["y"] < page.viewport_size["height"] / 2
        reader.back()


def test_a_rejected_row_is_a_warning_with_its_reason(small, report, reader):
    page = reader.open(report(small.published, "--title", "Craft & Co"))
    assert reader.text("#overview h1") == "Craft & Co"
    assert "1 of them rejected as faulty" in reader.text("#omissions")
    assert reader.text("#omissions .warning").startswith("1 row of ratings rejected: rating is outside the scale")
    reader.follow(page.locator("#omissions .warning a"))
    assert reader.cells("#left_out")[0][::2] == ["Ratings", "1"]


def test_changed_inputs_drift_and_a_kept_model_are_told(edited, report, reader):
    published = edited("""
        update input_changes set earlier = now;
        update input_changes set earlier = now - 120 where input = 'purchases' and "check" = 'rows';
        update input_changes set earlier = 12.5, now = 30, is_sharp = true where "check" = 'geometric mean of price';
        create temp table again as from model_runs;
        update model_runs set is_latest = false;
        update again set run_id = run_id + 100, status = 'reused';
        update again set status = 'kept', method = 'turned down', reason = 'it is worse' where part = 'suggestions';
        update again set status = 'fitted' where analysis = 'deals';
        insert into model_runs from again;
        update drift set stability_index = 0.7, has_drifted = true where column_name = 'price'
    """)
    page = reader.open(report(published))
    changes = page.locator("#changes li").all_inner_texts()
    assert changes[0].startswith("Purchases: ")
    assert changes[0].endswith("rows, 120 more.")
    assert changes[1:] == [
        "The typical price went from $12.50 to $30.00.",
        "Fitted anew: deal chances. Details",
        "The earlier model was kept for price suggestions, since a new one did worse. Details",
        "Shifted since the models were fitted: price. Details",
    ]
    reader.follow(page.locator("#changes a").last)
    assert reader.text("#drift .bars").split() == ["Price", "(drifted)", "0.70"]
    [kept] = [row for row in reader.cells("#runs") if row[0] == "Price suggestions"]
    assert (kept[1], kept[3]) == ("Earlier model kept", "It is worse")
    assert kept[2] != "turned down"


def test_a_build_after_one_that_recorded_no_inputs_is_not_called_the_first(edited, report):
    published = edited("insert into model_runs select * replace (0 as run_id, false as is_latest) from model_runs")
    assert "No earlier build recorded figures of the inputs" in report(published).read_text("utf-8")


@pytest.mark.slow
def test_a_second_build_is_compared_with_the_first(small, tmp_path, report, reader):
    project = small.copy_to(tmp_path)
    listings, ratings = project.input("listings"), project.input("ratings")
    project.write(listings=listings.assign(price=listings.price * 1.8), ratings=ratings.iloc[100:])
    project.build(dataset="small")
    [(before,)], [(now,)] = (each.rows("select count(*) from staging.stg_ratings") for each in (small, project))
    reader.open(report(project.published))
    assert f"Ratings: {now:,} rows, {before - now} fewer." in reader.text("#changes")
    assert "The typical price went from" in reader.text("#changes")
    assert "price" in reader.text("#changes .warning:last-child").partition("Shifted since the models were fitted")[2]


def test_a_build_of_a_few_tables_still_has_a_report(planted, report, reader):
    [(listing_id, price)] = planted.rows("select listing_id, price from marts.price_suggestions order by price desc")[
        :1
    ]
    reader.open(report(planted.published))
    assert "This build has no input_summary" in reader.text("#omissions")
    for place in reader.places():
        reader.open(report(planted.published), place)
    reader.open(report(planted.published), "shops")
    assert "its tables were not built" in reader.text()
    reader.pick("Find a listing", listing_id)
    assert float(reader.text("#panel .lead strong >> nth=0").replace(",", "")) == pytest.approx(price, abs=0.5)


def test_a_date_that_stands_for_never_is_outside_the_period_and_a_quiet_season_is_not(project):
    days = ["1970-01-01", "2023-01-10", *(f"2023-09-{day:02}" for day in range(1, 29) for _ in range(9)), "2033-09-01"]
    project.write(ratings=pd.DataFrame({"listing_id": "a", "rating": 5, "rated_at": days})).build("dataset_summary")
    period = project.rows("select first_day, last_day, currency, deal_meaning from marts.dataset_summary")
    assert period == [(datetime.date(2023, 1, 10), datetime.date(2023, 9, 28), None, None)]


def test_small_shares_and_amounts_keep_their_digits():
    shares = [0, 0.0001, 0.004, 0.02, 0.5, 0.996, 0.9999, 1]
    assert list(map(percent, shares)) == ["0%", "under 0.1%", "0.4%", "2.0%", "50%", "99.6%", "over 99.9%", "100%"]
    assert [Money.of("USD")(amount) for amount in (0.0042, 12, 12345.6)] == ["$0.0042", "$12.00", "$12,346"]
    assert (Money.of("JPY")(120), Money.of("CHF")(5), Money.of(None)(5)) == ("¥120", "CHF\xa05.00", "5.00")


def test_a_tally_counts_as_its_votes(project, report, reader):
    project.write(ratings="listing_id,rating,count\na,5,1200\na,1,34\n").build("listing_ratings", "input_summary")
    reader.open(report(project.published))
    assert "1,234 ratings" in " ".join(reader.text("#overview").split())

"""The file gets mailed: what it may hold, how large it may be, and that users' text stays text."""

import lzma
import re

import duckdb
import pytest
from support import ROOT

from stallwise.cli.commands import main

pytestmark = pytest.mark.dbt

HOSTILE = """</script><img src=x onerror=alert(1)><a href="javascript:alert(1)">&amp;{{ 7 }}'"""
TEXTS = {
    "listing_overview": "title category",
    "shop_scorecards": "shop_name",
    "shop_segment_profiles": "label top_categories",
    "description_sentences": "sentence reason",
    "description_topics": "words",
    "similar_listings": "shared_words",
    "moderation_queue": "text flagged_labels comment_id",
    "price_drivers": "value",
    "price_regression_terms": "term",
    "category_prices": "category",
    "category_price_predictions": "category",
    "deal_drivers": "word",
    "listing_deal_drivers": "value",
    "missing_values": "column_name",
    "left_out_rows": "reason",
    "toxicity_curves": "label",
    "dataset_summary": "deal_meaning price_predictor",
    "model_runs": "dataset reason",
}


def test_hostile_text_stays_text_on_every_page(edited, report, reader):
    for table, columns in TEXTS.items():
        published = edited(f"update {table} set {', '.join(f'{c} = $1 || {c}' for c in columns.split())}", HOSTILE)
    page = reader.open(report(published, "--users"))
    panels = ["listing?id=L000001", "shop?id=S000001", "user?id=U000001", "search?q=<img", "map?map.shop=S000001"]
    for place in [*reader.places(), *panels]:
        reader.open(report(published, "--users"), place)
        assert HOSTILE in reader.text(), place
        assert page.locator("img, a:not([href^='#'])").count() == 0
    assert page.locator("#map .annotation-text").text_content().startswith(HOSTILE[:30])
    page.locator("#map .plot").evaluate("plot => Plotly.Fx.hover(plot, [{ curveNumber: 0, pointNumber: 0 }])")
    assert HOSTILE in page.locator("#map .hovertext").text_content()
    assert HOSTILE in page.title()
    page.get_by_role("combobox", name="Find a listing").fill("onerror")
    assert page.get_by_role("option").first.inner_text().startswith(HOSTILE)


def test_no_cell_of_a_download_is_a_formula(edited, report, reader):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\N{FULLWIDTH EQUALS SIGN}1", '=A1,"\n=B1']
    harmless = ['a,"b"\n=c', "猫 = cat"]
    published = edited("update moderation_queue set text = $1[rank] where rank <= len($1)", formulas + harmless)
    edited("update listing_overview set title = '=HYPERLINK(\"x\")'")
    reader.open(report(published), "queue")
    rows = reader.download("#queue")
    assert [row["text"] for row in rows[:11]] == [f"'{text}" for text in formulas] + harmless
    reader.open(report(published), "underpriced")
    row = reader.download("#underpriced")[0]
    assert row["title"] == '\'=HYPERLINK("x")'
    assert float(row["against_market"]) < 0


def test_no_user_is_in_the_file_unless_asked_for(demo, report, unpacked):
    users = {user for (user,) in demo.rows("select user_id from marts.recommendations")}
    found = [
        set(re.findall(r"U\d{6}", unpacked(report(demo.published, *options))[0]))
        for options in ([], ["--shop", "S000100"], ["--users"])
    ]
    assert found[:2] == [set(), set()]
    assert found[2] >= users


def test_a_shop_s_report_does_not_change_with_any_other_shop_s_figures(demo, edited, report, unpacked):
    """Whatever gave them away, a total included, would change with them."""
    shop = "S000100"
    own_rows = {
        "listing_id": f"listing_id in (select listing_id from listing_overview where shop_id = '{shop}')",
        "shop_id": f"shop_id = '{shop}'",
    }
    shared = ("model_runs", "model_metrics", "dataset_summary", "demand_curve", "price_regression_designs")
    # The map has other shops' places, without their names.
    on_map = ("map_x", "map_y", "segment_id", "shop_count")
    with duckdb.connect(demo.published, read_only=True) as session:
        columns = session.sql("select table_name, map(list(column_name), list(data_type)) from duckdb_columns() where "
                              "schema_name = 'marts' group by 1").fetchall()  # fmt: skip
    statements = ["update moderation_queue set text = 'secret' where not " + own_rows["listing_id"]]
    for table, kinds in columns:
        numbers = [
            name for name, kind in kinds.items() if kind in ("DOUBLE", "BIGINT", "INTEGER") and name not in on_map
        ]
        own = next((rows for key, rows in own_rows.items() if key in kinds), "false")
        if numbers and table not in shared:
            changes = ", ".join(f'"{name}" = "{name}" + 7' for name in numbers)
            statements.append(f"update {table} set {changes} where not coalesce({own}, false)")
    changed = edited(";".join(statements))
    assert len(statements) > 30
    assert unpacked(report(changed, "--shop", shop)) == unpacked(report(demo.published, "--shop", shop))
    _, tables = unpacked(report(changed, "--shop", shop))
    assert set(tables["places"]["shop_id"]) == {shop, None}


def test_a_shop_s_report_is_complete_and_opens_on_the_shop(marketplace, report, reader):
    [(shop_id, count)] = marketplace.rows("""
        select shop_id, listing_count from marts.shop_scorecards order by listing_count desc, shop_id limit 1
    """)
    written = report(marketplace.published, "--shop", shop_id)
    reader.open(written)
    assert f"This file holds all {count:,} listings. It has no figures of any other shop" in reader.text()
    listings = reader.download("#own_shop .card:has(h2:text-is('Listings'))")
    assert len(listings) == count
    for place in reader.places():
        reader.open(written, place)
        assert reader.overflowing() == []
    reader.pick("Find a listing", listings[-1]["listing_id"])
    assert "Similar listings" in reader.text()


def test_where_not_all_fits_the_file_says_what_is_in_and_keeps_the_work_lists_links(demo, report, reader, unpacked):
    # A shop's report is nearly all scripts.
    limit = report(demo.published, "--shop", "S000100").stat().st_size + 400_000
    written = report(demo.published, "--max-mb", str(limit / 1e6))
    assert limit - 100_000 < written.stat().st_size <= limit
    _, tables = unpacked(written)
    ids, detailed = tables["listings"]["listing_id"], len(tables["listing_details"]["sentences"])
    total = len(demo.mart("listing_overview"))
    assert 0 < detailed < len(ids) < total
    assert set(tables["overpriced"]["listing_id"]) <= set(ids)
    reader.open(written)
    assert f"This file holds {len(ids):,} of the {total:,} listings" in reader.text()
    assert f"are in for {detailed:,} of these listings" in reader.text()
    reader.open(written, "all_listings")
    assert reader.text("#all_listings .total") == f"{len(ids):,} of {total:,} listings are in this file"
    reader.pick("Find a listing", ids[-1])
    assert "This file had no room for its description" in reader.text()
    page = reader.pick("Find a listing", ids[0])
    assert page.locator("#panel .card", has_text="Similar listings").locator("li").count() == 10


def test_20000_listings_with_long_texts_are_all_found_in_12_mb(edited, report, reader):
    noise = "array_to_string([md5(listing_id || n) for n in range({})], ' ')"
    published = edited(f"""
        insert into listing_overview (listing_id, is_active) select md5(n::varchar), true
            from range(20000) r(n) where n >= (select count(*) from listing_overview);
        update listing_overview set title = {noise.format(4)};
        insert into description_sentences (listing_id, position, sentence, is_removed)
            select listing_id, 99, {noise.format(30)}, false from listing_overview
    """)
    assert report(published).stat().st_size <= 12e6
    reader.open(report(published))
    assert "This file holds all 20,000 listings" in reader.text()
    with duckdb.connect(published, read_only=True) as session:
        [(title,)] = session.sql("select max(title) from marts.listing_overview").fetchall()
    reader.pick("Find a listing", title.split()[2])
    assert reader.text("#panel h1") == title


def test_the_marts_of_release_0_1_0_are_refused_with_advice(tmp_path, capsys):
    published = tmp_path / "published.duckdb"
    published.write_bytes(lzma.decompress((ROOT / "tests/warehouse/format_2.duckdb.xz").read_bytes()))
    with pytest.raises(SystemExit):
        main(["report", "--published", str(published), "--output", str(tmp_path / "report.html")])
    assert re.search(r"was built by another release: .* Run `dbt build`", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--published", "nowhere.duckdb"], "A `dbt build` that passes writes it"),
        (["--published", __file__], "cannot be read as what this release publishes"),
        (["--shop", "it's not one"], "there is no shop with the id it's not one"),
        (["--shop", "S000001", "--users"], "not allowed with"),
        (["--max-mb", "1"], "--max-mb is too small"),
        (["--max-mb", "nan"], "--max-mb is too small"),
        (["--output", "report.pdf"], "must end in .html"),
    ],
)
def test_a_report_that_cannot_be_written_is_explained(demo, tmp_path, capsys, options, message):
    with pytest.raises(SystemExit):
        main(["report", "--published", str(demo.published), "--output", str(tmp_path / "report.html"), *options])
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())

"""The same answers from SQL, the command line and the docs' endpoint, and for comments."""

import io
import json
import re

import duckdb
import pandas as pd
import pytest
from support import ROOT

import stallwise
from stallwise.cli.commands import main

LAMP = {"title": "antique lamp", "category": "Home/Lamps", "brand": "O'Neil & Co", "price": 30}
IN_SQL = "{title: 'antique lamp', category: 'Home/Lamps', brand: 'O''Neil & Co', price: 30}"


def assert_same(found, expected):
    pd.testing.assert_frame_equal(
        *(pd.read_json(io.StringIO(each.to_json(date_format="iso"))) for each in (found, expected))
    )


def test_sql_functions_give_what_the_calls_give(planted, market):
    drafts = planted.input("listings")[:50].astype({"listed_at": "datetime64[s]"})
    with duckdb.connect(planted.published, read_only=True) as connection:
        market.register(connection)
        market.register(connection)
        connection.register("drafts", drafts)
        for query, expected in {
            "select unnest(stallwise_quote(drafts)) from drafts": market.quote(drafts),
            f"from stallwise_price_curve({IN_SQL}, [10, 25.5])": market.price_curve(LAMP, [10, 25.5]),
            f"from stallwise_comparables({IN_SQL}, count := 3)": market.comparables(LAMP, 3),
            f"from stallwise_explain({IN_SQL})": market.explain(LAMP),
        }.items():
            assert_same(connection.sql(query).df(), expected)
        assert connection.sql("from stallwise_comparables({title: 'zeppelin'})").fetchall() == []
        with pytest.raises(duckdb.Error, match="no column titel"):
            connection.sql("select stallwise_quote({titel: 'lamp'})").fetchall()


def test_the_command_quotes_one_draft(planted, market, capsys):
    quote = market.quote(LAMP).iloc[0]
    main(["quote", *(f"{name}={value}" for name, value in LAMP.items()), "--folder", str(planted.folder)])
    text = capsys.readouterr().out
    assert text.startswith(f"Suggested price: ${quote.suggested_price:.0f} (")
    assert f"Best price: ${quote.best_price:.0f}, with a chance of {quote.best_price_probability:.0%}" in text
    assert "Brand O'Neil & Co: -$" in text
    assert market.comparables(LAMP).title[0] in text
    main(["quote", json.dumps(LAMP), "--folder", str(planted.folder), "--format", "json"])
    assert json.loads(capsys.readouterr().out)[0]["best_price"] == pytest.approx(quote.best_price)


FILES = {
    "drafts.csv": "My drafts\r\nNAME;Category;Price\r\n=café lamp;home > lamps;1.200,50\r\n;;\r\nchair;Home/Chairs;",
    "drafts.jsonl": '{"NAME": "=café lamp", "category": ["Home", "Lamps"], "price": 1200.5}\n'
    '{"NAME": "chair", "category": ["Home", "Chairs"]}',
}


@pytest.mark.parametrize(("name", "encoding"), [("drafts.csv", "utf-16"), ("drafts.jsonl", "utf-8")])
def test_the_command_quotes_a_file_and_writes_no_formula(planted, market, tmp_path, name, encoding):
    (tmp_path / name).write_bytes(FILES[name].encode(encoding))
    main(["quote", str(tmp_path / name), "--folder", str(planted.folder), "--output", str(tmp_path / "quotes.csv")])
    found = pd.read_csv(tmp_path / "quotes.csv")
    clean = [
        {"title": "=café lamp", "category": "Home/Lamps", "price": 1200.5},
        {"title": "chair", "category": "Home/Chairs"},
    ]
    expected = market.quote(clean).select_dtypes(float)
    pd.testing.assert_frame_equal(found[expected.columns], expected)
    assert found.NAME.tolist() == ["'=café lamp", "chair"]


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("drafts.csv", "is no file"),
        ("{title", "not JSON"),
        ("price=cheap", "price cannot be read"),
        ("hue=red", "no column hue"),
    ],
)
def test_the_command_names_a_mistake(planted, capsys, argument, message):
    with pytest.raises(SystemExit, match="2"):
        main(["quote", argument, "--folder", str(planted.folder)])
    assert message in capsys.readouterr().err


def test_the_docs_examples_run_on_the_demo(demo, monkeypatch):
    monkeypatch.chdir(demo.folder)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/market.md").read_text(encoding="utf-8"), re.DOTALL):
        exec(example, names)
    for body, status in ((json.dumps(names["draft"]), "200 OK"), ('{"titel": "lamp"}', "400 Bad Request")):
        statuses, request = [], {"wsgi.input": io.BytesIO(body.encode()), "CONTENT_LENGTH": str(len(body))}
        answer = json.loads(b"".join(names["app"](request, lambda status, _, seen=statuses: seen.append(status))))
        assert statuses == [status]
        assert "titel" in answer["error"] if "titel" in body else answer[0]["best_price"] > 0


def test_a_new_comment_is_scored_as_in_a_build(demo):
    market, built = stallwise.open(demo.folder), demo.mart("comment_toxicity")
    comments = demo.input("comments").loc[lambda rows: rows.toxic.isna()][:40].reset_index()
    found = market.moderate("<b>" + comments.text + "</b> ")
    both = found.assign(comment_id=comments.comment_id[found.position].to_numpy()).merge(
        built, on=["comment_id", "label"]
    )
    assert len(both) == len(found) == 40 * built.label.nunique()
    assert both.probability_x.tolist() == pytest.approx(both.probability_y.tolist(), abs=1e-4)
    assert both.is_flagged_x.equals(both.is_flagged_y)
    assert market.moderate([]).columns.equals(market.moderate([None, ""]).columns)
    with duckdb.connect() as connection:
        market.register(connection)
        assert_same(
            connection.sql("from stallwise_moderate(['Lovely', 'It''s junk'])").df(),
            market.moderate(["Lovely", "It's junk"]),
        )


def test_the_overview_has_a_best_price_for_what_is_on_sale(demo):
    overview = demo.mart("listing_overview").merge(
        demo.mart("deal_probabilities"), on="listing_id", suffixes=("", "_deal")
    )
    assert overview.best_price.equals(overview.best_price_deal.where(overview.is_active))
    assert overview.best_price.notna().any()

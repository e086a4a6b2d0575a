"""Each control's answer, against that of the warehouse's own macros and tables."""

import math
import re

import numpy as np
import pytest

pytestmark = pytest.mark.dbt


def amounts(text):
    """The price and the ends of its interval."""
    return [float(each.replace(",", "")) for each in re.findall(r"\d[\d,]*(?:\.\d+)?(?![\d%])", text)]


def macro_prices(project, given):
    """Of the formula with the most columns."""
    query = f"select price, low, high from marts.price_what_if({given}) order by length(formula) desc limit 1"
    return pytest.approx(project.rows(query)[0], abs=0.006, rel=5e-4)


def test_the_what_if_takes_typed_numbers_and_leaves_others_open(demo, report, reader):
    card = reader.open(report(demo.published), "what_if").locator("#what_if")
    card.get_by_label("Size cm").fill("23.5")
    assert amounts(reader.text("#what_if .answer")) == macro_prices(demo, {"size_cm": 23.5})
    card.get_by_label("Top-level category").select_option("Home")
    card.get_by_label("Seller pays shipping").select_option("Yes")
    given = {"size_cm": 23.5, "department": "Home", "seller_pays_shipping": 1}
    assert amounts(reader.text("#what_if .answer")) == macro_prices(demo, given)
    assert "The 95% interval for one such listing's price" in reader.text("#what_if .answer")
    for typed, answer in (("90", "Size cm is outside the usual"), ("1e9", "has no price"), ("1e", "must be a number")):
        card.get_by_label("Size cm").clear()
        card.get_by_label("Size cm").press_sequentially(typed)
        assert answer in reader.text("#what_if .answer")


def test_the_what_if_takes_every_room_type(singapore, report, reader):
    card = reader.open(report(singapore.published), "what_if").locator("#what_if")
    card.get_by_label("Accommodates").fill("3")
    room_types = card.get_by_label("Room type").locator("option").all_inner_texts()
    assert room_types == ["Any", "Entire home/apt", "Hotel room", "Private room", "Shared room"]
    for room_type in room_types[1:]:
        card.get_by_label("Room type").select_option(room_type)
        expected = macro_prices(singapore, {"room_type": room_type, "accommodates": 3})
        assert amounts(reader.text("#what_if .answer")) == expected


def test_every_category_has_a_price(marketplace, report, reader):
    chosen = "(select method from marts.model_runs where analysis = 'prices' and part is null)"
    prices = marketplace.rows(f"""
        select category, price, low, high from marts.category_price_predictions where model = {chosen}
        qualify row_number() over (partition by category order by predictor_value) = 1 order by category nulls last
    """)
    categories = reader.open(report(marketplace.published), "prices").locator("#category_what_if select").first
    assert categories.locator("option").all_inner_texts() == [name or "(a new category)" for name, *_ in prices]
    for at in (7, len(prices) - 1):
        categories.select_option(index=at)
        assert amounts(reader.text("#category_what_if .answer")) == pytest.approx(prices[at][1:], abs=0.006, rel=5e-4)


@pytest.mark.parametrize("kind", ["listing", "shop"])
def test_a_comparison_says_which_is_better_as_surely_as_a_simulation(demo, report, reader, kind):
    rated = demo.rows(f"select {kind}_id, posterior_votes from marts.{kind}_ratings order by rank, 1")
    random, verdicts = np.random.default_rng(0), []
    reader.open(report(demo.published), "ratings")
    for pair in ((rated[0], rated[-1]), (rated[len(rated) // 2], rated[10]), (rated[40], rated[41])):
        first, second = (random.dirichlet(votes, 200_000) @ np.arange(len(votes)) for _, votes in pair)
        for side, (key, _) in zip(("First", "Second"), pair, strict=True):
            reader.pick(f"{side} {kind}", key)
        answer = reader.text(f"#compare_{kind}s .answer")
        side, percent = re.search(r"that the (first|second) has.* ([\d.]+)%", answer).groups()
        simulated = np.mean(first > second if side == "first" else second > first)
        assert float(percent) / 100 == pytest.approx(simulated, abs=0.01)
        verdicts.append(answer.splitlines()[0])
    assert verdicts[0] == f"The first {kind} is almost certainly better."
    assert verdicts[1].startswith(f"The second {kind} is")
    assert verdicts[2] == "Too close to call."


def test_a_picked_shop_is_marked_on_a_map_that_zooms(demo, report, reader):
    [(shop_id, name, x, y, label)] = demo.rows("""
        select shop_id, shop_name, map_x, map_y, label
        from marts.shop_segments inner join marts.shop_segment_profiles using (segment_id) order by shop_id limit 1
    """)
    page = reader.open(report(demo.published), "map")

    def width():
        return page.locator("#map .plot").evaluate("({ layout }) => layout.xaxis.range[1] - layout.xaxis.range[0]")

    whole = width()
    reader.pick("Find a shop on the map", shop_id)
    assert reader.text("#map .answer") == f"{name} is in the segment “{label}”."
    [mark] = page.locator("#map .plot").evaluate("plot => plot.layout.annotations")
    assert (mark["x"], mark["y"]) == pytest.approx((x, y), abs=0.001)
    near = width()
    page.get_by_role("button", name="Zoom in").click()
    assert width() < near < whole
    page.get_by_role("button", name="Show all").click()
    assert width() == whole


def test_outliers_are_not_counted_into_segments_and_the_legend_has_them_all(edited, demo, report, reader):
    published = edited("""
        update shop_segments set segment_id = case when rowid < 140 then rowid % 14 + 1 end;
        delete from shop_segment_profiles;
        insert into shop_segment_profiles (segment_id, label, shop_count)
            select n, 'Kind ' || n, 10 from range(1, 15) r(n);
        update shop_segment_curve set segment_count = 16 where is_chosen
    """)
    outliers = len(demo.mart("shop_segments")) - 140
    page = reader.open(report(published), "shops")
    assert f"140 of them fall into 14 segments. Another {outliers} fit no segment." in reader.text("#shops .finding")
    legend = [text[2:] for text in page.locator("#map .legend button").all_inner_texts()]
    assert legend == [*(f"Kind {n} (10)" for n in range(1, 15)), f"No segment ({outliers})"]
    [(largest,)] = demo.rows("select max_by(shop_id, revenue) from marts.shop_scorecards")
    assert reader.cells("#all_shops")[0][0].endswith(largest)
    reader.open(report(published), "models")
    assert (
        "chosen number, 16. The shops of a cluster that is too small count as outliers, which leaves 14"
        in reader.text()
    )


def test_deal_drivers_point_the_way_that_the_outcomes_do_and_the_demand_curve_falls(demo, report, reader):
    page = reader.open(report(demo.published), "deals")
    assert "A deal is a sale within 30 days of listing." in reader.text()
    drivers = {name: [amounts(side) for side in sides] for name, _, *sides in reader.cells("#drivers")}
    # The demo's deals are likelier with more photos, and at a lower price.
    assert min(drivers["Photo count"][0]) > max(drivers["Photo count"][1])
    assert max(drivers["Price against the market"][0]) < 1 < min(drivers["Price against the market"][1])

    curve, actual = page.locator("#demand .plot").evaluate("plot => plot.data.map(({ x, y }) => [x, y])")
    assert list(zip(*curve, strict=True)) == demo.rows("from marts.demand_curve order by price_ratio")
    assert np.all(np.diff(curve[1]) < 0)
    assert np.abs(np.interp(actual[0], *curve) - actual[1]).mean() < 0.08


def test_the_three_price_errors_are_in_one_unit(demo, report, reader):
    scores = dict(demo.rows("select metric, value from marts.model_metrics where analysis = 'prices' and is_chosen"))
    reader.open(report(demo.published), "accuracy")
    rows = reader.cells("#accuracy")
    errors = scores["rmse_log"], math.sqrt(scores["mse"]), scores["rmse_log_price"]
    assert [row[1:3] for row in rows[:3]] == [["Typical miss of the price", f"{math.exp(e) - 1:.0%}"] for e in errors]
    assert len(rows) == 9

"""Exports as shops save them give the right staged rows, with nothing but the settings that Stallwise proposes."""

import pytest

from stallwise.inputs.proposals import propose_settings

LISTINGS, PURCHASES = "from staging.stg_listings", "from staging.stg_purchases"
TIMES = "list(listed_at::varchar order by listing_id)"
ACTIVE = "list(listing_id order by listing_id) filter (is_active)"
INACTIVE = "list(listing_id order by listing_id) filter (not is_active)"
RESULTS = {
    "shopify_variants": (
        f"select count(*), count(title || description || shop_id || category), {INACTIVE} {LISTINGS}",
        (6, 6, ["felt-slippers", "knit-vest"]),
    ),
    "shopify_refunded_lines": (f"select list(order_id) {PURCHASES}", (["#2001", "#2001"],)),
    "woo_export": (
        r"select bool_or('\n' in description), "
        f"list(len(split(category, '/')) order by listing_id), {ACTIVE} {LISTINGS}",
        (False, [3, 3, 2, 2], ["11"]),
    ),
    "woo_backslash_quote": (
        f"select count(*), max(description) filter (listing_id = '2') {LISTINGS}",
        (3, 'Length 24\\" ,steel, black'),
    ),
    "amazon_listings_report": (
        f"select {ACTIVE}, {TIMES} {LISTINGS}",
        (["T-1"], ["2024-03-19 10:12:40", "2024-06-21 15:23:57", "2024-01-07 15:35:42"]),
    ),
    "amazon_tsv_quotes": (f"select count(*), min(title) {LISTINGS}", (6, '"Good Morning" mug')),
    "amazon_jsonl_lists": (
        f"select list(description order by listing_id), list(category order by listing_id) {LISTINGS}",
        (['Fresh "mint" bar. Made in a café.', None, None], ["Beauty/Bath/Soap", None, "Beauty/Bath/Oils"]),
    ),
    "ebay_listing_dates": (
        f"select {TIMES} {LISTINGS}",
        (["2024-03-14 00:00:00", "2023-11-02 15:15:00", "2024-01-21 01:45:10"],),
    ),
    "ebay_orders_report": (f"select list(amount order by amount) {PURCHASES}", ([6, 20, 20, 1250],)),
    "etsy_listings_no_id": (f"select count(*) {LISTINGS}", (12,)),
    "etsy_reviews_json": (
        "select rows_left_out, 'order' in left_out_reason from marts.input_summary where input = 'ratings'",
        (3, True),
    ),
    "merchant_feed_price": (
        f"select list(price order by listing_id), list(distinct currency), {INACTIVE} {LISTINGS}",
        ([18.5, 4, 120], ["USD"], ["F2"]),
    ),
    "guest_orders": (f"select count(amount), count(*) - count(user_id) {PURCHASES}", (40, 15)),
    "fullwidth_digits": (f"select price {LISTINGS} where listing_id = 'L1'", (18.5,)),
    "movielens_100k": (f"select (select count(*) {LISTINGS}), count(*) from staging.stg_ratings", (2, 3)),
}


def stage(project, folder):
    selection = ["+input_summary", "+stg_purchases", "+stg_ratings", "+stg_descriptions"]
    project.dbt("run", "--select", *selection, data_dir=folder, **propose_settings(folder))
    assert project.rows("select sum(rows_rejected + values_unreadable) from marts.input_summary") == [(0,)]


@pytest.mark.slow
@pytest.mark.parametrize("name", RESULTS)
def test_an_export_gives_its_result(project, real_data, name):
    stage(project, real_data / "exports" / name)
    query, expected = RESULTS[name]
    assert project.rows(query) == [expected]


@pytest.mark.slow
def test_the_order_of_rows_does_not_matter(project, real_data):
    staged = []
    for order in "ab":
        stage(project, real_data / "exports/row_order" / order)
        staged.append([project.rows(f"from staging.stg_{name} order by 1") for name in ("listings", "descriptions")])
    assert staged[0] == staged[1]

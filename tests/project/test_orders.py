"""Refunds, guests, delisted goods and votes, from the files to the overviews."""

import pytest

LISTINGS = """\
listing_id,shop_id,is_active,listed_at,sold_at
a,s1,yes,2024-03-30 23:30,
b,s1,perhaps,2024-03-31T23:30:00Z,
c,s2,,2024-03-01,2024-03-05
d,s3,,2024-03-01,
e,s3,,2024-03-01,
"""
PURCHASES = """\
user_id,listing_id,order_id,quantity,unit_price,amount,status
u,a,1,2,10,,paid
u,a,C9,-1,10,,
v,a,2,1,,10,Refunded
v,c,3,1,,7,paid
v,c,4,1,,-7,refunded
w,c,C5,-1,,3,paid
w,gone,6,1,,5,paid
x,gone,7,1,,5,paid
x,b,7,1,,1,paid
,e,8,1,,4,paid
,e,9,1,,4,paid
"""
RATINGS = "user_id,listing_id,rating\nfan,d,5\nfan,e,4\nfan,a,5\n,d,2\nw,c,5\n"


def test_revenue_is_net_and_only_what_is_on_sale_is_recommended(project):
    project.write(listings=LISTINGS, purchases=PURCHASES, ratings=RATINGS)
    project.build("shop_scorecards", "popular_listings", time_zone="Europe/Paris")
    assert project.rows("select shop_id, revenue, rating_count, rating_rank from marts.shop_scorecards order by 1") == [
        ("s1", 11, 1, 1),
        ("s2", -3, 1, 1),
        ("s3", 8, 2, 2),
    ]
    assert project.rows("select listing_id from marts.listing_overview where is_active order by 1") == [
        ("a",),
        ("d",),
        ("e",),
    ]
    # One liked it, and two guests bought it.
    assert project.rows("select listing_id from marts.popular_listings where rank = 1") == [("e",)]
    lists = project.mart("recommendations").groupby("user_id").listing_id.agg(set)
    assert (lists["v"], lists["x"]) == ({"d", "e"}, {"a", "d", "e"})

    # The clocks went forward between the two.
    times = "select listed_at::varchar, listed_locally_at::varchar from staging.stg_listings"
    assert project.rows(
        f"{times} join intermediate.int_listing_states using (listing_id) order by listing_id limit 2"
    ) == [
        ("2024-03-30 22:30:00", "2024-03-30 23:30:00"),
        ("2024-03-31 23:30:00", "2024-04-01 01:30:00"),
    ]


def test_the_demos_net_revenue_is_recovered_and_nothing_off_sale_is_offered(demo):
    found = demo.mart("shop_scorecards").merge(demo.input("truth/revenue"), on="shop_id", suffixes=("", "_true"))
    assert found.revenue.tolist() == pytest.approx(found.revenue_true.tolist(), abs=0.01)
    on_sale = set(demo.input("listings").query("is_active").listing_id)
    assert set(demo.mart("recommendations").listing_id) <= on_sale
    assert set(demo.mart("listing_overview").dropna(subset="deal_probability").listing_id) == on_sale

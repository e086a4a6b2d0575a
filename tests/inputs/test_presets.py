"""Publishers' downloads load unchanged, and their totals agree with a count by pandas."""

import pandas as pd
import pytest
from support import slow

STAGED = ["--select", *(f"+stg_{name}" for name in ("listings", "ratings", "purchases", "comments"))]
TOTALS = {
    "listings": "select count(*) from staging.stg_listings",
    "priced": "select count(price) from staging.stg_listings",
    "votes": "select sum(vote_count) from staging.stg_ratings",
    "stars": "select sum(rating * vote_count) from staging.stg_ratings",
    "buyers": "select count(distinct user_id) from staging.stg_purchases",
    "comments": "select count(*) from staging.stg_comments",
    "starred_titles": "select count(*) from staging.stg_listings where contains(title, '· ★')",
}


def inside_airbnb(folder):
    reviews = pd.read_csv(folder / "reviews.csv.gz", lineterminator="\n", keep_default_na=False)
    homes = len(pd.read_csv(folder / "listings.csv.gz"))
    comments = (~reviews.comments.str.strip().str.lower().isin(["", "n/a"])).sum()
    return {
        "listings": homes,
        "priced": homes,
        "buyers": reviews.reviewer_id.nunique(),
        "comments": comments,
        "starred_titles": 0,
    }


def mercari(folder):
    train, test = (pd.read_csv(folder / name, sep="\t") for name in ("train.tsv", "test.tsv"))
    return {"listings": len(train) + len(test), "priced": train.price.gt(0).sum()}


def avito(folder):
    ads = pd.read_csv(folder / "train.csv")
    return {"listings": len(ads), "priced": ads.price.gt(0).sum()}


def book_crossing(folder):
    options = {"sep": ";", "encoding": "latin-1", "escapechar": "\\"}
    books = pd.read_csv(folder / "BX-Books.csv.gz", dtype=str, **options)
    shelves = pd.read_csv(folder / "BX-Book-Ratings.csv.gz", **options)
    stars = shelves["Book-Rating"]
    owners = shelves[stars == 0]["User-ID"].nunique()
    return {
        "listings": books.ISBN.str.strip().nunique(),
        "votes": stars.gt(0).sum(),
        "stars": stars.sum(),
        "buyers": owners,
    }


def jigsaw(folder):
    return {"comments": len(pd.read_csv(folder / "train.csv.zip"))}


def movielens(folder):
    stars = [int(line.split("::")[2]) for line in (folder / "ratings.dat").read_text().splitlines()]
    return {"listings": (folder / "movies.dat").read_bytes().count(b"\n"), "votes": len(stars), "stars": sum(stars)}


def olist(folder):
    items, orders, customers, reviews = (
        pd.read_csv(folder / f"olist_{name}_dataset.csv.gz")
        for name in ("order_items", "orders", "customers", "order_reviews")
    )
    sales = items.merge(orders).merge(customers)
    reviewed = reviews.merge(sales.query("order_item_id == 1"))
    return {
        "listings": len(items.groupby(["product_id", "seller_id"])),
        "buyers": sales[~sales.order_status.isin(["canceled", "unavailable"])].customer_unique_id.nunique(),
        "votes": len(reviewed.groupby(["customer_unique_id", "product_id", "seller_id"])),
    }


@pytest.mark.parametrize("count", [olist, *slow(inside_airbnb, mercari, avito, book_crossing, jigsaw, movielens)])
def test_a_preset_loads_what_the_files_hold(project, real_data, count):
    folder = real_data / "data" / count.__name__.replace("movielens", "movietweetings")
    project.dbt("run", *STAGED, data_dir=folder, preset=count.__name__)
    expected = count(folder)
    assert {name: project.rows(TOTALS[name])[0][0] for name in expected} == expected


def test_an_old_summary_export_of_inside_airbnb_loads(project):
    project.write(
        listings="id,name,host_id,neighbourhood,room_type,price,number_of_reviews,last_review\n"
        "1,Loft,9,Mitte,Entire home/apt,80,4,2015-09-01\n2,Room,9,Mitte,Private room,30,1,2013-01-01\n",
        reviews="listing_id,date\n1,2015-09-01\n",
    )
    project.dbt("run", *STAGED, data_dir=project.data_dir, preset="inside_airbnb")
    assert project.rows("select category, price, deal_outcome from staging.stg_listings order by listing_id") == [
        ("Mitte", 80, 1),
        ("Mitte", 30, 0),
    ]

"""Publishers' downloads load unchanged, and their totals agree with a count by pandas."""

import zipfile

import pandas as pd
import pytest
from raw_rows import read_folder, write_files
from support import slow

from stallwise.inputs.proposals import propose_settings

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


def test_the_detailed_file_of_inside_airbnb_wins_and_amenities_may_hold_commas(tmp_path):
    detailed = pd.DataFrame(
        {
            "id": [1, 2, 3],
            "host_id": 9,
            "price": "$1,200.00",
            "amenities": ['["Wifi", "Shampoo, \\"mild\\", organic"]', '{TV,"Oven, gas",Iron}', "[]"],
        }
    )
    write_files(tmp_path, {"listings.csv": "id,host_id,price\n1,9,1200\n"})
    detailed.to_csv(tmp_path / "listings.csv.gz", index=False)
    rows = read_folder(tmp_path, "listings", "price::double, other_columns['amenity_count']", preset="inside_airbnb")
    assert rows == [(1200, "2"), (1200, "3"), (1200, "0")]


def test_movielens_100k_loads_from_its_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "ml-100k.zip", "w") as archive:
        archive.writestr("ml-100k/u.item", ("1|Été (1990)|01-Jan-1990||u|0|0|1|1" + "|0" * 15 + "\n").encode("latin-1"))
        archive.writestr("ml-100k/u.data", "7\t1\t4\t900000000\n")
        archive.writestr("ml-100k/README", "About")
    assert propose_settings(tmp_path) == {"preset": "movielens"}
    assert read_folder(tmp_path, "listings", "title, description", preset="movielens") == [
        ("Été (1990)", "Adventure, Animation")
    ]
    assert read_folder(tmp_path, "ratings", "user_id, listing_id, rating", preset="movielens") == [("7", "1", "4")]


def test_a_comment_of_olist_reaches_the_listing_of_its_order(tmp_path):
    files = {
        "order_items": "order_id,order_item_id,product_id,seller_id,shipping_limit_date,price\no,1,p,s,2018-01-01,5\n",
        "orders": "order_id,customer_id,order_status,order_purchase_timestamp\no,c,delivered,2018-01-01\n",
        "customers": "customer_id,customer_unique_id\nc,u\n",
        "products": "product_id,product_category_name\np,toys\n",
        "order_reviews": "review_id,order_id,review_score,review_comment_title,review_comment_message,"
        "review_answer_timestamp\nr,o,5,,Bom,2018-02-01\n",
    }
    write_files(tmp_path, {f"olist_{name}_dataset.csv": text for name, text in files.items()})
    assert read_folder(tmp_path, "comments", "listing_id, user_id, text", preset="olist") == [("p-s", "u", "Bom")]

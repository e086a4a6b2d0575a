import json

LISTINGS = """\
listing_id,shop_id,title,description,category,price,listed_at,Sold Price,Colour
a,s1,Old,own text,Home / Kitchen/,5,2024-01-01,,red
a,s1,<b>New</b>&nbsp;&hearts;&#55357;,own text,Home / Kitchen/,0,2024-02-01T23:30:00-02:00,, red
b,s2,Lamp,own text,,ask me,,7,N/A
,s2,No id,,,1,,,
c,s2
"""


def test_every_row_is_accounted_for_and_the_inputs_are_joined(project):
    project.write(
        listings=LISTINGS,
        descriptions="listing_id,description\na,<p>kept apart</p>\nunlisted,text\n",
        ratings="listing_id,user_id,rating\na,u,4\na,u,4\nunlisted,,5\na,v,7\n",
        purchases="user_id,listing_id,status\nu,b,paid\nu,b,paid\nu,a,Refunded\n",
        comments="comment_id,text,Toxic,threat,mood\n1,fine,0,,calm\n2,,1,0,\n3,rude,yes,maybe,\n",
        shops="shop_id,name\ns1,\ns1,Salt &amp; Co\n",
    )
    assert "WARN=2 ERROR=0" in project.build(
        "input_summary", "rejected_rows", "missing_values", "listing_attributes", "shop_ratings", "path:models/staging"
    )

    assert project.rows(
        "select * exclude (file, rows_left_out, left_out_reason, encoding) from marts.input_summary order by 1"
    ) == [
        ("comments", 3, 2, 1, 0, 0, 1, "threat"),
        ("descriptions", 2, 2, 0, 0, 0, 0, None),
        ("listings", 5, 2, 2, 1, 0, 1, "price"),
        ("purchases", 3, 2, 0, 1, 1, 0, None),
        ("ratings", 4, 2, 1, 1, 0, 0, None),
        ("shops", 2, 1, 0, 1, 0, 0, None),
    ]
    rejected = project.rows("select file, line, reason, raw from marts.rejected_rows order by all")
    assert [row[:3] for row in rejected] == [
        ("comments.csv", 3, "text is empty"),
        ("listings.csv", 5, "listing_id is empty"),
        ("listings.csv", 6, "the row has fewer columns than the header"),
        ("ratings.csv", 5, "rating is outside the scale of rating_min to rating_max"),
    ]
    assert rejected[2][3] == "c,s2"
    assert json.loads(rejected[3][3]) == {"listing_id": "a", "user_id": "v", "rating": "7"}

    columns = "title, description, category, price, listed_at::varchar, attributes"
    assert project.rows(f"select {columns} from intermediate.int_listings order by listing_id") == [
        ("New ♥&#55357;", "kept apart", "Home/Kitchen", None, "2024-02-02 01:30:00", {"colour": "red"}),
        ("Lamp", "own text", None, None, None, {"sold_price": "7"}),
    ]
    assert project.rows("select attribute from marts.listing_attributes where is_used") == [("colour",)]
    assert project.rows("select shop_id, rating_count from marts.shop_ratings") == [("s1", 1)]
    assert project.rows("select shop_id from staging.stg_purchases") == [("s2",), ("s2",)]
    assert project.rows("select name from staging.stg_shops") == [("Salt & Co",)]
    assert project.rows("select labels from staging.stg_comments order by comment_id") == [
        ({"threat": None, "toxic": False},),
        ({"threat": None, "toxic": True},),
    ]


def test_input_that_would_give_wrong_results_stops_the_build(project):
    project.write(
        ratings="listing_id,rating\n" + "".join(f"a,{n % 10 + 1}\n" for n in range(100)),
        listings="listing_id,price,currency\na,1,usd\nb,2,EUR\n",
    )
    run = ["run", "--select", "+category_prices", "+listing_ratings", "+rejected_rows"]
    assert "priced in EUR, USD" in project.dbt(*run, data_dir=project.data_dir, fails=True)

    project.write(listings="listing_id,price,rooms\na,1,2\n")
    output = project.dbt(*run, data_dir=project.data_dir, price_predictor="beds", fails=True)
    assert "50 of the 100 rows of ratings.csv were rejected: rating is outside the scale" in output
    assert "price_predictor is beds" in output
    assert len(project.mart("rejected_rows")) == 50


def test_tallies_count_as_votes_and_averages_do_not(project):
    project.data_dir.joinpath("ratings").mkdir(parents=True)
    parts = {
        "tallies": "listing_id,5 stars,4 stars,3 stars\na,10,,2\nb,1,many,0\n",
        "means": "listing_id,rating,count\nc,4.37,12\nd,5,1\ne,3.9,7\n",
        "named": "listing_id,Average rating\nf,4\n",
    }
    for name, text in parts.items():
        (project.data_dir / "ratings" / f"{name}.csv").write_text(text)
    project.build("listing_ratings", "input_summary")
    assert project.rows("select listing_id, rating_count, round(mean_rating, 2) from marts.listing_ratings") == [
        ("a", 12, 4.67)
    ]
    assert project.rows("select rows_loaded, rows_rejected, rows_left_out from marts.input_summary order by file") == [
        (0, 0, 3),
        (0, 0, 1),
        (1, 1, 0),
    ]


def test_a_warehouse_table_is_an_input_and_attributes_that_give_a_target_away_are_left_out(project):
    project.change("""
        create table "my items" as
        select
            n as listing_id, 10 + n * 37 % 91 as price, n % 3 = 0 as deal_outcome, n % 7 as rooms,
            (10 + n * 37 % 91) * 6.5 as per_week, n % 5 as list_price, 'https://a.test/' || n % 9 as page,
            case when n % 3 = 0 then 'post' end as carrier, date '2024-01-01' + (n % 4)::int as closed, n + 7 as row_id
        from range(200) as numbers (n)
    """)
    project.dbt("run", "--select", "+listing_attributes", listings_table="main.my items")
    assert project.rows("select attribute, is_used, is_used_for_prices from marts.listing_attributes order by 1") == [
        ("carrier", False, False),
        ("closed", False, True),
        ("list_price", True, False),
        ("page", False, False),
        ("per_week", True, False),
        ("rooms", True, True),
        ("row_id", False, False),
    ]


def test_a_column_of_unreadable_values_stops_the_build_and_ids_that_do_not_join_are_named(project):
    project.write(
        listings="listing_id,shop_id,sold_at\nAB1,007,soon\nAB2,8,later\nAB3,8,2024-01-01\n",
        ratings="listing_id,rating\nab1,4\nAB2,4\ngone,5\n",
        purchases="user_id,listing_id\nu,X1\nu,X2\n",
        comments="comment_id,text,Hate Speech\n1,café,1\n2,b,0\n",
        shops="shop_id\n7\n8\n",
    )
    output = project.build("unmatched_ids", fails=True)
    assert "2 of the 3 values of sold_at in listings.csv cannot be read, the first on line 2" in output
    assert 'listings_columns: {sold_at: "-"}' in output

    settings = {"listings_columns": {"sold_at": "-"}, "toxicity_labels": ["Hate Speech"]}
    assert "WARN 3 ids_join_across_inputs" in project.build("unmatched_ids", "input_summary", **settings)
    assert project.rows("from marts.unmatched_ids order by all") == [
        ("listings", "shop_id", "shops", 1, 1, "007", "7"),
        ("purchases", "listing_id", "listings", 2, 0, "X1", None),
        ("ratings", "listing_id", "listings", 2, 1, "ab1", "AB1"),
    ]
    assert project.rows("select labels from staging.stg_comments order by comment_id") == [
        ({"hate_speech": True},),
        ({"hate_speech": False},),
    ]
    assert project.rows("select distinct encoding from marts.input_summary") == [("utf-8",)]


def test_duplicates_fill_each_others_gaps_and_currencies_are_converted(project):
    project.write(
        listings="listing_id,title,category,price,currency,listed_at,sold_at,colour,size\n"
        "a,Lamp,Home > Lamps/Lights,,,,,red,\na,,,10,usd,,,,S\na,,,,,,,blue,M\n"
        "b,Old,Toys,£5,,2024-01-01,2024-01-05,green,\nb,,,£6,,2024-02-01,,,\nc,Mug,,7,,,,,\n",
        purchases="user_id,listing_id,amount\nu,a,20\nu,c,4 CHF\nu,c,3\n",
    )
    rates = project.folder / "rates.csv"
    rates.write_text("from_currency,to_currency,rate\nUSD,EUR,0.5\nEUR,GBP,0.8\n")
    settings = {"data_dir": project.data_dir, "currency": "eur", "seed_paths": {"currency_rates": rates}}
    run = ["run", "--select", "+stg_purchases"]
    assert "has no rate from CHF to EUR" in project.dbt(*run, fails=True, **settings)

    rates.write_text(rates.read_text() + "CHF,EUR,2\n")
    project.dbt(*run, **settings)
    columns = "title, category, price, currency, sold_at, attributes"
    assert project.rows(f"select {columns} from staging.stg_listings order by listing_id") == [
        ("Lamp", "Home/Lamps-Lights", 5, "EUR", None, {"size": "S", "colour": "blue"}),
        (None, None, 7.5, "EUR", None, {}),
        ("Mug", None, 7, "EUR", None, {}),
    ]
    assert project.rows("select amount from staging.stg_purchases order by 1") == [(3,), (8,), (10,)]

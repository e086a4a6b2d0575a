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
    assert "WARN=2 ERROR=0" in project.build()

    assert project.rows("select * exclude (file) from marts.input_summary order by 1") == [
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
    assert "priced in EUR, USD" in project.dbt("run", data_dir=project.data_dir, fails=True)

    project.write(listings="listing_id,price,rooms\na,1,2\n")
    output = project.dbt("run", data_dir=project.data_dir, price_predictor="beds", fails=True)
    assert "50 of the 100 rows of ratings.csv were rejected: rating is outside the scale" in output
    assert "price_predictor is beds" in output
    assert len(project.mart("rejected_rows")) == 50

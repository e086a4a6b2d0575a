"""Finding a listing, a shop or a user, and its panel."""

import pytest

pytestmark = pytest.mark.dbt


def number(text):
    return float(text.strip("$%").replace(",", ""))


def test_every_listing_and_shop_is_in_the_file(marketplace, report, unpacked):
    _, tables = unpacked(report(marketplace.published))
    assert sorted(tables["listings"]["listing_id"]) == list(marketplace.mart("listing_overview").listing_id)
    assert sorted(tables["shops"]["shop_id"]) == list(marketplace.mart("shop_scorecards").shop_id)
    assert len(tables["listing_details"]["sentences"]) == len(tables["listings"]["listing_id"])


def test_a_listing_s_panel_has_its_figures_its_whole_description_and_its_neighbors(marketplace, report, reader):
    [(listing_id,)] = marketplace.rows("""
        select listing_id from marts.description_sentences semi join marts.similar_listings using (listing_id)
        group by all having bool_or(is_removed) order by count(*) desc, listing_id limit 1
    """)
    of_listing = f"where listing_id = '{listing_id}'"
    [(title, shop_id, market_price, purchases)] = marketplace.rows(
        f"select title, shop_id, market_price, purchase_count from marts.listing_overview {of_listing}"
    )
    reader.open(report(marketplace.published))
    page = reader.pick("Find a listing", listing_id)
    assert reader.text("#panel h1") == title
    assert number(reader.facts()["Market price"]) == pytest.approx(market_price, abs=0.006)
    assert number(reader.facts()["Purchases"]) == purchases

    drivers = marketplace.rows(f"select amount from marts.price_drivers {of_listing} order by rank")
    badges = page.locator("#panel .card:has(h2:text-is('Price')) li .badge").all_inner_texts()
    amounts = [number(text.replace("\N{MINUS SIGN}", "-").replace("$", "")) for text in badges]
    assert amounts == pytest.approx([amount for (amount,) in drivers], abs=0.006)

    sentences = marketplace.rows(
        f"select sentence, if(is_removed, reason, '') from marts.description_sentences {of_listing} order by position"
    )
    assert reader.text(".description").split() == " ".join(part for row in sentences for part in row).split()
    assert page.locator(".description s").count() == sum(bool(reason) for _, reason in sentences)

    similar = marketplace.rows(f"select similar_listing_id from marts.similar_listings {of_listing} order by rank")
    links = page.locator("#panel .card", has_text="Similar listings").locator("li a").all()
    assert [link.get_attribute("href") for link in links] == [f"#listing?id={each}" for (each,) in similar]
    reader.follow(page.locator(".about a"))
    assert page.url.endswith(f"#shop?id={shop_id}")
    page.reload()
    reader.settled()
    own = marketplace.rows(f"select listing_id from marts.listing_overview where shop_id = '{shop_id}'")
    assert {row["listing_id"] for row in reader.download("#panel .card:has(h2:text-is('Listings'))")} == {
        each for (each,) in own
    }


def test_words_in_any_order_and_case_find_all_that_have_them(marketplace, report, reader):
    listings = marketplace.mart("listing_overview").dropna(subset="title")
    first, second = [word for word in listings.title.mode()[0].split() if word.isalpha() and len(word) > 3][:2]
    text = (listings.title + " " + listings.category.fillna("")).str.lower()
    expected = listings[text.str.contains(first.lower()) & text.str.contains(second.lower())]
    reader.open(report(marketplace.published), "search", q=f"{second.upper()}  {first}")
    found = reader.download("#panel .card:has(h2:text-is('Listings'))")
    assert sorted(row["listing_id"] for row in found) == list(expected.listing_id)
    reader.pick("Find a listing", "zzzz qqqq")
    assert "Nothing matches." in reader.text()
    assert "This file holds all" in reader.text()


def test_accents_do_not_matter_and_an_odd_id_survives_the_address(edited, report, reader):
    odd_id = "a/b?c=1&d#e %+é"
    published = edited("update listing_overview set listing_id = ?, title = 'Crème brûlée' where rowid = 0", odd_id)
    reader.open(report(published))
    reader.pick("Find a listing", "CREME brulee").reload()
    reader.settled()
    assert reader.text("#panel h1") == "Crème brûlée"
    assert reader.text(".about").startswith(odd_id)
    reader.open(report(published), "listing", id="nowhere")
    assert reader.text("#panel h1") == "This listing is not in the file"


def test_a_shop_is_found_by_name_with_its_scorecard_and_trend(demo, report, reader):
    [(name, revenue, buyers, label, earlier, recent)] = demo.rows("""
        select shop_name, revenue, buyer_count, segment_label, trends.earlier_rating, trends.recent_rating
        from marts.shop_scorecards inner join marts.shop_trends as trends using (shop_id) where trends.is_declining
        qualify count(*) over (partition by shop_name) = 1 order by revenue desc limit 1
    """)
    reader.open(report(demo.published))
    page = reader.pick("Find a listing or shop", name.lower())
    leads = page.locator("#panel .lead strong").all_inner_texts()
    assert (leads[0], leads[-1]) == (f"${revenue:,.0f}", f"{earlier:.2f} → {recent:.2f}")
    assert number(reader.facts()["Buyers"]) == buyers
    assert "Declining" in reader.text()
    assert f"in the segment “{label}”" in reader.text()


def test_every_recommendation_cites_a_row_of_its_user_s_history(demo):
    cited = "select user_id, because_listing_id, because_action from marts.recommendations where because_action notnull"
    assert demo.rows(cited)
    assert demo.rows(f"{cited} except select user_id, listing_id, action from marts.user_histories") == []


def test_a_long_history_says_that_it_is_cut_and_still_shows_what_is_cited(demo, report, reader):
    [(user_id, length)] = demo.rows("select user_id, count(*) from marts.user_histories group by 1 order by 2 desc, 1")[
        :1
    ]
    offers = demo.rows(f"""
        select listing_id, because_listing_id from marts.recommendations where user_id = '{user_id}' order by rank
    """)
    reader.open(report(demo.published, "--users"))
    page = reader.pick("Find a listing, shop or user", user_id)
    history, offered = (
        [link.get_attribute("href").partition("=")[2] for link in page.locator(f"#panel {tag} > li > a").all()]
        for tag in ("ul", "ol")
    )
    assert offered == [listing_id for listing_id, _ in offers]
    assert set() < {cause for _, cause in offers if cause} <= set(history)
    assert f"{len(history)} of {length}: the latest, and those that a recommendation cites." in reader.text()

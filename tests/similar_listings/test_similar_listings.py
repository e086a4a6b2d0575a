import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import slow

from stallwise.analyses.similar_listings.plan import SimilarityPlan
from stallwise.analyses.similar_listings.search import RerankCandidates, nearest_texts
from stallwise.analyses.similar_listings.space import make_spaces
from stallwise.analyses.similar_listings.topics.cues import subjects
from stallwise.numerics.nearest import Search


def test_planted_boilerplate_goes_and_the_description_stays(demo):
    sentences = demo.mart("description_sentences").merge(demo.input("truth/listings").fillna({"boilerplate": ""}))
    is_planted = np.array(
        [text in planted for text, planted in zip(sentences.sentence, sentences.boilerplate, strict=True)]
    )
    assert sentences.is_removed[is_planted].mean() > 0.99
    assert sentences.is_removed[~is_planted].mean() < 0.01
    assert "encoder Xenova/all-MiniLM-L6-v2 is used" in demo.runs()["similar_listings"][1]


def test_copies_signatures_and_overrides(project):
    things = ["oak table", "red scarf", "brass lamp", "wool rug", "clay mug", "silver ring"]
    rows = [
        (thing, "big", thing[-3:], f"A fine {thing}. Made with love by Bo. Free shipping on all orders.")
        for thing in things
    ]
    rows += [(key, key, None, "A fine oak bench. Ask about gift wrap.") for key in ("copy 1", "copy 2")]
    rows += [
        ("only policy", None, None, "No refunds."),
        ("chinese", None, None, "全新的椅子。全国包邮。"),
        ("kept", None, None, "A box. Shipping is by llama."),
    ]
    (project.folder / "mine.csv").write_text("phrase,action\ngift wrap,remove\nllama,keep\n")
    project.write(listings=pd.DataFrame(rows, columns=["listing_id", "shop_id", "category", "description"]))
    project.build(
        "similar_listings",
        "clean_descriptions",
        text_encoder="none",
        seed_paths={"boilerplate_overrides": project.folder / "mine.csv"},
    )
    cleaned = project.mart("clean_descriptions").set_index("listing_id").clean_description
    assert cleaned[["oak table", "copy 1", "only policy", "chinese", "kept"]].tolist() == [
        "A fine oak table.",
        "A fine oak bench.",
        "No refunds.",
        "全新的椅子。",
        "A box. Shipping is by llama.",
    ]
    lists = project.mart("similar_listings").groupby("listing_id").similar_listing_id.agg(list)
    assert lists["copy 1"] == lists["copy 2"]
    assert lists["copy 1"][0] == "oak table"
    assert len(set(lists["copy 1"]) & set(things)) == 3
    assert "copy 2" not in lists.explode().tolist()
    assert "text_encoder is none" in project.runs()["similar_listings"][1]


def test_a_list_holds_one_offer_of_a_product_and_none_of_its_own(project):
    rows = [
        (f"{book}-{offer}", f"book {book}", f"Tale number{book} edition{offer}")
        for book in range(12)
        for offer in range(4)
    ]
    rows += [("other 1", "book 1", "Plain cover"), ("other 2", "book 2", "Plain cover"), ("alone", None, "Tale cover")]
    listings = pd.DataFrame(rows, columns=["listing_id", "product_id", "title"])
    project.write(listings=listings).build("similar_listings", text_encoder="none")
    products, lists = listings.set_index("listing_id").product_id.fillna("none"), project.mart("similar_listings")
    lists = lists.assign(own=lists.listing_id.map(products), other=lists.similar_listing_id.map(products))
    assert not (lists.own == lists.other).any()
    assert not lists.duplicated(["listing_id", "other"]).any()
    assert lists.groupby("listing_id").size().drop("other 2").tolist() == [10] * 50


def test_topics_have_no_stop_words_and_a_cue_within_the_name_of_a_thing_cuts_nothing(project):
    random = np.random.default_rng(0)
    fillers, things = ["for", "your", "and", "with", "our", "und", "для", "12"], [f"thing{at}" for at in range(60)]
    sentences = [" ".join(random.choice([*fillers, *things], 4)) + "." for _ in range(300)]
    feature, policy = "Rooms offer free WiFi, TVs and safety deposit boxes.", "A deposit is due."
    descriptions = [f"{feature} {policy} Very {text}" if row < 9 else text for row, text in enumerate(sentences)]
    project.write(listings=pd.DataFrame({"listing_id": range(300), "description": descriptions}))
    project.build("description_topics")
    shown = {word for words in project.mart("description_topics").words for word in words.split(", ")}
    assert shown & set(things)
    assert not shown & set(fillers)
    assert set(project.mart("description_sentences").query("is_removed").sentence) == {policy}


def test_a_cue_is_a_whole_phrase_and_only_text():
    cues = pa.table({"phrase": ["check-in", "доставк*", "a.b (c"], "subject": ["arrival", "shipping", "odd"]})
    sentences = pa.chunked_array([["Checkin at 3", "A check inside", "Есть ДОСТАВКА", "a.b (c", "axb (c"]])
    assert subjects(sentences, cues).to_pylist() == ["arrival", None, "shipping", "odd", None]


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(2, 150), st.integers(1, 3))
def test_a_list_is_as_full_as_the_shops_allow(seed, count, most):
    random = np.random.default_rng(seed)
    shops, is_active = (
        np.where(random.random(count) < 0.8, 0, random.integers(-1, 6, count)),
        random.random(count) < 0.9,
    )
    is_active[0] = True
    texts = [f"shop{shop + 1} shop{shop + 1} w{random.integers(9)} w{random.integers(9)}" for shop in shops]
    space = make_spaces(pa.chunked_array([texts]), None, ["words"], SimilarityPlan.for_size(count), Search())["words"]
    rows = np.arange(count)
    task = RerankCandidates.of(space, is_active, rows, shops, most)
    lists = task.lists(rows, nearest_texts(space, task.targets, Search(), rows), Search().engine, 64)
    found = pa.concat_tables(lists).to_pandas()
    assert is_active[found.other].all()
    for row in range(count):
        allowed = np.bincount(shops[is_active & (np.arange(count) != row)] + 1, minlength=1)
        assert (found.row == row).sum() == min(10, allowed[0] + np.minimum(allowed[1:], most).sum())
    assert (found.assign(shop=shops[found.other]).query("shop >= 0").groupby(["row", "shop"]).size() <= most).all()
    for row, other, words in zip(found.row, found.other, found.shared_words, strict=True):
        assert set(words.split(", ")) - {""} == set(texts[row].split()) & set(texts[other].split())


@pytest.mark.parametrize("file", ["Seattle_Hotels_dirty.csv", *slow("Seattle_Hotels.csv")])
def test_hotels_are_not_alike_for_their_policies(project, real_data, file):
    folder = real_data / "data/seattle_hotels"
    project.build(
        "similar_listings",
        "clean_descriptions",
        data_dir=folder,
        listings_path=file,
        listings_columns={"listing_id": "name", "description": "desc"},
    )
    clean, given = (pd.read_csv(folder / name, encoding="cp1252") for name in ("Seattle_Hotels.csv", file))
    altered, top = (
        set(given.name[clean.desc != given.desc].str.strip()),
        project.mart("similar_listings").query("rank <= 5"),
    )
    if altered:
        assert top[top.listing_id.isin(altered)].similar_listing_id.isin(altered).mean() <= 0.2
        assert (
            top[top.listing_id.str.startswith("Hilton Garden Inn")].similar_listing_id.str.contains("Lake Union").sum()
            >= 2
        )
    else:
        assert project.mart("clean_descriptions").clean_description.str.len().sum() > 0.9 * clean.desc.str.len().sum()

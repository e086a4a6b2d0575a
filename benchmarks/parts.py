"""Figures for single parts: `python benchmarks/parts.py [NAME ...]`, where a name is a function below."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from builds import real_data, start_build, timed_build

from stallwise.analyses.ratings.posterior import rating_quantile
from stallwise.analyses.ratings.priors import empirical_prior, uniform_prior
from stallwise.demo.files import Size, write_demo
from stallwise.text.ngrams import learn_ngrams
from stallwise.text.tfidf import learn_words
from stallwise.text.tokens import tokenize


def text_layer(_: Path) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer

    for case, column in (("toxicity_jigsaw", "text"), ("similar_avito", "description")):
        texts = pd.read_parquet(real_data() / "cases" / case / "data")[column]
        started = time.monotonic()
        tokens = tokenize(pa.array(texts))
        learn_words(tokens.words)
        learn_ngrams(tokens.chunks)[1].multiplied_out()
        ours = time.monotonic() - started
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2).fit_transform(texts)
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=3).fit_transform(texts)
        print(f"{case}: {ours:.1f} s, scikit-learn {time.monotonic() - started - ours:.1f} s")


def priors(_: Path) -> None:
    """How the adjusted rating from half the votes correlates in rank with the mean of the other half."""
    from scipy.stats import spearmanr

    for case in ("books", "films", "toys"):
        ratings = pd.read_parquet(real_data() / f"cases/recommendations_{case}/data/ratings.parquet")
        tallies = pd.crosstab(ratings.listing_id, ratings.rating)
        stars, seen = tallies.columns.to_numpy(float), np.random.default_rng(0).binomial(tallies.to_numpy(), 0.5)
        hidden = tallies.to_numpy() - seen
        both = seen.any(axis=1) & hidden.any(axis=1)
        for prior in (empirical_prior, uniform_prior):
            adjusted = rating_quantile(seen[both] + prior(seen.astype(float)), stars, 0.05)
            print(
                case, prior.__name__, f"{spearmanr(adjusted, hidden[both] @ stars / hidden[both].sum(axis=1))[0]:.3f}"
            )


def ratings(folder: Path) -> None:
    random, count = np.random.default_rng(0), 1_000_000
    votes = random.multinomial(
        np.ceil(random.lognormal(1.5, 1.5, count)).astype(int), random.dirichlet([0.5, 0.4, 1, 3, 7], count)
    )
    tallies = pd.DataFrame(votes, columns=[f"stars_{star}" for star in range(1, 6)])
    tallies.reset_index(names="listing_id").to_parquet(folder / "ratings.parquet")
    build = timed_build(folder, {"data_dir": str(folder)}, ["listing_ratings"])
    print(
        f"{len(tallies.drop_duplicates()):,} different tallies: {build.seconds_after_staging:.1f} s after staging",
        build.seconds,
    )


def categories(folder: Path) -> None:
    random, count = np.random.default_rng(0), 1_500_000
    sizes = random.lognormal(0, 2, 1300)
    category, pays = random.choice(1300, count, p=sizes / sizes.sum()), random.random(count) < 0.45
    price = np.exp(
        random.normal(3, 0.5, 1300)[category]
        + random.normal(-0.3, 0.1, 1300)[category] * pays
        + random.normal(0, 0.6, count)
    )
    listings = pd.DataFrame({"category": category.astype(str), "seller_pays_shipping": pays, "price": price.round(2)})
    listings.reset_index(names="listing_id").to_parquet(folder / "listings.parquet")
    build = timed_build(folder, {"data_dir": str(folder)}, ["category_prices", "category_price_predictions"])
    print(f"{build.seconds_after_staging:.1f} s after staging, {build.gigabytes:.1f} GB", build.seconds)


def false_alarms(folder: Path) -> None:
    """On HateCheck's sentences, which carry no label here and so are not learned."""
    cases = pd.read_csv(real_data() / "data/hatecheck/test_suite_cases.csv")
    unlabelled = pd.DataFrame({"comment_id": "case " + cases.index.astype(str), "text": cases.test_case})
    labelled = pd.read_parquet(real_data() / "cases/toxicity_jigsaw/data")
    for method, comments in (("auto", pd.concat([labelled, unlabelled])), ("pretrained", unlabelled)):
        comments.to_parquet(folder / "comments.parquet", index=False)
        build = timed_build(folder / method, {"data_dir": str(folder), "toxicity_method": method}, ["comment_toxicity"])
        with duckdb.connect(build.warehouse) as warehouse:
            flags = warehouse.table("marts.comment_toxicity").df().groupby("comment_id").is_flagged.any()
        is_flagged = unlabelled.comment_id.map(flags)
        harmless = is_flagged[cases.functionality.isin(["ident_neutral_nh", "ident_pos_nh"])].mean()
        print(f"{method}: harmless {harmless:.1%}, hateful {is_flagged[cases.label_gold == 'hateful'].mean():.1%}")


def kills(folder: Path) -> None:
    """Three kills in four fall at any moment of a build, and the fourth while it publishes."""
    write_demo(folder / "data", Size(listings=400, shops=32, users=300, purchases=4000, ratings=1500, comments=600))
    settings, random = {"data_dir": str(folder / "data")}, np.random.default_rng(0)

    def contents() -> list[tuple[str, int]]:
        with duckdb.connect(folder / "published.duckdb", read_only=True) as published:
            names = [name for (name,) in published.sql("show tables from marts").fetchall() if name != "model_runs"]
            return [(name, len(published.table(f"marts.{name}").fetchall())) for name in names]

    seconds, whole = sum(timed_build(folder, settings, []).seconds.values()) / 2, contents()
    for attempt in range(20):
        shutil.rmtree(folder / ".published_draft", ignore_errors=True)
        with start_build(folder, settings, []) as build:
            while attempt % 4 == 3 and build.poll() is None and not (folder / ".published_draft").exists():
                time.sleep(0.01)
            time.sleep(random.uniform(0, 0.4) if attempt % 4 == 3 else random.uniform(3, 3 + seconds))
            build.kill()
        assert contents() == whole
    timed_build(folder, settings, [])
    print(f"20 kills left {len(whole)} whole tables each time, and the next build passed: {contents() == whole}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (text_layer, priors, ratings, categories, false_alarms, kills)}
    for name in sys.argv[1:] or parts:
        print(f"## {name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))

"""Times each analysis through `dbt build`, on generated data of several sizes and on the real cases.

The real cases and the reference methods need STALLWISE_REAL_DATA, a folder with cases/, data/ and yardstick/.
The peers, which are other people's libraries, need only `make peers`, and get a table of their own at the end.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

import generated
import peer_runs
from builds import apart, real_data
from comparison import HEADER, Rows, compare
from peer_runs import LIBRARIES, PEERS, Peer, installed_libraries

# Each size is ten times the one before. `full` has counts of its own.
SCALES = {"small": 0.01, "usual": 0.1, "large": 1.0}
# For each analysis: its data, its tables, and the counts at the large and the full size.
ANALYSES: dict[str, tuple[Any, list[str], dict[str, int], dict[str, int]]] = {
    "price": (generated.price, ["price_suggestions"], {"listings": 200_000}, {"listings": 1_500_000}),
    "deals": (generated.deals, ["deal_probabilities"], {"listings": 200_000}, {"listings": 1_500_000}),
    "toxicity": (
        generated.toxicity,
        ["comment_toxicity"],
        {"comments": 160_000},
        {"comments": 200_000, "unlabelled": 1_800_000},
    ),
    "similar_listings": (
        generated.similar_listings,
        ["similar_listings"],
        {"listings": 50_000},
        {"listings": 1_000_000},
    ),
    "recommendations": (
        generated.recommendations,
        ["recommendations"],
        {"users": 100_000, "listings": 15_000, "events": 5_000_000},
        {"users": 1_000_000, "listings": 200_000, "events": 20_000_000},
    ),
    "shops": (
        generated.shops,
        ["shop_neighbors", "shop_segments"],
        {"shops": 20_000, "users": 250_000, "purchases": 5_000_000},
        {"shops": 600_000, "users": 5_000_000, "purchases": 50_000_000},
    ),
    "ratings": (
        generated.ratings,
        ["listing_ratings"],
        {"listings": 200_000, "votes": 2_000_000},
        {"listings": 1_500_000, "votes": 20_000_000},
    ),
    "category_prices": (
        generated.price,
        ["category_prices", "price_regression_terms"],
        {"listings": 200_000},
        {"listings": 1_500_000},
    ),
}
# The strongest references on the real cases, but for pretrained ones, which know none of the made-up words.
REFERENCES = {
    "price": ["ridge_lightgbm"],
    "deals": ["ridge_lightgbm"],
    "toxicity": ["logistic", "nb_svm"],
    "similar_listings": ["word_char_tfidf"],
    "recommendations": ["ease"],
    "shops": ["bm25_svd"],
}
GLOVE = "data/glove/glove.6B.50d.top50k.txt.gz"
HAS_REAL_DATA = bool(os.environ.get("STALLWISE_REAL_DATA"))


def on_generated(size: str, analysis: str, references: list[str] | None, peers: list[Peer]) -> Rows:
    make, tables, large, full = ANALYSES[analysis]
    counts = full if size == "full" else {name: round(count * SCALES[size]) for name, count in large.items()}
    if references is None:
        references = REFERENCES.get(analysis, []) if HAS_REAL_DATA and size != "full" else []
    with tempfile.TemporaryDirectory() as case:
        apart(generated.write_case, Path(case), make, counts)
        return compare(f"{analysis}, {size}", Path(case), tables, {}, references, peers)


def on_real(analysis: str, references: list[str] | None, peers: list[Peer]) -> Iterator[Rows]:
    """Against the reference with the best stored score."""
    for case in _cases(analysis):
        stored = json.loads((case / "peers.json").read_text())
        metric = next(iter(next(iter(stored.values()))))
        best = (min if "rmse" in metric else max)(stored, key=lambda name: stored[name][metric])
        yield compare(case.name, case, ANALYSES[analysis][1], {}, [best] if references is None else references, peers)


def neural(analysis: str) -> Iterator[Rows]:
    """The pinned network against the textbook's, on the first case."""
    pinned = {
        "toxicity": {"toxicity_method": "lstm", "word_vectors_path": str(real_data() / GLOVE)},
        "recommendations": {"recommendations_method": "autoencoder"},
    }
    for case in _cases(analysis)[: analysis in pinned]:
        yield compare(f"{case.name}, neural", case, ANALYSES[analysis][1], pinned[analysis], ["textbook"], [])


def _cases(analysis: str) -> list[Path]:
    files = sorted(real_data().glob("cases/*/case.json"))
    return [file.parent for file in files if json.loads(file.read_text())["task"] == analysis]


def _compared(size: str, analysis: str, references: list[str] | None, libraries: list[str] | None) -> Iterable[Rows]:
    if libraries is None:
        libraries = [] if size == "full" else installed_libraries()
    peers = [peer for peer in PEERS.get(analysis, []) if peer.library in libraries]
    if size == "neural":
        return neural(analysis)
    return on_real(analysis, references, peers) if size == "real" else [on_generated(size, analysis, references, peers)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [*SCALES, *["real"] * HAS_REAL_DATA]
    parser.add_argument("--sizes", nargs="+", choices=[*SCALES, "full", *["real", "neural"] * HAS_REAL_DATA])
    parser.add_argument("--analyses", nargs="+", choices=ANALYSES, default=[*ANALYSES])
    parser.add_argument("--references", nargs="*", help="names in yardstick/peers.py, or none")
    parser.add_argument("--peers", nargs="*", choices=LIBRARIES, help="by default all, if installed, but at full size")
    options = parser.parse_args()
    if missing := [library for library in options.peers or [] if not find_spec(library)]:
        parser.error(f"run `make peers` to install {', '.join(missing)}")
    print(HEADER, flush=True)
    peer_rows = []
    try:
        for size, analysis in product(options.sizes or usual, options.analyses):
            for rows in _compared(size, analysis, options.references, options.peers):
                print(rows.of_references, flush=True)
                peer_rows += rows.of_peers
    finally:
        if peer_rows:
            print("", peer_runs.HEADER, *peer_rows, sep="\n")


if __name__ == "__main__":
    main()

"""Each analysis through dbt on synthetic data: `python benchmarks/sizes.py SCALE [TABLE ...]`.

SCALE multiplies the counts below. Deals include the price suggestions that they read.
"""

import sys
import tempfile
from pathlib import Path

from builds import timed_build

from stallwise.demo.files import Size, write_demo

LISTINGS = {"listings": 200_000, "shops": 10_000}
# Each table's inputs, and their size.
RUNS = {
    "deal_probabilities": (("listings", "descriptions"), LISTINGS),
    "similar_listings": (("listings", "descriptions"), {"listings": 50_000, "shops": 2500}),
    "comment_toxicity": (("comments",), {"comments": 160_000, "purchases": 200_000}),
    "recommendations": (("purchases",), {"listings": 15_000, "users": 100_000, "purchases": 5_000_000}),
    "shop_segments": (
        ("purchases", "listings"),
        {"listings": 100_000, "shops": 20_000, "users": 250_000, "purchases": 5_000_000},
    ),
}


def main(scale: float, tables: list[str]) -> None:
    for table in tables or RUNS:
        inputs, counts = RUNS[table]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_demo(
                folder / "data", Size(**{name: round(count * scale) for name, count in counts.items()}), 1, "parquet"
            )
            build = timed_build(
                folder, {f"{name}_path": str(folder / f"data/{name}.parquet") for name in inputs}, [table]
            )
        slowest = sorted(build.seconds.items(), key=lambda model: -model[1])[:6]
        described = ", ".join(f"{name} {seconds:.0f} s" for name, seconds in slowest)
        print(f"| {table} | {build.seconds_after_staging:.0f} s | {build.gigabytes:.1f} GB | {described} |", flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]), sys.argv[2:])

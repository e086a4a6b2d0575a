"""Prices more listings than a fit can hold: `python benchmarks/large_catalog.py`, for 10M of them in 8 GB.

The listings are synthetic. A fifth have their price hidden, on which the suggestions are measured.
"""

import argparse
import tempfile
from pathlib import Path

import duckdb
import generated
import numpy as np
from builds import apart, timed_build

from stallwise.numerics.arrays import slices
from stallwise.runtime.database import literal

SHOWN_MODELS, PART_LISTINGS = 10, 1_000_000


def write_listings(case: Path, count: int) -> None:
    """In parts, which bounds the memory. Each has its own shops, brands, categories and effects of words."""
    (case / "data/listings").mkdir(parents=True)
    (case / "answers").mkdir()
    for part, rows in enumerate(slices(count, PART_LISTINGS)):
        inputs, answers = generated.price(np.random.default_rng(1 + part), rows.stop - rows.start)
        for folder, table in {"data/listings": inputs["listings"], "answers": answers}.items():
            names = {"listing_id", "shop_id", "brand", "category"} & set(table.column_names)
            own = ", ".join(f"'P{part}' || {name} as {name}" for name in names)
            duckdb.from_arrow(table).select(f"* replace ({own})").write_parquet(str(case / folder / f"{part}.parquet"))


def measure(case: Path, folder: Path, settings: dict[str, object]) -> None:
    build = timed_build(folder, {"data_dir": str(case / "data")} | settings, ["price_suggestions"])
    print(f"{build.wall_seconds:.0f} s, and {build.gigabytes:.2f} GB at the peak of the process that runs dbt")
    slowest = sorted(build.seconds.items(), key=lambda model: -model[1])[:SHOWN_MODELS]
    print(", ".join(f"{name} {seconds:.0f} s" for name, seconds in slowest))
    with duckdb.connect(build.warehouse, read_only=True) as warehouse:
        [(priced, error, coverage)] = warehouse.sql(f"""
            select
                count(suggested_price),
                sqrt(avg(ln(suggested_price / answers.price) ** 2)),
                avg((answers.price between price_low and price_high)::integer)
            from marts.price_suggestions
            left join read_parquet({literal(str(case / "answers/*.parquet"))}) as answers using (listing_id)
        """).fetchall()
        [(reason,)] = warehouse.sql("select reason from stallwise_state.runs order by run_id desc limit 1").fetchall()
    print(f"{priced:,} listings priced. On the hidden prices: RMSE of ln(price) {error:.4f}, coverage {coverage:.1%}")
    print(f"The fit says: {reason}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=10_000_000)
    parser.add_argument("--memory-gb", type=float, default=6.4, help="by default, what is used on a machine of 8 GB")
    parser.add_argument("--spark-address", help="scores on this Spark, whose own processes are not measured")
    parser.add_argument("--spark-folder", help="one that Spark's workers share")
    parser.add_argument(
        "--folder", type=Path, help="keeps the warehouse and the listings there, and reuses the listings"
    )
    options = parser.parse_args()
    chosen: dict[str, object] = {"memory_gb": options.memory_gb}
    if options.spark_address:
        chosen |= {"engine": "spark", "spark_address": options.spark_address, "spark_folder": options.spark_folder}
    with tempfile.TemporaryDirectory() as scratch:
        place = (options.folder or Path(scratch)).resolve()
        listings = place / f"listings_{options.listings}"
        if not listings.exists():
            apart(write_listings, listings, options.listings)
        measure(listings, Path(tempfile.mkdtemp(prefix="build_", dir=place)), chosen)

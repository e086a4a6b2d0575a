"""What ten times the attribute columns, or the categories, cost a whole build: `python benchmarks/wide.py`.

The listings are synthetic, and as many on both sides of each ratio.
"""

import argparse
import resource
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from builds import timed_build

Random = np.random.Generator
WORDS = np.array([a + b + c for a in "bdfgklmnprst" for b in ("al", "en", "ir", "ost", "um") for c in "aeo"])
SHOWN_MODELS = 6


def _listings(random: Random, count: int, category_count: int) -> pd.DataFrame:
    """Every category has a listing, and the sizes have a long tail."""
    drawn = category_count * random.random(count - category_count) ** 3
    category = random.permutation(np.append(np.arange(category_count), drawn.astype(int)))
    pays_shipping = random.random(count) < 0.45
    levels, slopes = random.normal(3, 0.5, category_count), random.normal(-0.2, 0.1, category_count)
    log_prices = levels[category] + slopes[category] * pays_shipping + random.normal(0, 0.4, count)
    return pd.DataFrame(
        {
            "listing_id": [f"L{number}" for number in range(count)],
            "shop_id": [f"S{number}" for number in random.integers(count // 20, size=count)],
            "category": [f"D{number % 12}/C{number}" for number in category],
            "seller_pays_shipping": pays_shipping,
            "price": np.exp(log_prices).round(2),
            "deal_outcome": (random.random(count) < 0.2 + 0.3 * pays_shipping).astype(int),
        }
    )


def with_columns(random: Random, column_count: int, count: int = 5000) -> pd.DataFrame:
    """In turn numbers, labels, text with a number, and lists. A tenth of the cells are empty."""
    listings, attributes = _listings(random, count, 40), {}
    for at in range(column_count):
        sizes = random.lognormal(3, 0.6, count)
        values = (
            sizes.round(2),
            WORDS[(sizes / 4).astype(int) % 12],
            [f"{size:.0f} cm" for size in sizes],
            [", ".join(row[: 2 + place % 3]) for place, row in enumerate(random.choice(WORDS[:40], (count, 4)))],
        )[at % 4]
        attributes[f"attribute_{at}"] = pd.Series(values).mask(random.random(count) < 0.1)
        if at < 3:
            listings["price"] = (listings["price"] * (sizes / 20) ** 0.3).round(2)
    return pd.concat([listings, pd.DataFrame(attributes)], axis=1)


def with_categories(random: Random, category_count: int, count: int = 60_000) -> pd.DataFrame:
    return _listings(random, count, category_count)


CASES: dict[str, tuple[Callable[[Random, int], pd.DataFrame], int]] = {
    "columns": (with_columns, 50),
    "categories": (with_categories, 2000),
}


def measure(case: str, size: int, scratch: Path) -> tuple[float, float]:
    """The seconds of the whole command, on the clock and on the cores."""
    folder = scratch / f"{case}_{size}"
    (folder / "data").mkdir(parents=True)
    CASES[case][0](np.random.default_rng(1), size).to_csv(folder / "data/listings.csv", index=False)
    before = _cpu_seconds()
    build = timed_build(folder, {"data_dir": str(folder / "data")}, [])
    cpu_seconds = _cpu_seconds() - before
    slowest = sorted(build.seconds.items(), key=lambda model: -model[1])[:SHOWN_MODELS]
    print(f"{size:,} {case}: {build.wall_seconds:.0f} s, {cpu_seconds:.0f} s of CPU, {build.gigabytes:.1f} GB")
    print("  " + ", ".join(f"{name} {seconds:.1f} s" for name, seconds in slowest), flush=True)
    return build.wall_seconds, cpu_seconds


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=[*CASES])
    parser.add_argument("--folder", type=Path, help="keeps the files and the warehouses there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for name in options.cases:
            place, fewer = (options.folder or Path(temporary)).resolve(), CASES[name][1]
            few, many = (np.array(measure(name, size, place)) for size in (fewer, 10 * fewer))
            print("Ten times the {}: {:.1f} times the time, {:.1f} times the CPU".format(name, *(many / few)))

"""The category models against a row-by-row Stan model: agreement on the Mercari sample, and effective draws a
second.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from builds import real_data

from stallwise.analyses.prices.categories.hierarchy import Hierarchy
from stallwise.analyses.prices.categories.sampling import sample
from stallwise.analyses.prices.categories.statistics import by_category
from stallwise.runs.table_rows import TableRows
from stallwise.runtime.stan import stan_program


def compare(name: str, listings: Any) -> None:
    ones = listings.rename(columns={"x": "mean_x", "y": "mean_y"}).assign(
        listing_count=1, sum_xx=0.0, sum_xy=0.0, sum_yy=0.0
    )
    model = Hierarchy(name, by_category(TableRows(pa.table(ones))))
    started = time.monotonic()
    ours = sample(model)
    our_seconds = time.monotonic() - started
    data = {switch: int(value) for switch, value in vars(model.shape).items()} | {
        "listings": len(listings),
        "categories": listings.category.nunique(),
        "category": np.unique(listings.category, return_inverse=True)[1] + 1,
        "x": listings.x.to_numpy() * model.per_x + model.zero_x,
        "y": (listings.y.to_numpy() - model.mean_y) / model.sd_y,
        "mean_x": model.mean_x[:-1],
        "origin": model.origin,
    }
    with stan_program(Path(__file__).with_name("row_by_row.stan")) as program:
        started = time.monotonic()
        plain = program.sample(data, chains=4, iter_warmup=400, iter_sampling=500, seed=0, show_progress=False)
        plain_seconds = time.monotonic() - started
        summary = plain.summary()
    # The parameters that the two programs have on the same footing, and how the plain one's are scaled back.
    scales = {"sigma": ("noise", 1.0), "slope": ("line[2]", model.per_x), "context": ("line[3]", model.per_x)}
    scales |= (
        {"sigma_slope": ("between[2]", model.per_x)}
        if model.shape.slopes_vary
        else {"sigma_intercept": ("between[1]", 1.0)}
    )
    errors, sizes = [], []
    for row in (row for row in ours.diagnostics.to_pylist() if row["parameter"] in scales):
        draws, (twin, scale) = ours.draws[row["parameter"]].to_numpy(), scales[row["parameter"]]
        mean, error = summary.loc[twin, ["Mean", "MCSE"]] * scale * model.sd_y
        errors.append(abs(draws.mean() - mean) / np.hypot(error, draws.std() / np.sqrt(row["ess_bulk"])))
        sizes.append([row["ess_bulk"] / our_seconds, summary.loc[twin, "ESS_bulk"] / plain_seconds])
    our_rate, plain_rate = np.min(sizes, axis=0)
    print(
        f"{name}, {len(listings):,} listings: means differ by at most {max(errors):.1f} Monte Carlo errors; "
        f"{our_rate:.0f} against {plain_rate:.1f} effective draws a second ({our_rate / plain_rate:.0f}x)",
        flush=True,
    )


def main() -> None:
    items = pd.read_csv(real_data() / "data/mercari/train.tsv", sep="\t").query("price > 0")
    real = pd.DataFrame(
        {"category": items.category_name.fillna("none"), "x": 1.0 * items.shipping, "y": np.log(items.price)}
    )
    for name in ("pooled", "partial_pooling", "varying_intercept", "varying_slope", "varying_both", "contextual"):
        compare(name, real)
    tripled = pd.concat([real] * 3, ignore_index=True)
    compare("varying_intercept", tripled.assign(y=tripled.y + np.random.default_rng(0).normal(0, 0.2, len(tripled))))


if __name__ == "__main__":
    main()

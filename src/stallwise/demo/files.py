"""Writing the demo marketplace as input files, with its planted truth in a folder beside them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow.csv
import pyarrow.parquet

from stallwise.demo.activity import make_activity
from stallwise.demo.catalog import make_catalog
from stallwise.runtime.cache import cached_folder

WRITERS = {"csv": pyarrow.csv.write_csv, "parquet": pyarrow.parquet.write_table}


@dataclass(frozen=True)
class Size:
    listings: int = 4000
    shops: int = 200
    users: int = 2500
    purchases: int = 40_000
    ratings: int = 15_000
    comments: int = 3000


def write_demo(folder: Path, size: Size, seed: int = 0, file_format: str = "csv") -> None:
    random = np.random.default_rng(seed)
    catalog = make_catalog(random, size.shops, size.listings)
    activity = make_activity(random, catalog, size.users, size.purchases, size.ratings, size.comments)
    (folder / "truth").mkdir(parents=True, exist_ok=True)
    for name, table in (catalog.tables | activity).items():
        WRITERS[file_format](table, folder / f"{name}.{file_format}")


def cached_demo() -> Path:
    sources = sorted(path for path in Path(__file__).parent.iterdir() if path.is_file())
    key = np.__version__ + "".join(path.read_text(encoding="utf-8") for path in sources)
    return cached_folder("demo", key, lambda folder: write_demo(folder, Size()))

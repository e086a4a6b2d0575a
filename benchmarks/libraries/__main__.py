"""One peer as a command, from a case's files to a folder of results: FUNCTION SETTINGS DATA RESULTS."""

import json
import sys
import time
from importlib import import_module
from pathlib import Path

import pandas as pd


def main(function: str, settings: str, data: str, results: str) -> None:
    """As for Stallwise, the seconds after staging include importing the library and writing the tables."""
    rows = pd.concat([pd.read_parquet(file) for file in sorted(Path(data).iterdir())], ignore_index=True)
    staged = time.monotonic()
    module, name = function.split(".")
    for mart, table in getattr(import_module(f"libraries.{module}"), name)(rows, **json.loads(settings)).items():
        table.to_parquet(Path(results, f"{mart}.parquet"))
    Path(results, "seconds_after_staging").write_text(str(time.monotonic() - staged))


if __name__ == "__main__":
    main(*sys.argv[1:])

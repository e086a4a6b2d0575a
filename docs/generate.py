"""Writes the two reference pages from the dbt YAML, which is where settings and tables are described."""

import json
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).parent.parent

SETTINGS_INTRODUCTION = """\
# Settings

Settings are dbt vars. Pass them as `--vars '{data_dir: exports, rating_max: 10}'`, or keep them under `vars:` in
`dbt_project.yml`. An unknown or ill-typed one stops the run before any model. `dbt test` needs none.

| Environment variable | Meaning |
|---|---|
| `STALLWISE_WAREHOUSE` | The DuckDB file. Default: `warehouse.duckdb`. |
| `STALLWISE_CACHE` | The folder for CmdStan (1 GB), the compiled Stan program and the demo's files, with no space \
in its path. Default: `stallwise` in the user's cache. It is safe to delete. |
| `HF_HOME` | Where pretrained models are kept. Default: `~/.cache/huggingface`. |
| `CMDSTAN` | An installed CmdStan, to use in place of a download. |

The table below is made from `models/settings.yml` by `make docs`.

| Setting | Values | Default | Meaning |
|---|---|---|---|
"""
TABLES_INTRODUCTION = """\
# Result tables

These are in the schema `marts`, each with an enforced contract. An analysis that is skipped leaves its tables empty,
with the same types. This page is made from `models/marts/` by `make docs`.
"""
TYPES = {"varchar": "text", "double": "number", "varchar[]": "list", "map(varchar, varchar)": "mapping"}


def read(path: Path) -> Any:
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def settings_page() -> str:
    page = SETTINGS_INTRODUCTION
    for setting in read(ROOT / "models/settings.yml")["sources"][0]["tables"][0]["columns"]:
        meta = setting.get("config", {}).get("meta", {})
        values = ", ".join(f"`{choice}`" for choice in meta.get("choices", []))
        values = values or TYPES.get(setting["data_type"], setting["data_type"])
        values += "".join(f" {word} {meta[limit]}" for word, limit in (("from", "min"), ("to", "max")) if limit in meta)
        default = "`" + json.dumps(meta["default"]).replace('"', "") + "`" if "default" in meta else ""
        page += f"| `{setting['name']}` | {values} | {default} | {setting['description']} |\n"
    return page


def tables_page() -> str:
    page = TABLES_INTRODUCTION
    for path in sorted(ROOT.glob("models/marts/*/*.yml")):
        for table in read(path)["models"]:
            page += f"\n## {table['name']}\n\n{table['description']}\n\n| Column | Type | Meaning |\n|---|---|---|\n"
            for column in table["columns"]:
                page += f"| `{column['name']}` | {column['data_type']} | {column['description']} |\n"
    return page


def pages() -> dict[Path, str]:
    return {ROOT / "docs/settings.md": settings_page(), ROOT / "docs/tables.md": tables_page()}


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_text(page, encoding="utf-8")

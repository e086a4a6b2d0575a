"""Writes the reference pages from the dbt YAML, which is where settings and tables are described."""

import json
from pathlib import Path

import yaml

from stallwise.warehouse.declarations import Setting, declared_settings

ROOT = Path(__file__).parent.parent

SETTINGS_INTRODUCTION = """\
# Settings

Settings are dbt vars. Pass them as `--vars '{data_dir: exports, rating_max: 10}'`, or keep them under `vars:` in
`dbt_project.yml`. An unknown or ill-typed one fails the first model, `build_settings`, and with it the run. A run that
does not select that model must have the vars of the last one that did. `dbt test` needs none.

This page has the general settings, and is made from `models/settings.yml` by `make docs`. Those of one analysis are on
its page in the [reference](reference/).

| Environment variable | Meaning |
|---|---|
| `STALLWISE_WAREHOUSE` | The DuckDB file. Default: `warehouse.duckdb`. |
| `STALLWISE_CACHE` | The folder for CmdStan (1 GB), the compiled Stan program, the demo's files and the project as \
`stallwise check` last parsed it, with no space in its path. Default: `stallwise` in the user's cache. \
It is safe to delete, and what is damaged is made again. |
| `STALLWISE_SOURCE` | The [database](databases.md) that `<input>_query` reads. |
| `STALLWISE_DESTINATION` | The database for `publish: postgres`, or an `s3://` folder for `publish: parquet`. |
| `HF_HOME` | Where pretrained models are kept. Default: `~/.cache/huggingface`. |
| `CMDSTAN` | An installed CmdStan, to use in place of a download. |

"""
REFERENCE_INTRODUCTION = """\
# Reference: {title}

The tables are in the schema `marts`, each with an enforced contract. An analysis that is skipped leaves its tables
empty, with the same types. This page is made from the dbt YAML by `make docs`.
"""
TYPES = {
    "boolean": "`true`, `false`",
    "varchar": "text",
    "double": "number",
    "varchar[]": "list",
    "map(varchar, varchar)": "mapping",
}


def settings_table(analysis: str | None) -> str:
    rows = [setting_row(setting) for setting in declared_settings().values() if setting.analysis == analysis]
    return "| Setting | Values | Default | Meaning |\n|---|---|---|---|\n" + "".join(rows) if rows else ""


def setting_row(setting: Setting) -> str:
    choices = ", ".join(map(as_code, setting.choices or []))
    values = choices or TYPES.get(setting.data_type, setting.data_type) + setting.range_text
    default = "" if setting.default is None else as_code(setting.default)
    return f"| `{setting.name}` | {values} | {default} | {setting.description} |\n"


def as_code(value: object) -> str:
    return "`" + json.dumps(value).replace('"', "") + "`"


def reference_page(folder: Path) -> str:
    page = REFERENCE_INTRODUCTION.format(title=folder.name.replace("_", " "))
    if settings := settings_table(folder.name):
        page += f"\n## Settings\n\n{settings}"
    for path in sorted(folder.glob("*.yml")):
        for table in yaml.safe_load(path.read_bytes())["models"]:
            page += f"\n## {table['name']}\n\n{table['description']}\n\n| Column | Type | Meaning |\n|---|---|---|\n"
            for column in table["columns"]:
                page += f"| `{column['name']}` | {column['data_type']} | {column['description']} |\n"
    return page


def pages() -> dict[Path, str]:
    references = {
        ROOT / f"docs/reference/{folder.name}.md": reference_page(folder) for folder in ROOT.glob("models/marts/*/")
    }
    return references | {ROOT / "docs/settings.md": SETTINGS_INTRODUCTION + settings_table(None)}


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_text(page, encoding="utf-8")

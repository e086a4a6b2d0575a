"""`stallwise init`: a small dbt project that has Stallwise as its one package."""

import json
import shutil
import textwrap
from pathlib import Path

import yaml

from stallwise.runtime.project import Settings, project_folder
from stallwise.warehouse.dbt_process import run_dbt
from stallwise.warehouse.declarations import declared_settings

PROJECT = """\
name: marketplace
profile: stallwise

flags:
  # `--select +TABLE` must not pick up tests that also need tables it does not build.
  indirect_selection: buildable
  send_anonymous_usage_stats: false

# Without data_dir, the synthetic demo is built. To set something, remove the # before its name.
vars:
  standalone: true
"""


def write_project(folder: Path, settings: Settings) -> None:
    package = project_folder()
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(package / "profiles.yml", folder)
    (folder / "dbt_project.yml").write_text(
        PROJECT + as_vars(settings) + _commented_settings(settings), encoding="utf-8"
    )
    packages = (
        "# The installed Stallwise. After moving to another Python environment, correct this and run `dbt deps`.\n"
    )
    (folder / "packages.yml").write_text(
        f"{packages}packages:\n  - local: {json.dumps(str(package))}\n", encoding="utf-8"
    )
    ignored = ["target/", "logs/", "dbt_packages/", "*.duckdb*", "published*", ".user.yml", ""]
    (folder / ".gitignore").write_text("\n".join(ignored), encoding="utf-8")
    places = ["--project-dir", str(folder.resolve()), "--profiles-dir", str(folder.resolve())]
    for error in run_dbt(["deps", *places, "--quiet", "--log-level-file", "none"]):
        raise OSError(f"dbt deps failed: {error}")


def as_vars(settings: Settings) -> str:
    text = yaml.safe_dump(dict(settings), sort_keys=False, width=2**30) if settings else ""
    return textwrap.indent(text, "  ")


def _commented_settings(given: Settings) -> str:
    text = ""
    for setting in declared_settings().values():
        choices = f" One of: {', '.join(map(str, setting.choices))}." if setting.choices else ""
        if setting.name not in ("standalone", *given):
            about = textwrap.fill(setting.description + choices, 120, initial_indent="  # ", subsequent_indent="  # ")
            text += f"\n{about}\n  # {setting.name}: {json.dumps(setting.default)}\n"
    return text

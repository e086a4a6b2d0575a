"""`stallwise init`: a small dbt project that has Stallwise as its one package."""

import json
import shutil
import textwrap
from importlib import resources
from pathlib import Path

import yaml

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


def package_folder() -> Path:
    """The dbt project: a checkout's own, or the copy that the wheel installs beside the library."""
    library = Path(str(resources.files("stallwise")))
    checkout = library.parent.parent
    return checkout if library.parent.name == "src" else library.with_name("stallwise_project")


def write_project(folder: Path) -> None:
    from dbt.cli.main import dbtRunner

    package = package_folder()
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(package / "profiles.yml", folder)
    (folder / "dbt_project.yml").write_text(PROJECT + _commented_settings(package), encoding="utf-8")
    packages = (
        "# The installed Stallwise. After moving to another Python environment, correct this and run `dbt deps`.\n"
    )
    (folder / "packages.yml").write_text(
        f"{packages}packages:\n  - local: {json.dumps(str(package))}\n", encoding="utf-8"
    )
    ignored = ["target/", "logs/", "dbt_packages/", "*.duckdb*", "published*", ".user.yml", ""]
    (folder / ".gitignore").write_text("\n".join(ignored), encoding="utf-8")
    places = ["--project-dir", str(folder.resolve()), "--profiles-dir", str(folder.resolve())]
    outcome = dbtRunner().invoke(["deps", *places, "--quiet", "--log-level-file", "none"])
    if outcome.exception:
        raise OSError(f"dbt deps failed: {outcome.exception}")


def _commented_settings(package: Path) -> str:
    text = ""
    for setting in yaml.safe_load((package / "models/settings.yml").read_bytes())["sources"][0]["tables"][0]["columns"]:
        meta = setting.get("config", {}).get("meta", {})
        choices = f" One of: {', '.join(map(str, meta['choices']))}." if "choices" in meta else ""
        if setting["name"] != "standalone":
            about = textwrap.fill(
                setting["description"] + choices, 120, initial_indent="  # ", subsequent_indent="  # "
            )
            text += f"\n{about}\n  # {setting['name']}: {json.dumps(meta.get('default'))}\n"
    return text

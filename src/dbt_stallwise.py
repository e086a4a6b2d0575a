"""dbt imports every installed module whose name starts with dbt_, before it parses a project.

`state:modified` sees neither a var nor an edit of the library. This puts a hash of both into dbt's environment, from
where build_settings and the fit nodes take it into their configuration.
"""

import os
from pathlib import Path

import yaml
from dbt.flags import get_flags
from dbt.plugins.manager import dbtPlugin
from dbt.selected_resources import set_selected_resources
from dbt_common.context import get_invocation_context

from stallwise.runtime.code_version import code_fingerprint, digest


class Recipe(dbtPlugin):
    def initialize(self) -> None:
        flags = get_flags()  # type: ignore[no-untyped-call]
        file = Path(getattr(flags, "PROJECT_DIR", None) or ".", "dbt_project.yml")
        kept = yaml.safe_load(file.read_text(encoding="utf-8")).get("vars") if file.is_file() else None
        recipe = digest(code_fingerprint(), str(kept), str(getattr(flags, "VARS", None)))
        # Jinja reads the first, and partial parsing looks for a change in the second.
        get_invocation_context().env["STALLWISE_RECIPE"] = recipe  # type: ignore[index]
        os.environ["STALLWISE_RECIPE"] = recipe
        # `dbt retry` selects nothing, and would pass for the last command that this process ran.
        set_selected_resources(set())


plugins = [Recipe]

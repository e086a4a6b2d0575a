"""The dbt project that belongs to this library."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

# By name, as models/settings.yml declares them.
Settings = Mapping[str, Any]

LIBRARY_FOLDER = Path(__file__).parent.parent


def project_folder() -> Path:
    """A checkout's own project, or the copy that the wheel installs beside the library."""
    if LIBRARY_FOLDER.parent.name == "src":
        return LIBRARY_FOLDER.parent.parent
    return LIBRARY_FOLDER.with_name("stallwise_project")

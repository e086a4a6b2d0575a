"""What the macro describe_invocation says of a dbt command."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

SETTINGS_NODE, FILES_NODE = "model.stallwise.build_settings", "model.stallwise.input_files"


@dataclass(frozen=True)
class Node:
    """One of Stallwise's models or tests."""

    unique_id: str
    name: str
    resource_type: str
    # The first two folders of its path, such as marts and prices.
    folders: list[str]
    parents: list[str]
    # For a generic test, the model on which it is declared.
    attached_node: str | None = None
    relation: str | None = None
    materialized: str | None = None
    description: str = ""
    column_descriptions: dict[str, str] | None = None
    # The statement that creates the SQL macro which goes with a mart, in the schema marts.
    stored_macro: str | None = None
    # For the test unique_key, its columns.
    key: list[str] | None = None

    @property
    def is_mart(self) -> bool:
        return self.resource_type == "model" and self.folders[0] == "marts"

    @property
    def is_fit(self) -> bool:
        return self.resource_type == "model" and self.name.startswith("fit_")


@dataclass(frozen=True)
class Result:
    unique_id: str
    status: str
    message: str | None

    @property
    def has_passed(self) -> bool:
        return self.status in ("success", "pass", "warn")


@dataclass(frozen=True)
class Invocation:
    command: str
    # Whether Stallwise is the root project, or is set to behave so.
    is_standalone: bool
    # The folder of Stallwise's dbt project, which may be in dbt_packages.
    project: str
    # The table of build_settings.
    settings_relation: str
    # The values of the settings that the user gave, in YAML.
    given_vars: str
    # The names in --vars, known or not, and the folder of the dbt_project.yml that holds any others.
    command_line_vars: list[str]
    root_project: str
    # Stallwise's selected nodes. `dbt retry` names none.
    selected: list[str]
    # Both are empty until the command has ended.
    nodes: list[Node]
    results: list[Result]
    # For the hook of a staged input, the input's name and table.
    staged: list[str] | None = None
    # The schema of the marts, which tells two targets in one warehouse apart.
    marts_schema: str = "marts"

    @classmethod
    def parse(cls, text: str) -> "Invocation":
        fields: dict[str, Any] = json.loads(text)
        fields["nodes"] = [Node(**node) for node in fields["nodes"]]
        fields["results"] = [Result(**result) for result in fields["results"]]
        return cls(**fields)

    @cached_property
    def nodes_by_id(self) -> dict[str, Node]:
        return {node.unique_id: node for node in self.nodes}

    @cached_property
    def marts(self) -> dict[str, Node]:
        return {node.name: node for node in self.nodes if node.is_mart}

"""The form in which a build publishes what the market reads. The warehouse writes it.

Each file of MODELS_FOLDER is named for its content and never changes. A manifest lists those of one build. It is inside
the published DuckDB file, so that one rename replaces the marts and the models together.
"""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, TypedDict

from stallwise.runtime.serialization import Part

FILE, MODELS_FOLDER, MANIFEST_MACRO = "published.duckdb", "published_models", "stallwise_manifest"
# What FILE holds, and its manifest. It can be read while a program has a lock on that file.
CONTENTS = "published.json"
# Raise it when a published table or query changes so that another release cannot use it.
FORMAT = 1

PRICES, DEALS, TOXICITY = "scored_price_suggestions", "scored_deals", "scored_comments"
DRAFT_RULES, COMPARABLES, COMMENT_RULES = "int_draft_rules", "int_comparables", "int_comment_rules"
RECOMMENDER, RECOMMENDABLE = "scored_recommendations", "int_recommendable_listings"
# By mart, the dbt models that are published with it, each of which must be above it in the graph. A score node stands
# for the stored model that scored it, and any other for its own rows.
PUBLISHED_WITH = {
    "price_suggestions": (PRICES, DRAFT_RULES, COMPARABLES),
    "deal_probabilities": (DEALS, PRICES, DRAFT_RULES, COMPARABLES),
    "comment_toxicity": (TOXICITY, COMMENT_RULES),
    "recommendations": (RECOMMENDER, RECOMMENDABLE),
}


class Entry(TypedDict, total=False):
    """A table has a file. A model has a file, a run and a version, or else the reason why there is none."""

    file: str
    run_id: int
    version: int
    reason: str


class Manifest(TypedDict):
    format: int
    # By the name of the dbt model.
    entries: dict[str, Entry]


def is_model(name: str) -> bool:
    return name.startswith("scored_")


def write_parts(file: Path, parts: Mapping[str, Part]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in parts.items():
            archive.writestr(f"{name}.{part.format}", part.content)


def read_parts(file: IO[bytes]) -> dict[str, Part]:
    with zipfile.ZipFile(file) as archive:
        names = {member: member.rpartition(".") for member in archive.namelist()}
        return {name: Part(part_format, archive.read(member)) for member, (name, _, part_format) in names.items()}

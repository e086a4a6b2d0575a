"""Writing the models and tables that stallwise.open reads. One that is there already is not written again."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from stallwise.market.files import FORMAT, MODELS_FOLDER, PUBLISHED_WITH, Entry, Manifest, is_model, write_parts
from stallwise.runtime.code_version import digest
from stallwise.runtime.database import Session, data_fingerprint, literal
from stallwise.warehouse.invocation import Invocation, Node
from stallwise.warehouse.model_store import stored_parts
from stallwise.warehouse.nodes import scoring_run


def write_market_files(
    session: Session, invocation: Invocation, marts: Collection[str], draft: Path, folder: Path
) -> Manifest:
    """Puts into `draft` the files that go with these marts and that `folder` lacks."""
    names = {name for mart in marts for name in PUBLISHED_WITH.get(mart, ())}
    (draft / MODELS_FOLDER).mkdir()
    entries = {}
    for node in (node for node in invocation.nodes if node.resource_type == "model" and node.name in names):
        rows = session.sql(f"from {node.relation}")
        if not is_model(node.name):
            entry = Entry(file=f"{node.name}-{data_fingerprint([rows])}.parquet")
        else:
            entry = _model_entry(session, invocation, node, scoring_run(rows))
        entries[node.name] = entry
        if "file" in entry and not (folder / MODELS_FOLDER / entry["file"]).exists():
            file = draft / MODELS_FOLDER / entry["file"]
            if "run_id" in entry:
                write_parts(file, stored_parts(session, entry["run_id"]))
            else:
                session.execute(f"copy (from {node.relation}) to {literal(str(file))} (compression zstd)")
    return Manifest(format=FORMAT, entries=dict(sorted(entries.items())))


def remove_unused(folder: Path, manifest: Manifest) -> None:
    """A reader holds its files open. Where that forbids deleting them, as on Windows, a later build does it."""
    used = {entry.get("file") for entry in manifest["entries"].values()}
    for file in (folder / MODELS_FOLDER).glob("*-*.*"):
        if file.name not in used:
            with suppress(OSError):
                file.unlink()


def _model_entry(session: Session, invocation: Invocation, scores: Node, run_id: int | None) -> Entry:
    """Scores without rows name no run, and then it is the fit's: a shop of guests has a recommender, and no lists."""
    if run_id is None:
        parents = (invocation.nodes_by_id[parent] for parent in scores.parents if parent in invocation.nodes_by_id)
        fit = next(parent for parent in parents if parent.is_fit)
        query = (
            f"select max(model_run_id), max(reason) from stallwise_state.runs semi join {fit.relation} using (run_id)"
        )
        [(run_id, reason)] = session.sql(query).fetchall()
        if run_id is None:
            return Entry(reason=reason or "it was not fitted")
    query = "select run_at, model_version from stallwise_state.runs where run_id = ?"
    [(run_at, version)] = session.execute(query, [run_id]).fetchall()
    return Entry(file=f"{scores.name}-{digest(run_id, run_at)}.zip", run_id=run_id, version=version)

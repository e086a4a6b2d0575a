"""The end of a command: stamp the marts with their data set, keep the ledger, publish and sum up."""

from stallwise.runtime.database import Session, has_relation
from stallwise.runtime.progress import log
from stallwise.runtime.project import Settings
from stallwise.warehouse.change_gate import mark_good
from stallwise.warehouse.dbt_process import is_dry_run
from stallwise.warehouse.invocation import Invocation, Node
from stallwise.warehouse.last_words import last_words
from stallwise.warehouse.ledger import forget_results, record_results
from stallwise.warehouse.loads import marts_of_other_datasets, stamp_marts
from stallwise.warehouse.publish import publish
from stallwise.warehouse.summary import summary_lines

STATE_VIEWS = {"model_runs": "current_runs", "model_metrics": "current_metrics", "input_changes": "current_changes"}


def end_build(session: Session, invocation: Invocation, settings: Settings) -> None:
    nodes = invocation.nodes_by_id
    ran = [(nodes[result.unique_id], result) for result in invocation.results if result.unique_id in nodes]
    tables = [(node, result) for node, result in ran if node.is_mart and node.materialized != "view"]
    built = [node for node, result in tables if result.has_passed]
    stamp_marts(session, [node.name for node in built])
    # Until an analysis has run on the new data nothing is mixed, so bad input alone costs no result.
    if any(node.folders[1] != "inputs" for node in built):
        _empty_stale_marts(session, {node.name: node for node, result in tables if not result.has_passed})
    if any(node.resource_type == "model" for node, _ in ran):
        _create_state_views(session, invocation)
        if all(result.has_passed for result in invocation.results) and not is_dry_run():
            mark_good(session)
    for node, result in ran:
        if "Out of Memory" in (result.message or ""):
            log.info("DuckDB ran out of memory in %s. Raise memory_gb.", node.name)
    summary = last_words().summary
    if is_dry_run():
        forget_results(session, [node.unique_id for node, _ in ran])
        summary.append("--empty and --sample only try the SQL, so nothing was fitted or published")
        return
    record_results(session, invocation.results)
    summary += summary_lines(session, invocation)
    summary += filter(None, publish(session, invocation, settings))


def _empty_stale_marts(session: Session, unbuilt: dict[str, Node]) -> None:
    """dbt leaves the old table in place when a model fails or is skipped, which would pass for a new result."""
    unselected = []
    for mart, dataset in marts_of_other_datasets(session).items():
        if mart in unbuilt and has_relation(session, str(unbuilt[mart].relation)):
            session.execute(f"delete from {unbuilt[mart].relation}")
            stamp_marts(session, [mart])
            log.info("emptied %s, which held results of %s", mart, dataset)
        else:
            unselected.append(mart)
    if unselected:
        log.info("not selected, and still from another data set: %s", ", ".join(unselected))


def _create_state_views(session: Session, invocation: Invocation) -> None:
    """These come last in the graph, so a failed fit or a `--select` would leave a new warehouse without them."""
    built = {result.unique_id for result in invocation.results if result.has_passed}
    for name, view in STATE_VIEWS.items():
        mart = invocation.marts[name]
        if mart.unique_id not in built:
            session.execute(f"create schema if not exists {str(mart.relation).rpartition('.')[0]}")
            session.execute(f"create or replace view {mart.relation} as from stallwise_state.{view}")

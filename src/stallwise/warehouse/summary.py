"""The lines that end a build: what was loaded, what ran and how it scored, and what failed."""

from stallwise.runtime.database import Session
from stallwise.warehouse.invocation import Invocation

NAMED_NODES = 4


def summary_lines(session: Session, invocation: Invocation) -> list[str]:
    nodes = invocation.nodes_by_id
    ran = [(nodes[result.unique_id], result) for result in invocation.results if result.unique_id in nodes]
    fits = [str(node.relation) for node, result in ran if node.is_fit and result.has_passed]
    lines = [*_loaded(session), *_fits(session, fits)]
    for title, statuses in {"Warnings": ["warn"], "Failed": ["error", "fail"]}.items():
        # A unit test is no node, and its id ends in its name.
        ids = [result.unique_id for result in invocation.results if result.status in statuses]
        if names := [nodes[node].name if node in nodes else node.rpartition(".")[2] for node in ids]:
            more = f" and {len(names) - NAMED_NODES} more" if names[NAMED_NODES:] else ""
            lines.append(f"{title}: {', '.join(names[:NAMED_NODES])}{more}")
    return lines


def _loaded(session: Session) -> list[str]:
    query = """
        select 'Loaded from ' || dataset || ': '
            || string_agg(format('{:,} {}', now::bigint, input), ', ' order by input)
        from stallwise_state.current_changes, stallwise_state.latest_load
        where "check" = 'rows' and now > 0 group by dataset
    """
    return [line for (line,) in session.execute(query).fetchall()]


def _fits(session: Session, relations: list[str]) -> list[str]:
    run_ids = [
        run_id for relation in relations for (run_id,) in session.sql(f"select run_id from {relation}").fetchall()
    ]
    query = """
        select
            concat_ws('.', runs.analysis, runs.part), runs.status, runs.reason, runs.model_run_id, chosen.method,
            chosen.metric, chosen.value, baseline.method, baseline.value
        from stallwise_state.current_runs as runs
        left join stallwise_state.metrics as chosen
            on runs.model_run_id = chosen.run_id and chosen.is_primary and chosen.is_chosen
        left join stallwise_state.metrics as baseline
            on runs.model_run_id = baseline.run_id and baseline.is_primary and baseline.is_baseline
        where list_contains(?::integer[], runs.run_id) order by 1
    """
    lines = []
    for name, status, reason, model, method, metric, value, *baseline in session.execute(query, [run_ids]).fetchall():
        outcome = {"skipped": f"skipped, as {reason}", "fitted": status}.get(status, f"{status} run {model}")
        if method:
            outcome += f", {method}, {metric} {value:.3g}"
            outcome += " ({} {:.3g})".format(*baseline) if baseline[0] not in (None, method) else ""
        lines.append(f"  {name}: {outcome}")
    return lines

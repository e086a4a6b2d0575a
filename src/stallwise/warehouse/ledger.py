"""How each model and data test last ended, and from that, which marts may be published."""

from collections import defaultdict
from functools import cache

import pyarrow as pa

from stallwise.runtime.database import Session
from stallwise.warehouse.invocation import FILES_NODE, Invocation, Result
from stallwise.warehouse.state import state_transaction


def forget_results(session: Session, nodes: list[str]) -> None:
    """Done before they run, so that one which is killed has no entry."""
    session.execute("delete from stallwise_state.node_results where list_contains(?::varchar[], node)", [nodes])


def record_results(session: Session, results: list[Result]) -> None:
    rows = [{"node": result.unique_id, "has_passed": result.has_passed} for result in results]
    with state_transaction(session) as state:
        [(number,)] = state.execute(
            "select coalesce(max(result_number), 0) + 1 from stallwise_state.node_results"
        ).fetchall()
        forget_results(state, [result.unique_id for result in results])
        if any(result.status == "fail" for result in results):
            # A table may have been damaged, so none is kept as it is.
            state.execute("delete from stallwise_state.table_versions")
        state.register(
            "results", pa.Table.from_pylist(rows, pa.schema({"node": pa.string(), "has_passed": pa.bool_()}))
        )
        state.execute(
            "insert into stallwise_state.node_results "
            "select *, ?, (select load_number from stallwise_state.latest_load) from results",
            [number],
        )


def publishable_marts(session: Session, invocation: Invocation) -> set[str]:
    """Those built from the latest input data, whose tests have passed since, and whose parents are as sound."""
    results = session.execute("""
        select node, result_number, load_number in (
            select load_number from stallwise_state.loads
            semi join stallwise_state.latest_load using (dataset, input_fingerprint)
        )
        from stallwise_state.node_results where has_passed
    """).fetchall()
    nodes, tests = invocation.nodes_by_id, _tests_by_model(invocation)

    @cache
    def reads_input(node: str) -> bool:
        return node == FILES_NODE or (node in nodes and any(map(reads_input, nodes[node].parents)))

    passed = {node: number for node, number, is_latest in results if is_latest or not reads_input(node)}

    @cache
    def is_sound(node: str) -> bool:
        is_tested = node in passed and all(passed.get(test, 0) >= passed[node] for test in tests[node])
        return is_tested and all(is_sound(parent) for parent in nodes[node].parents if parent in nodes)

    return {name for name, mart in invocation.marts.items() if is_sound(mart.unique_id)}


def _tests_by_model(invocation: Invocation) -> dict[str, list[str]]:
    """A singular test guards the one model that it reads, or else the marts among them."""
    marts, tests = {mart.unique_id for mart in invocation.marts.values()}, defaultdict(list)
    for test in (node for node in invocation.nodes if node.resource_type == "test"):
        read = [test.attached_node] if test.attached_node else test.parents
        for model in read if len(read) == 1 else marts.intersection(read):
            tests[model].append(test.unique_id)
    return tests

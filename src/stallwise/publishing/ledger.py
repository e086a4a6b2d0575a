"""How each model and data test last ended, and from that, which marts may be published."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import pyarrow as pa

from stallwise.warehouse import Session


def record_results(session: Session, results: Mapping[str, bool]) -> None:
    """The start hook has struck out every selected model, so one that was killed or skipped has no entry."""
    session.register(
        "results", pa.table({"node": pa.array(results, pa.string()), "has_passed": list(results.values())})
    )
    session.execute("""
        begin;
        create temp table numbered as
        select
            *,
            (select coalesce(max(result_number), 0) + 1 from stallwise_state.node_results),
            (select max(load_number) from stallwise_state.loads)
        from results;
        delete from stallwise_state.node_results where node in (select node from results);
        insert into stallwise_state.node_results from numbered;
        commit;
    """)


def sound_models(session: Session, models: Mapping[str, Mapping[str, Any]]) -> set[str]:
    """Those built from the latest input data, whose tests have passed since, and whose parents are as sound."""
    passed = dict(
        session.execute("""
            select node, result_number
            from stallwise_state.node_results inner join stallwise_state.loads using (load_number)
            where has_passed and (dataset, input_fingerprint) = (
                select max_by((dataset, input_fingerprint), load_number) from stallwise_state.loads
            )
        """).fetchall()
    )

    @cache
    def is_sound(node: str) -> bool:
        tested = node in passed and all(passed.get(test, 0) >= passed[node] for test in models[node]["tests"])
        return tested and all(is_sound(parent) for parent in models[node]["parents"] if parent in models)

    return set(filter(is_sound, models))

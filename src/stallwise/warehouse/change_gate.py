"""The change gate: each staged input against that of the data set's last good build."""

import pyarrow as pa

from stallwise.runtime.database import Relation, Session
from stallwise.runtime.errors import UserError
from stallwise.runtime.progress import log
from stallwise.warehouse.input_measures import Measure, compare, measure
from stallwise.warehouse.state import state_transaction

NAMED_CHANGES = 3
_OF_DATASET = "dataset = (select dataset from stallwise_state.latest_load)"


def check_input(session: Session, name: str, rows: Relation, accept_changes: bool) -> None:
    """Records the comparison, and stops at a sharp change."""
    good = session.execute(
        f"""
        select "check", now, row_count, spread from stallwise_state.input_checks
        where {_OF_DATASET} and input = ? and verdict = 'good' order by "check" != 'rows', "check"
        """,
        [name],
    ).fetchall()
    changes = compare({check: Measure(*values) for check, *values in good}, measure(rows))
    sharp = [str(change) for change in changes if change.is_sharp]
    verdict = "refused" if sharp and not accept_changes else "passed"
    found = [
        {"check": change.check, "earlier": change.earlier, "now": float(change.now.value)}
        | {"is_sharp": change.is_sharp, "row_count": change.now.row_count, "spread": change.now.spread}
        for change in changes
    ]
    with state_transaction(session) as state:
        state.register("found", pa.Table.from_pylist(found))
        state.execute(
            f"delete from stallwise_state.input_checks where {_OF_DATASET} and input = ? and verdict != 'good'", [name]
        )
        state.execute(
            "insert into stallwise_state.input_checks by name "
            "select found.*, dataset, ? as input, ? as verdict from found, stallwise_state.latest_load",
            [name, verdict],
        )
    what = "; ".join(sharp[:NAMED_CHANGES]) + ("; and more" if sharp[NAMED_CHANGES:] else "")
    if verdict == "refused":
        raise UserError(
            f"The {name} differ sharply from the last good build's: {what}. See marts.input_changes. "
            "Mend the export, or if the change is real, build once with accept_changes: true."
        )
    if sharp:
        log.info("accept_changes lets these changes of the %s through: %s", name, what)


def require_passed(session: Session, inputs: list[str]) -> None:
    """Refused rows stay staged, where a later `--select` could reach them."""
    refused = f"""
        select input from stallwise_state.input_checks
        where {_OF_DATASET} and verdict = 'refused' and list_contains(?::varchar[], input) order by input
    """
    for (name,) in session.execute(refused, [inputs]).fetchall():
        raise UserError(
            f"The staged {name} were refused for a sharp change. Load them again, as with --select +TABLE, "
            "from a mended export or with accept_changes: true."
        )


def mark_good(session: Session) -> None:
    """After a build in which nothing failed, its inputs are what the next ones are compared with."""
    passed = f"{_OF_DATASET} and verdict = 'passed'"
    with state_transaction(session) as state:
        state.execute(f"""
            delete from stallwise_state.input_checks
            where {_OF_DATASET} and verdict = 'good'
                and input in (select input from stallwise_state.input_checks where {passed});
            update stallwise_state.input_checks set verdict = 'good' where {passed}
        """)

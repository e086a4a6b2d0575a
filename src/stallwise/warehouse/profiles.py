"""The distribution of each model's inputs and scores on the day of its fit, against which drift is measured."""

import pyarrow as pa

from stallwise.runtime.database import Relation, Session
from stallwise.warehouse.state import state_transaction


def keep_profiles(session: Session, current: Relation) -> pa.Table:
    """Keeps today's profile for each model in use that was fitted on today's input.

    Returns the one that each fit is compared with: that of its model in use, or if that has seen today's input, of
    the last model that has not.
    """
    with state_transaction(session) as state:
        state.register("current_profiles", current.to_arrow_table())
        state.execute("""
            insert into stallwise_state.profiles
            select runs.run_id, profile.column_name, profile.bin, profile.row_count
            from current_profiles as profile
            inner join stallwise_state.runs on profile.fit = runs.analysis
            inner join stallwise_state.loads using (load_number)
            where
                runs.run_id in (select model_run_id from stallwise_state.current_runs where is_latest)
                and runs.run_id not in (select run_id from stallwise_state.profiles)
                and loads.input_fingerprint = (select input_fingerprint from stallwise_state.latest_load)
        """)
        return state.sql("""
            with compared as (
                select concat_ws('.', fitted.analysis, fitted.part) as fit, fitted.run_id
                from stallwise_state.current_runs as latest
                inner join stallwise_state.current_runs as fitted
                    on latest.analysis = fitted.analysis and latest.part is not distinct from fitted.part
                cross join stallwise_state.latest_load as today
                where
                    latest.is_latest and fitted.run_id <= latest.model_run_id
                    and fitted.run_id in (select run_id from stallwise_state.profiles)
                qualify row_number() over (
                    partition by fit order by fitted.input_fingerprint = today.input_fingerprint, fitted.run_id desc
                ) = 1
            )

            from compared inner join stallwise_state.profiles using (run_id)
        """).to_arrow_table()

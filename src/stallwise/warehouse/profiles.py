"""The distribution of each model's inputs and scores on the day of its fit, against which drift is measured."""

import pyarrow as pa

from stallwise.runtime.database import Relation, Session
from stallwise.warehouse.state import state_transaction


def keep_profiles(session: Session, current: Relation) -> pa.Table:
    """Keeps today's profile for each model in use that was fitted on today's input. Returns all that are kept."""
    with state_transaction(session) as state:
        state.register("current_profiles", current.to_arrow_table())
        state.execute("""
            delete from stallwise_state.profiles where run_id not in (select run_id from stallwise_state.stored_models);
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
        return state.table("stallwise_state.profiles").to_arrow_table()

import io
import logging
import threading
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pytest
import yaml
from support import ROOT

from stallwise import progress
from stallwise.errors import TooLittleData
from stallwise.modelling import runs, store
from stallwise.modelling.interface import Analysis, Method
from stallwise.modelling.table_rows import TableRows


@pytest.fixture
def session():
    with duckdb.connect() as session:
        session.execute("create schema stallwise_state")
        for table in yaml.safe_load((ROOT / "models/state.yml").read_text())["sources"][0]["tables"]:
            columns = ", ".join(f"{column['name']} {column['data_type']}" for column in table["columns"])
            session.execute(f"create table stallwise_state.{table['name']} ({columns})")
        session.execute("create table stallwise_state.settings as select 'auto' as guess_method, false as is_check")
        session.execute("insert into stallwise_state.loads (load_number, dataset) values (1, 'first')")
        yield session


@dataclass
class Guess(Analysis):
    """Each method guesses one number. Validation rows favour `high`, and test rows `low`."""

    splits: tuple = ("train", "validation", "test")
    name, baseline = "guess", "zero"

    def __post_init__(self):
        self.metrics, self.fitted_on = {"error": False}, []
        self.methods = {name: self.method(guess) for name, guess in {"low": 1, "high": 5, "zero": 0}.items()}

    def method(self, guess):
        def fit(rows):
            self.fitted_on.append(set(rows["split"]))
            return {"guess": np.array(guess)}

        return Method(fit, lambda model, rows: model["guess"])

    def read(self):
        return TableRows(pa.table({"split": ["train", "validation", "test"], "value": [3, 5, 2]})).only(*self.splits)

    def evaluate(self, predict, seen, hidden):
        if not len(hidden):
            raise TooLittleData("none hidden")
        return {"error": abs(predict(seen) - hidden["value"][0])}


def test_the_choice_is_made_on_validation_rows_and_reported_on_test_rows(session):
    analysis = Guess()
    assert runs.fit(session, analysis).to_pylist() == [{"run_id": 1, "status": "fitted", "method": "high"}]
    assert analysis.fitted_on == [{"train"}] * 3 + [{"train", "validation", "test"}]
    metrics = session.sql("select method, value, is_chosen, is_baseline from stallwise_state.metrics order by 1")
    assert metrics.fetchall() == [("high", 3, True, False), ("low", 1, False, False), ("zero", 2, False, True)]
    assert store.load_model(session, 1) == {"guess": 5}


def test_a_pinned_method_also_learns_from_the_validation_rows():
    analysis = Guess()
    assert set(runs.fit_analysis(analysis, "low").metrics) == {"low", "zero"}
    assert analysis.fitted_on[0] == {"train", "validation"}


def test_with_nothing_to_hold_out_the_first_method_is_fitted_and_the_run_says_so():
    outcome = runs.fit_analysis(Guess(("train",)))
    assert (outcome.method, outcome.metrics, outcome.reason) == ("low", {}, "too few rows for held-out metrics")


def test_a_crash_is_recorded_and_raised(session):
    analysis = Guess()
    analysis.read = lambda: 1 / 0
    with pytest.raises(ZeroDivisionError):
        runs.fit(session, analysis)
    recorded = session.sql("select status, reason from stallwise_state.runs").fetchall()
    assert recorded == [("failed", "ZeroDivisionError: division by zero")]


def test_a_model_comes_back_as_it_was_stored(session, monkeypatch):
    monkeypatch.setattr(store, "CHUNK_BYTES", 100)
    model = {
        "text": "é" * 99,
        "empty": "",
        "table": pa.table({"id": ["a", None]}),
        "array": np.eye(9, dtype=np.float32),
    }
    store.save_model(session, 1, model)
    loaded = store.load_model(session, 1)
    np.testing.assert_array_equal(loaded.pop("array"), model.pop("array"), strict=True)
    assert loaded == model


def test_a_pickle_is_neither_stored_nor_opened(session):
    with pytest.raises(ValueError, match="allow_pickle"):
        store.save_model(session, 1, {"part": np.array([object()])})
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]))
    session.execute("insert into stallwise_state.stored_models values (1, 'part', 'npy', 0, ?)", [pickled.getvalue()])
    with pytest.raises(ValueError, match="allow_pickle"):
        store.load_model(session, 1)


def test_each_data_set_keeps_its_latest_models(session):
    runs.fit(session, Guess())
    session.execute("insert into stallwise_state.loads (load_number, dataset) values (2, 'second')")
    for _ in range(4):
        runs.fit(session, Guess())
    assert session.sql("select run_id from stallwise_state.stored_models order by 1").fetchall() == [(1,), (4,), (5,)]


def test_only_a_slow_step_reports_progress(monkeypatch):
    lines, reported = [], threading.Event()
    handler = logging.Handler()
    handler.emit = lambda record: (lines.append(record.getMessage()), reported.set())
    monkeypatch.setattr(progress.log, "handlers", [handler])
    with progress.step("quick"):
        pass
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.step("slow"):
        assert reported.wait(60)
    assert [line.split()[0] for line in lines] == ["slow"]

import io
import logging
import threading
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pytest
from support import recorded_session

from stallwise import progress
from stallwise.errors import TooLittleData
from stallwise.modelling import runs, store
from stallwise.modelling.evaluation import Method, MethodChoice
from stallwise.modelling.samples import note_sample
from stallwise.modelling.table_rows import TableRows


@pytest.fixture
def session():
    with recorded_session() as session:
        settings = {"guess_method": "auto", "is_check": False, "refit": "on_change", "kept_models": 2}
        settings |= {"engine": "local", "memory_gb": 8.0}
        session.execute(
            "create table stallwise_state.settings as select unnest(?), []::varchar[] as pinned_runs", [settings]
        )
        session.execute("insert into stallwise_state.format values (2)")
        session.execute("insert into stallwise_state.loads (load_number, dataset) values (1, 'first')")
        yield session


@dataclass
class Guess(MethodChoice):
    """Each method guesses one number. Validation rows favour `high`, and test rows `low`."""

    splits: tuple = ("train", "validation", "test")
    inputs: tuple = ()
    name, baseline, settings = "guess", "zero", {}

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


def status(session, analysis, **settings):
    for name, value in settings.items():
        session.execute(f"update stallwise_state.settings set {name} = ?", [value])
    run = runs.fit(session, analysis).to_pylist()[0]
    return run["status"], run["model_run_id"]


def test_the_choice_is_made_on_validation_rows_and_reported_on_test_rows(session):
    analysis = Guess()
    assert status(session, analysis) == ("fitted", 1)
    assert analysis.fitted_on == [{"train"}] * 3 + [{"train", "validation", "test"}]
    metrics = session.sql("select method, value, is_chosen, is_baseline from stallwise_state.metrics order by 1")
    assert metrics.fetchall() == [("high", 3, True, False), ("low", 1, False, False), ("zero", 2, False, True)]
    assert store.load_model(session, 1) == {"guess": 5}


def test_a_pinned_method_also_learns_from_the_validation_rows():
    analysis = Guess()
    assert set(analysis.train(analysis.read(), "low").metrics) == {"low", "zero"}
    assert analysis.fitted_on[0] == {"train", "validation"}


def test_with_nothing_to_hold_out_the_first_method_is_fitted_and_the_run_says_so(session):
    runs.fit(session, Guess(("train",)))
    assert session.sql("select method, reason from stallwise_state.runs").fetchall() == [("low", "no held-out metrics")]


def test_a_fit_is_repeated_only_when_its_data_settings_or_code_change(session, monkeypatch):
    def guess(rows):
        return Guess(inputs=(session.sql(f"select unnest({rows}) as n"),))

    assert status(session, guess([1, 2]), refit="never") == ("skipped", None)
    assert status(session, guess([1, 2]), refit="on_change") == ("fitted", 2)
    assert status(session, guess([2, 1])) == ("reused", 2)
    assert status(session, guess([1, 3]), refit="never") == ("reused", 2)
    assert status(session, guess([1, 3]), refit="on_change") == ("fitted", 5)
    assert status(session, guess([1, 3]), guess_method="low") == ("fitted", 6)
    monkeypatch.setattr(runs, "code_fingerprint", lambda: "edited")
    assert status(session, guess([1, 3])) == ("fitted", 7)
    assert status(session, guess([1, 3]), refit="always") == ("fitted", 8)


@pytest.mark.parametrize(("extra", "expected"), [(1.0, ("kept", 1)), (0.1, ("fitted", 2))])
def test_only_a_refit_that_is_worse_beyond_noise_is_turned_down(session, extra, expected):
    status(session, Guess())
    refit = Guess(inputs=(session.sql("select 1"),))
    refit.extra_losses = lambda *_: extra + np.tile([-1.0, 1.0], 50)
    assert status(session, refit) == expected
    assert status(session, refit) == ("reused", expected[1])


def test_a_sample_is_recorded_with_the_run_that_took_it(session):
    class Sampling(Guess):
        def train(self, rows, pinned):
            note_sample("a guess is made", 1000, 2500, "rows")
            note_sample("another is made", 2500, 2500, "rows")
            return super().train(rows, pinned)

    runs.fit(session, Sampling())
    status(session, Guess(), refit="always")
    reasons = session.sql("select reason from stallwise_state.runs order by run_id").fetchall()
    assert reasons == [("a guess is made on 1,000 of 2,500 rows",), (None,)]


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


def test_each_data_set_keeps_its_latest_models_and_a_pinned_one(session):
    status(session, Guess(), refit="always")
    session.execute("insert into stallwise_state.loads (load_number, dataset) values (2, 'second')")
    for _ in range(4):
        runs.fit(session, Guess())
    assert session.sql("select run_id from stallwise_state.stored_models order by 1").fetchall() == [(1,), (4,), (5,)]
    assert status(session, Guess(), pinned_runs=["1", "4"]) == ("reused", 4)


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

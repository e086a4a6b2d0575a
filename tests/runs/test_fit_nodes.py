"""The choice of method, the refit policy and the log of runs, on a toy analysis."""

from dataclasses import dataclass, field, replace

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import new_context

from stallwise.runs import refit
from stallwise.runs.analysis import Analysis, Model, Plan
from stallwise.runs.context import Notes
from stallwise.runs.evaluation import compare_on_splits
from stallwise.runs.snapshot import RowSample
from stallwise.runs.table_rows import TableRows
from stallwise.runs.training import choose_method
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData, UserError
from stallwise.runtime.memory import MemoryBudget
from stallwise.warehouse import nodes
from stallwise.warehouse.model_store import load_model
from stallwise.warehouse.nodes import fit

GUESSES = {"low": 1, "high": 5, "zero": 0}
VALUES = {"train": 3, "validation": 5, "test": 2}


@dataclass(frozen=True)
class Number(Model):
    version = 1
    guess: int


@dataclass(frozen=True)
class GuessPlan(Plan):
    row_count: int


@dataclass(frozen=True)
class Guess(Analysis):
    """Each method guesses one number. Validation rows favour `high`, and test rows `low`."""

    data: Relation
    splits: tuple = tuple(VALUES)
    fitted_on: list = field(default_factory=list)

    name, model_type, methods, baseline, metrics = "guess", Number, ("low", "high"), "zero", {"error": False}

    def read(self):
        return TableRows(pa.table({"split": list(VALUES), "value": list(VALUES.values())})).only(*self.splits)

    def plan(self, rows):
        return GuessPlan(len(rows))

    def compare(self, rows, plan, methods):
        def fit_on(method, seen):
            self.fitted_on.append(set(seen["split"]))
            return Number(GUESSES[method])

        def evaluate(model, seen, hidden):
            if not len(hidden):
                raise TooLittleData("none hidden")
            return {"error": abs(model.guess - hidden["value"][0])}

        return compare_on_splits(rows, methods, self.baseline, fit_on, evaluate, lambda method: fit_on(method, rows))


class Nights:
    """Fits on one warehouse, with settings that stay until they are changed."""

    def __init__(self):
        self.context = new_context(kept_models=2, refit="on_change")
        self.context.settings["guess_method"] = "auto"

    def analysis(self, data=(1,), kind=Guess, **fields):
        rows = self.context.session.sql(f"select unnest({list(data)}) as n")
        return kind(replace(self.context, notes=Notes()), rows, **fields)

    def fit(self, data=(1,), kind=Guess, **settings):
        self.context.settings.update(settings)
        run = fit(self.analysis(data, kind)).to_pylist()[0]
        return run["status"], run["model_run_id"]

    def rows(self, query):
        return self.context.session.sql(query).fetchall()


@pytest.fixture
def nights():
    return Nights()


@pytest.mark.parametrize(
    ("losses", "margin", "chosen"),
    [
        ({}, 0, "default"),
        ({"default": 1.0, "other": 1.0}, 0, "default"),
        ({"default": 1.0, "other": 0.8}, 0.25, "default"),
        ({"default": 1.0, "other": 0.7}, 0.25, "other"),
        ({"default": -1.0, "other": -1.05}, 0.1, "default"),
        ({"default": -1.0, "other": -1.15}, 0.1, "other"),
        ({"default": np.inf, "other": 2.0}, 0, "other"),
        ({"other": 2.0, "no candidate": 0.0}, 0, "other"),
    ],
)
def test_a_method_displaces_the_default_only_by_the_margin(losses, margin, chosen):
    assert choose_method(["default", "other"], losses, margin) == chosen


def test_the_choice_is_made_on_validation_rows_and_reported_on_test_rows(nights):
    fit(analysis := nights.analysis())
    assert analysis.fitted_on == [{"train"}] * 3 + [set(VALUES)]
    metrics = nights.rows(
        "select method, value, is_chosen, is_baseline from stallwise_state.current_metrics order by 1"
    )
    assert metrics == [("high", 3, True, False), ("low", 1, False, False), ("zero", 2, False, True)]
    assert load_model(nights.context.session, 1, Number) == Number(5)
    assert nights.rows("select plan, model_version from stallwise_state.current_runs") == [('{"row_count": 3}', 1)]


def test_a_pinned_method_also_learns_from_the_validation_rows(nights):
    nights.context.settings["guess_method"] = "low"
    fit(analysis := nights.analysis())
    assert nights.rows("select method from stallwise_state.metrics order by 1") == [("low",), ("zero",)]
    assert analysis.fitted_on[0] == {"train", "validation"}


def test_with_nothing_to_hold_out_the_first_method_is_fitted_and_the_run_says_so(nights):
    fit(nights.analysis(splits=("train",)))
    assert nights.rows("select method, reason from stallwise_state.runs") == [("low", "no held-out metrics")]


def test_a_fit_is_repeated_only_when_its_data_settings_or_code_change(nights, monkeypatch):
    assert nights.fit([1, 2], refit="never") == ("skipped", None)
    assert nights.fit([1, 2], refit="on_change") == ("fitted", 2)
    assert nights.fit([2, 1]) == ("reused", 2)
    assert nights.fit([1, 3], refit="never") == ("reused", 2)
    assert nights.fit([1, 3], refit="on_change") == ("fitted", 5)
    assert nights.fit([1, 3], guess_method="low") == ("fitted", 6)
    monkeypatch.setattr(refit, "module_fingerprint", lambda *_: "edited")
    assert nights.fit([1, 3]) == ("fitted", 7)
    assert nights.fit([1, 3], refit="always") == ("fitted", 8)


@pytest.mark.parametrize(("worse_by", "expected"), [(1.0, ("kept", 1)), (0.1, ("fitted", 2))])
def test_only_a_refit_that_is_worse_beyond_noise_is_turned_down(nights, monkeypatch, worse_by, expected):
    nights.fit()
    monkeypatch.setattr(Guess, "loss_differences", lambda *_: worse_by + np.tile([-1.0, 1.0], 50))
    assert nights.fit([2]) == expected
    assert nights.fit([2]) == ("reused", expected[1])


def test_auto_keeps_a_model_until_enough_has_changed_since_its_fit_or_it_has_aged(nights):
    assert nights.fit(range(100), refit="auto") == ("fitted", 1)
    assert nights.fit(range(6, 106)) == ("reused", 1)
    assert nights.fit(range(12, 112)) == ("fitted", 3)
    nights.context.session.execute("update stallwise_state.runs set run_at = run_at - interval 7 days")
    assert nights.fit(range(12, 112)) == ("reused", 3)
    assert nights.fit(range(12, 113)) == ("fitted", 5)


def test_after_a_refit_is_turned_down_auto_does_not_try_again_the_next_night(nights, monkeypatch):
    nights.fit(range(100), refit="auto")
    monkeypatch.setattr(Guess, "loss_differences", lambda *_: np.ones(100))
    assert [nights.fit(range(count)) for count in (150, 151)] == [("kept", 1), ("reused", 1)]


@given(st.integers(0, 30_000), st.integers(0, 30_000))
def test_the_changed_share_is_estimated_from_a_small_sample(removed, added):
    sample = RowSample.of(duckdb.sql("from range(100000)"))
    assert len(sample.hashes) < 5000
    share = sample.changed_share(duckdb.sql(f"from range({removed}, {100_000 + added})"))
    assert share == pytest.approx(max(removed, added) / 100_000, abs=0.03)


@pytest.mark.parametrize("policy", ["auto", "on_change"])
def test_an_older_model_does_not_come_back_after_a_skip(nights, policy):
    class Hopeless(Guess):
        def read(self):
            raise TooLittleData("no better than the baseline")

    nights.fit(range(100), refit=policy)
    assert nights.fit(range(200), Hopeless) == ("skipped", None)
    assert nights.fit(range(100), Hopeless) == ("skipped", None)
    assert nights.fit(range(101)) == ("fitted", 4)


def test_a_change_of_the_sql_or_its_settings_refits_without_the_gate_if_it_reaches_the_rows(nights, monkeypatch):
    def fit_after(lineage, data):
        monkeypatch.setattr(nodes, "read_lineage", lambda analysis: refit.Lineage({"rows": analysis.data}, lineage))
        return nights.fit(data, refit="auto")

    monkeypatch.setattr(Guess, "loss_differences", lambda *_: np.ones(100))
    fit_after("first", range(100))
    assert fit_after("second", range(100)) == fit_after("second", range(101)) == ("reused", 1)
    assert fit_after("third", range(101)) == ("fitted", 4)


def test_a_changed_file_or_fixed_input_refits(nights, tmp_path):
    class Reading(Guess):
        path_settings = ("word_vectors_path",)

    class Tied(Guess):
        fixed_inputs = ("data",)

    file, statuses = tmp_path / "glove.txt", []
    for content in ("cat 0.1", "cat 0.1", "cat 0.2"):
        file.write_text(content)
        statuses.append(nights.fit(kind=Reading, refit="auto", word_vectors_path=str(file))[0])
    assert statuses == ["fitted", "reused", "fitted"]
    assert [nights.fit(range(count), Tied)[0] for count in (100, 101)] == ["fitted", "fitted"]


def test_a_model_of_another_version_stays_stored_but_never_scores(nights, monkeypatch):
    nights.fit()
    monkeypatch.setattr(Number, "version", 2)
    with pytest.raises(UserError, match=r"run 1 .* another release.*Take it out of pinned_runs"):
        nights.fit(pinned_runs=["1"])
    with pytest.raises(UserError, match="Build once without refit: never"):
        nights.fit(pinned_runs=[], refit="never")
    assert [nights.fit([night], refit="on_change")[0] for night in (1, 2, 3)] == ["fitted"] * 3
    assert nights.rows("select run_id from stallwise_state.current_runs where is_stored order by 1") == [
        (1,),
        (5,),
        (6,),
    ]


def test_a_sample_is_recorded_with_the_run_that_took_it(nights):
    class Sampling(Guess):
        def plan(self, rows):
            self.context.notes.sample("a guess is made", 1000, 2500, "rows")
            self.context.notes.sample("another is made", 2500, 2500, "rows")
            return super().plan(rows)

    nights.fit(kind=Sampling)
    nights.fit(refit="always")
    reasons = nights.rows("select reason from stallwise_state.runs order by run_id")
    assert reasons == [("a guess is made on 1,000 of 2,500 rows",), (None,)]


def test_a_crash_is_recorded_and_raised(nights, monkeypatch):
    monkeypatch.setattr(Guess, "read", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        nights.fit()
    recorded = nights.rows("select status, reason from stallwise_state.runs")
    assert recorded == [("failed", "ZeroDivisionError: division by zero")]


def test_each_data_set_keeps_its_latest_models_and_a_pinned_one(nights):
    nights.fit(refit="always")
    nights.context.session.execute("insert into stallwise_state.loads (load_number, dataset) values (2, 'second')")
    for _ in range(4):
        nights.fit()
    assert nights.rows("select run_id from stallwise_state.stored_models order by 1") == [(1,), (4,), (5,)]
    assert nights.fit(pinned_runs=["1", "4"]) == ("reused", 4)


@dataclass(frozen=True)
class SampledGuess(Guess):
    def read(self):
        self.context.notes.memory_sample(int(self.context.memory.gigabytes), 3, "rows")
        return super().read()


def test_another_memory_budget_refits_only_a_model_that_was_learned_from_a_sample(nights):
    statuses = []
    for gigabytes in (1, 1, 2, 3, 4, 1):
        nights.context = replace(nights.context, memory=MemoryBudget(gigabytes))
        statuses.append(nights.fit(kind=SampledGuess)[0])
    assert statuses == ["fitted", "reused", "fitted", "fitted", "reused", "reused"]

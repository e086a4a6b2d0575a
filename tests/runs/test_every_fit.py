"""What every fit must do, tried on the small marketplace's tables. A new fit node is picked up by its file's name.

tests/<analysis>/fits.yml gives each fit's stored layout, and plans that take the other side of each choice by size.
"""

import re
from dataclasses import asdict, fields, is_dataclass, replace
from types import SimpleNamespace
from typing import get_args, get_type_hints

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from support import FITS, ROOT

from stallwise.runs.training import train
from stallwise.runtime.code_version import digest
from stallwise.runtime.errors import TooLittleData
from stallwise.runtime.serialization import to_parts
from stallwise.warehouse.declarations import declared_settings
from stallwise.warehouse.model_store import load_model

NODES = {path.stem: path for path in ROOT.glob("python_models/*/*.py")}
FIT_NODES = sorted(name for name in NODES if name.startswith("fit_"))
EXPECTED = {
    name: fit for path in ROOT.glob("tests/*/fits.yml") for name, fit in yaml.safe_load(path.read_text()).items()
}
# It is a large download, and has a slow test of its own.
UNTRIED_METHODS = {"pretrained"}

every_fit = pytest.mark.parametrize("node", FIT_NODES)


class Warehouse:
    """Runs Python models up to their call of `fit` or `score`, on the tables of a build."""

    def __init__(self, session):
        self.session = session
        self.schemas = dict(session.sql("select table_name, table_schema from information_schema.tables").fetchall())

    def table(self, name):
        return self.session.sql(f"from {self.schemas[name]}.{name}")

    def step(self, node, change=lambda rows: rows, **settings):
        def ref(package, name):
            return self.table(name) if name == "build_settings" else change(self.table(name))

        namespace = {}
        exec(NODES[node].read_text(), namespace)
        namespace.update(fit=lambda analysis: analysis, score=lambda this, run, scorer: scorer)
        step = namespace["model"](SimpleNamespace(ref=ref, this=node, config=dict), self.session)
        step.context.settings.update(settings)
        return step

    def scores(self, fit_node, model):
        for node in (name for name, path in NODES.items() if f'"{fit_node}"' in path.read_text()):
            scorer = self.step(node)
            tables = [table.select(scorer.schema.names).cast(scorer.schema) for table in scorer.results(model)]
            yield node, pa.concat_tables([scorer.schema.empty_table(), *tables])


@pytest.fixture(scope="module")
def warehouse(small, tmp_path_factory):
    with duckdb.connect(small.copy_to(tmp_path_factory.mktemp("fits")).warehouse) as session:
        yield Warehouse(session)


def trained(analysis):
    rows = analysis.read()
    return train(analysis, rows, analysis.plan(rows))


def gain_on_baseline(analysis, result):
    primary, higher_is_better = next(iter(analysis.metrics.items()))
    gain = result.metrics[result.method][primary] - result.metrics[analysis.baseline][primary]
    return gain if higher_is_better else -gain


def test_every_fit_is_listed_and_described(warehouse):
    assert {warehouse.step(node).name for node in FIT_NODES} == FITS == EXPECTED.keys()
    listed = re.findall(r"'(\w+)'", (ROOT / "macros/every_fit.sql").read_text().partition("[")[2].partition("]")[0])
    assert sorted(f"fit_{name}" for name in listed) == FIT_NODES


@every_fit
def test_shuffled_rows_give_the_tables_that_the_stored_model_gave(warehouse, node):
    analysis = warehouse.step(node, lambda rows: rows.order("hash(row(*columns(*)))"))
    scored = dict(warehouse.scores(node, trained(analysis).model))
    assert scored
    for name, table in scored.items():
        built = warehouse.table(name).select(*table.column_names).order("all").df()
        pd.testing.assert_frame_equal(duckdb.from_arrow(table).order("all").df(), built, obj=name)


@every_fit
def test_without_rows_it_is_skipped_with_a_reason(warehouse, node):
    # A table of one row, such as the rating scale, is there in any build.
    analysis = warehouse.step(node, lambda rows: rows if len(rows) == 1 else rows.limit(0))
    with pytest.raises(TooLittleData, match=r"\w+ \w+"):
        trained(analysis)


@every_fit
def test_each_method_can_be_pinned_and_is_measured_beside_the_baseline(warehouse, node):
    default = warehouse.step(node)
    assert set(default.methods) <= set(declared_settings()[default.method_setting].choices)
    for method in sorted(set(default.methods) - UNTRIED_METHODS):
        analysis = warehouse.step(node, **{default.method_setting: method})
        result = trained(analysis)
        assert result.method == method
        assert np.isfinite(gain_on_baseline(analysis, result))
        assert all(metrics.keys() <= analysis.metrics.keys() for metrics in result.metrics.values())
        assert any(len(table) for _, table in warehouse.scores(node, result.model))


@every_fit
def test_the_other_side_of_each_choice_by_size_works_on_small_data(warehouse, node, monkeypatch):
    analysis = warehouse.step(node)
    rows, changes = analysis.read(), EXPECTED[analysis.name].get("other_plan", {})
    usual = analysis.plan(rows)
    [(recorded,)] = (
        warehouse.table(node).query("run", "select plan from marts.model_runs semi join run using (run_id)").fetchall()
    )
    assert yaml.safe_load(recorded).keys() == asdict(usual).keys() == changes.keys()
    assert all(getattr(usual, name) != value for name, value in changes.items())
    if changes:
        other = replace(usual, **changes)
        # A scorer may plan for the rows that it is given.
        monkeypatch.setattr(type(usual), "for_size", lambda *_: other, raising=False)
        result = train(analysis, rows, other)
        assert not analysis.metrics or gain_on_baseline(analysis, result) > 0
        for name, table in warehouse.scores(node, result.model):
            assert len(table) >= 0.5 * len(warehouse.table(name))


@every_fit
def test_a_stored_model_does_not_change_its_layout_without_a_new_version(warehouse, node):
    analysis, [(run_id,)] = warehouse.step(node), warehouse.table(node).select("model_run_id").fetchall()
    parts = to_parts(load_model(warehouse.session, run_id, analysis.model_type))
    tables = (pq.read_schema(pa.BufferReader(part.content)) for _, part in parts if part.format == "parquet")
    layout = digest(field_paths(analysis.model_type), sorted({tuple(schema.names) for schema in tables}))
    expected = EXPECTED[analysis.name]
    message = "If the stored model has changed, raise its version. Then put both into fits.yml."
    assert (analysis.model_type.version, layout) == (expected["version"], expected["layout"]), message


def field_paths(kind):
    if not is_dataclass(kind):
        return [path for argument in get_args(kind) if not isinstance(argument, list) for path in field_paths(argument)]
    hints = get_type_hints(kind)
    return [f"{field.name}/{path}" for field in fields(kind) for path in ["", *field_paths(hints[field.name])]]

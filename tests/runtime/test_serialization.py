import io
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from support import new_context

from stallwise.numerics.arrays import as_column, dense_rows, sparse_rows
from stallwise.runtime import spark
from stallwise.runtime.code_version import code_fingerprint
from stallwise.runtime.errors import UserError
from stallwise.runtime.serialization import Part, from_parts, to_parts
from stallwise.warehouse import model_store


@dataclass
class Leaf:
    text: str
    table: pa.Table | None = None


@dataclass
class Tree:
    count: int
    is_so: bool
    leaves: list[Leaf]
    by_name: dict[str, list[float]]
    nothing: list[str]
    absent: Leaf | None


def round_trip(value):
    return from_parts(type(value), dict(to_parts(value)))


@given(st.integers(0, 2**32 - 1), st.integers(1, 30), st.integers(1, 20), st.floats(0, 1))
def test_a_matrix_comes_back_from_its_files_and_so_does_any_slice(seed, count, width, density):
    matrix, start = sp.random(count, width, density, "csr", np.float32, seed), seed % count
    table = round_trip(pa.table({"sparse": as_column(matrix), "dense": as_column(matrix.toarray())}))
    assert (sparse_rows(table[start:]["sparse"], width) != matrix[start:]).nnz == 0
    assert (dense_rows(table[start:]["dense"]) == matrix[start:].toarray()).all()
    assert (round_trip(matrix) != matrix).nnz == 0
    np.testing.assert_array_equal(round_trip(matrix.toarray()), matrix.toarray(), strict=True)


def test_a_model_comes_back_as_it_was_stored(monkeypatch):
    monkeypatch.setattr(model_store, "CHUNK_BYTES", 100)
    leaves = [Leaf("é" * 99, pa.table({"id": ["a", None]})), *(Leaf("x" * length) for length in range(12))]
    model, session = Tree(3, True, leaves, {"b": [0.5], "a": [1.5, 2.5]}, [], None), new_context().session
    model_store.save_model(session, 1, model)
    loaded = model_store.load_model(session, 1, Tree)
    assert loaded == model
    assert (type(loaded.count), type(loaded.is_so)) == (int, bool)


def test_a_pickle_is_neither_stored_nor_opened():
    with pytest.raises(ValueError, match="allow_pickle"):
        round_trip(np.array([object()]))
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]))
    with pytest.raises(ValueError, match="allow_pickle"):
        from_parts(np.ndarray, {"": Part("npy", pickled.getvalue())})


def test_a_spark_worker_rebuilds_its_task_and_names_what_is_wrong_with_its_set_up(tmp_path):
    task = Tree(1, False, [Leaf("a.b")], {"x.y": [1.0]}, [], Leaf(""))
    spark._write_task(tmp_path, task)
    assert spark._read_task(tmp_path, Tree) == task
    assert "other versions" in spark._run_batch(tmp_path, Tree, "another release", 1)
    assert "Set spark_folder" in spark._run_batch(tmp_path / "not shared", Tree, code_fingerprint(), 1)
    with pytest.raises(UserError, match="is no folder"):
        next(spark.SparkEngine("local", str(tmp_path / "absent")).map(task, []))

import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from stallwise.arrays import as_column, dense_rows, sparse_rows
from stallwise.code_version import code_fingerprint
from stallwise.engines import spark
from stallwise.errors import UserError
from stallwise.modelling.parts import decode_part, encode_part


@given(st.integers(0, 2**32 - 1), st.integers(1, 30), st.integers(1, 20), st.floats(0, 1))
def test_a_matrix_comes_back_from_its_files_and_so_does_any_slice(seed, count, width, density):
    matrix, start = sp.random(count, width, density, "csr", np.float32, seed), seed % count
    table = decode_part(*encode_part(pa.table({"sparse": as_column(matrix), "dense": as_column(matrix.toarray())})))
    assert (sparse_rows(table[start:]["sparse"], width) != matrix[start:]).nnz == 0
    assert (dense_rows(table[start:]["dense"]) == matrix[start:].toarray()).all()
    assert (decode_part(*encode_part(matrix)) != matrix).nnz == 0


def test_a_worker_names_what_is_wrong_with_its_set_up(tmp_path):
    assert "other versions" in spark._run_batch(tmp_path, None, "another release", 1)
    assert "Set spark_folder" in spark._run_batch(tmp_path / "not shared", None, code_fingerprint(), 1)
    with pytest.raises(UserError, match="is no folder"):
        next(spark.on_spark("local", str(tmp_path / "absent"), None, {}, []))

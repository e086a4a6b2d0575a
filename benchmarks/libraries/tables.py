"""From a case's rows to matrices, and from a library's lists to the tables that Stallwise would give."""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import NDArray

# By the name of the mart.
Tables = dict[str, pd.DataFrame]
LIST_LENGTH = 10


def incidence_matrix(rows: pd.Series, columns: pd.Series) -> tuple[sp.csr_matrix, pd.Index, pd.Index]:
    """With a one for each pair that occurs, and then the ids of its rows and of its columns."""
    (row_numbers, row_ids), (column_numbers, column_ids) = rows.factorize(), columns.factorize()
    counts = sp.csr_matrix((np.ones(len(rows), np.float32), (row_numbers, column_numbers)))
    return counts.sign(), row_ids, column_ids


def list_table(owners: pd.Index, entries: pd.Index, lists: NDArray[np.integer], names: tuple[str, str]) -> pd.DataFrame:
    """`lists` has a row of entries' numbers for each owner, best first, and -1 for a place that is not filled."""
    is_filled = lists >= 0
    return pd.DataFrame(
        {
            names[0]: owners.repeat(is_filled.sum(axis=1)),
            "rank": is_filled.cumsum(axis=1)[is_filled],
            names[1]: entries[lists[is_filled]],
        }
    )

"""The recommender without dbt, on rows in the form of its SQL models."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from support import new_context

from stallwise.analyses.recommendations.analysis import Recommendations
from stallwise.analyses.recommendations.scoring import RelatedListings, UserLists
from stallwise.runs.training import train

TODAY = 20_000


class Shop:
    """`rows` has user_number and listing_number, and any other column of int_interactions."""

    def __init__(self, rows, listing_count, user_count=None, listings=None, plan=None, **settings):
        self.context = new_context(**settings)
        usual = {"day_number": np.nan, "action_number": 0, "weight": 1.0, "rating_share": np.nan, "is_choice": True}
        types = {"day_number": "Int32", "listing_number": "int32", "weight": "float32", "rating_share": "float32"}
        self.rows = pd.DataFrame(usual | dict(pd.DataFrame(rows))).astype(types)
        numbers, texts = np.arange(listing_count), pa.nulls(listing_count, pa.string())
        columns = {
            "listing_id": [f"L{number}" for number in numbers],
            "listing_number": numbers,
            "product_number": numbers,
            "is_offered": np.ones(listing_count, bool),
            "listed_day": pa.nulls(listing_count, pa.int32()),
            "guest_sale_count": 0 * numbers,
            "price": pa.nulls(listing_count, pa.float64()),
        } | dict.fromkeys(["shop_id", "category", "title", "summary"], texts)
        session = self.context.session
        self.tables = {
            "interactions": session.from_arrow(pa.Table.from_pandas(self.rows)),
            "listings": session.from_arrow(pa.table(columns | (listings or {}))),
            "users": session.sql(f"from range({user_count or self.rows.user_number.max() + 1})"),
        }
        calendar = session.sql(f"select date '1970-01-01' + {TODAY} as today")
        analysis = Recommendations(self.context, calendar=calendar, **self.tables)
        read = analysis.read()
        self.trained = train(analysis, read, replace(analysis.plan(read), **plan or {}))
        self.model, self.metrics = self.trained.model, self.trained.metrics.get(self.trained.method)

    def lists(self):
        return pa.concat_tables(UserLists(self.context, **self.tables).results(self.model)).to_pandas()

    def related(self):
        tables = RelatedListings(self.context, self.tables["listings"]).results(self.model)
        return pd.concat(table.to_pandas() for table in tables)


def rows_of(has, **columns):
    """From a matrix of users by listings, as the columns are too."""
    users, listings = np.nonzero(has)
    return {"user_number": users, "listing_number": listings} | {
        name: values[users, listings] for name, values in columns.items()
    }

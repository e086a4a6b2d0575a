"""The tables of neighbors and segments."""

import numpy as np
import pyarrow as pa

from stallwise.analyses.shops import segments
from stallwise.analyses.shops.analysis import ShopMap
from stallwise.analyses.shops.neighbors import LINKS
from stallwise.numerics.arrays import Integers, positions
from stallwise.runs.scorer import Scorer, StoredTable, columns
from stallwise.runtime.database import Relation


class ShopLinks(StoredTable[ShopMap]):
    model_type = ShopMap
    schema = LINKS
    field_name = "links"


class SegmentCurve(StoredTable[ShopMap]):
    model_type = ShopMap
    schema = segments.CURVE
    field_name = "curve"


class ShopSegments(Scorer[ShopMap]):
    model_type = ShopMap
    schema = columns(string="shop_id", int32="segment_id", float64="map_x map_y typicality")

    def results(self, model: ShopMap) -> list[pa.Table]:
        return [_with_ids(model.shops, model.shops["segment"].to_numpy())]

    def rescored(self, model: ShopMap, previous: Relation) -> list[pa.Table]:
        """A segment keeps the id that most of its shops had."""
        earlier = previous.select(f"shop_id, coalesce(segment_id, {segments.OUTLIER}) as segment").to_arrow_table()
        # The last element stands for a shop that is new.
        earlier_ids = np.append(earlier["segment"].to_numpy(), segments.OUTLIER)
        by_shop = earlier_ids[positions(model.shops["shop_id"], earlier["shop_id"])]
        ids = segments.stable_ids(model.shops["segment"].to_numpy(), by_shop, earlier_ids.max())
        return [_with_ids(model.shops, ids)]


def _with_ids(shops: pa.Table, ids: Integers) -> pa.Table:
    return shops.append_column("segment_id", pa.array(ids, mask=ids == segments.OUTLIER))

"""The demand curve as a table, for a listing with the usual deal rate in a shop with no markup."""

import numpy as np
import pyarrow as pa
from scipy.special import logit

from stallwise.analyses.deals.demand import GRID_POINTS, Offers
from stallwise.analyses.deals.model import DealModel
from stallwise.runs.scorer import Scorer, columns


class TypicalCurve(Scorer[DealModel]):
    model_type = DealModel
    schema = columns(float64="price_ratio deal_probability")

    def results(self, model: DealModel) -> list[pa.Table]:
        knots = model.demand.knots
        if not len(knots):
            return []
        prices = np.unique(np.linspace(knots[0], knots[-1], GRID_POINTS))
        offers = Offers(np.full(len(prices), logit(model.stack.mean_target)), np.zeros(len(prices)), prices)
        return [pa.table([np.exp(prices), model.demand.chances(offers)], schema=self.schema)]

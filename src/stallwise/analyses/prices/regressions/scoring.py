"""The regressions' tables."""

import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import stdtrit

from stallwise.analyses.prices.regressions.analysis import Regressions
from stallwise.analyses.prices.regressions.least_squares import FITS, TERMS
from stallwise.numerics.arrays import positions
from stallwise.runs.scorer import Scorer, StoredTable, columns


class RegressionTerms(Scorer[Regressions]):
    model_type = Regressions
    setting_names = ("interval_level",)
    schema = TERMS.append(pa.field("t_value", pa.float64()))

    def results(self, model: Regressions) -> list[pa.Table]:
        degrees_of_freedom = pc.take(model.fits["spare_rows"], positions(model.terms["formula"], model.fits["formula"]))
        critical_values = stdtrit(degrees_of_freedom.to_numpy(), (1 + self.settings["interval_level"]) / 2)
        return [model.terms.append_column("t_value", pa.array(critical_values))]


class RegressionFits(StoredTable[Regressions]):
    model_type = Regressions
    schema = FITS
    field_name = "fits"


class RegressionChecks(StoredTable[Regressions]):
    model_type = Regressions
    schema = columns(string="formula", float64="log_price observed_density fitted_density simulated_density")
    field_name = "checks"

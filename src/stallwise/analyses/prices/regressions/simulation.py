"""Prices simulated from a regression, and how they compare with the observed ones."""

import numpy as np
import pyarrow as pa

from stallwise.numerics.arrays import SEED, Floats

REPLICATES, BINS = 400, 60


def simulate(design: Floats, estimates: Floats, covariance: Floats, sigma: float, residual_df: float) -> Floats:
    """Replicates by listings. Each draws the noise level, then all coefficients jointly, then each listing's noise."""
    random = np.random.default_rng(SEED)
    widening = np.sqrt(residual_df / random.chisquare(residual_df, (REPLICATES, 1)))
    errors = random.multivariate_normal(0 * estimates, covariance, REPLICATES, method="eigh", check_valid="ignore")
    noise = random.standard_normal((REPLICATES, len(design)), np.float32)
    return (estimates + widening * errors) @ design.T + widening * sigma * noise


def predictive_check(observed: Floats, fitted: Floats, simulated: Floats) -> pa.Table:
    """Densities of ln(1 + price), in bins that cover all but the furthest prices."""
    low, high = np.quantile(observed, [0.001, 0.999]) + np.array([-1, 1]) * (observed.std() / 2)

    def density(values: Floats) -> Floats:
        return np.histogram(values, BINS, (low, high))[0] * BINS / (len(values) * (high - low))

    replicates = np.array([density(values) for values in simulated])
    return pa.table(
        {
            "log_price": low + (np.arange(BINS) + 0.5) * (high - low) / BINS,
            "observed_density": density(observed),
            "fitted_density": density(fitted),
            "simulated_density": replicates.mean(axis=0),
        }
    )

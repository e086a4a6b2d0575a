"""Running the Stan program for one model."""

import tempfile
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from stallwise.analyses.prices.categories.hierarchy import Hierarchy
from stallwise.numerics.arrays import SEED, Floats

PROGRAM = Path(__file__).with_name("categories.stan")
CHAINS = 4
# Warm-up, draws and target acceptance. Few categories give the spreads long tails, which need the later tries.
TRIES = ((250, 750, 0.85), (1000, 2500, 0.99), (2000, 5000, 0.999))
GOOD_R_HAT, GOOD_ESS = 1.008, 600
# The categories' own lines are exact given the spreads, so few draws of those are enough.
KEPT_DRAWS = 200


@dataclass(frozen=True)
class ConditionalDraws:
    """Draws of the spreads, each with the normal posterior of (intercept, slope, context) that follows from it."""

    spreads: Floats
    line_mean: Floats
    line_covariance: Floats


@dataclass(frozen=True)
class Posterior(ConditionalDraws):
    # A column of all the draws for each shared parameter, and a row of diagnostics for each.
    draws: pa.Table
    diagnostics: pa.Table


def sample(hierarchy: Hierarchy) -> Posterior:
    names = hierarchy.shape.parameters()
    for warmup, draws, acceptance in TRIES:
        options = {"iter_warmup": warmup, "iter_sampling": draws, "adapt_delta": acceptance, "show_progress": False}
        variables, summary, divergences = _run(hierarchy, "sample", chains=CHAINS, **options)
        r_hat, ess = (summary.loc[names, column].to_numpy() for column in ("R_hat", "ESS_bulk"))
        if not divergences and r_hat.max() <= GOOD_R_HAT and ess.min() >= GOOD_ESS:
            break
    # Stratified by the most variable spread, which leaves less Monte Carlo error than thinning would.
    order = np.argsort(variables["spreads"][:, np.argmax(variables["spreads"][:, :3].std(axis=0))], kind="stable")
    kept = order[((np.arange(KEPT_DRAWS) + 0.5) * len(order) / KEPT_DRAWS).astype(int)]
    diagnostics = {"parameter": names, "r_hat": r_hat, "ess_bulk": ess, "divergences": [divergences] * len(names)}
    return Posterior(
        **{field.name: variables[field.name][kept] for field in fields(ConditionalDraws)},
        draws=pa.table({name: variables[name] for name in names}),
        diagnostics=pa.table(diagnostics),
    )


def posterior_mode(hierarchy: Hierarchy) -> ConditionalDraws:
    """One draw, with the spreads at their mode. It is instant, and enough to compare point predictions."""
    variables = _run(hierarchy, "optimize", jacobian=True, require_converged=False)[0]
    return ConditionalDraws(*(np.asarray(variables[field.name])[None] for field in fields(ConditionalDraws)))


def _run(hierarchy: Hierarchy, method: str, **options: Any) -> tuple[dict[str, Any], Any, int]:
    from stallwise.runtime.stan import stan_program

    with stan_program(PROGRAM) as program, tempfile.TemporaryDirectory() as folder:
        fit = getattr(program, method)(
            hierarchy.stan_data(), inits=0.5, seed=SEED, sig_figs=12, output_dir=folder, **options
        )
        if method != "sample":
            return fit.stan_variables(), None, 0
        return fit.stan_variables(), fit.summary(), int(fit.method_variables()["divergent__"].sum())

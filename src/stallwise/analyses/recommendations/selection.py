"""Training the ranker on validation trials, and giving up the signals that do not earn their time."""

from dataclasses import replace

import numpy as np

from stallwise.analyses.recommendations.candidates import DEPTHS
from stallwise.analyses.recommendations.evaluation import collect_choices
from stallwise.analyses.recommendations.holdout import Trials
from stallwise.analyses.recommendations.lists import Recommender
from stallwise.analyses.recommendations.logit import Choices, Logit
from stallwise.analyses.recommendations.ranking import Ranker

# Those that may go, the slowest first. Each one's features start with its name.
OPTIONAL_SIGNALS = ("links", "embedding", "shared", "content", "recent", "next")
SIGNALS = sorted({*DEPTHS, *OPTIONAL_SIGNALS})
MIN_TRIALS = 1000
# A signal stays if a trial's log loss rises this much without it, or if it alone finds this share of the hits.
USEFUL_LOSS, USEFUL_HITS = 0.01, 0.04


def trained(recommender: Recommender, validation: Trials, is_frugal: bool) -> Recommender:
    """With few users, whose lists take no time, a signal that does not help merely gets no weight."""
    if not len(validation) or not (choices := collect_choices(recommender, validation)).trial_count:
        return recommender
    logit, signals = Logit.fit(choices), recommender.signals
    if is_frugal and choices.trial_count >= MIN_TRIALS and (idle := _idle_signals(logit, choices)):
        signals = [signal for signal in signals if signal not in idle]
        features = {name: values for name, values in choices.features.items() if not name.startswith(idle)}
        choices = replace(choices, features=features)[_is_found_without(choices, idle)]
        logit = Logit.fit(choices)
    return replace(recommender, signals=signals, ranker=Ranker(logit.weights).boosted(choices, must_gain=is_frugal))


def _idle_signals(logit: Logit, choices: Choices) -> tuple[str, ...]:
    def cost(signals: tuple[str, ...]) -> np.ndarray:
        loss = logit.loss_without([name for name in logit.weights if name.startswith(signals)])
        return np.array([loss, 1 - _is_found_without(choices, signals)[choices.is_hit].mean()])

    idle: tuple[str, ...] = ()
    for signal in OPTIONAL_SIGNALS:
        is_given = any(name.startswith(signal) for name in logit.weights)
        if is_given and all(cost((*idle, signal)) - cost(idle) < (USEFUL_LOSS, USEFUL_HITS)):
            idle = (*idle, signal)
    return idle


def _is_found_without(choices: Choices, signals: tuple[str, ...]) -> np.ndarray:
    ranks = (
        values for name, values in choices.features.items() if name.endswith("_rank") and not name.startswith(signals)
    )
    return np.any(list(ranks), axis=0)

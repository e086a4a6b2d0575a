"""A probe on a sentence encoder, which tells whether what a short comment says about an identity is hostile.

Without the identity word little is left of such a comment, and often no word that the labelled ones have taught.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import logit

from stallwise.analyses.toxicity.identities import REACH, Identities
from stallwise.analyses.toxicity.probe import Probe, balanced_order, fit_probe
from stallwise.numerics.arrays import Floats, unit_rows
from stallwise.text.encoder import Encoder

# It learns from texts up to the first length, and judges those up to the second.
MAX_LEARNED_CHARACTERS, MAX_JUDGED_CHARACTERS = 200, 300
MIN_EXAMPLES, PRIOR_SD = 50, 2.0

_encoder = cache(Encoder)


@dataclass(frozen=True)
class SecondOpinion:
    encoder: str
    # Of any label.
    probe: Probe

    def added_to(self, leads: Floats, texts: pa.ChunkedArray) -> Floats:
        """Only the texts whose lead it could take across zero are encoded."""
        rows = np.flatnonzero((np.abs(leads) < REACH) & (pc.utf8_length(texts).to_numpy() <= MAX_JUDGED_CHARACTERS))
        leads = leads.copy()
        if len(rows):
            states = unit_rows(_encoder(self.encoder).mean_states(texts.take(rows).to_pylist()))
            leads[rows] += np.clip(self.probe.logits(states)[:, 0], -REACH, REACH)
        return leads


def fit_second_opinion(
    encoder: Encoder, identities: Identities, texts: pa.ChunkedArray, labels: Floats, most_texts: int
) -> SecondOpinion | None:
    """None where too few of the texts are short."""
    short = np.flatnonzero(pc.utf8_length(texts).to_numpy() <= MAX_LEARNED_CHARACTERS)
    is_toxic = (labels[short] == 1).any(axis=1)
    if min(is_toxic.sum(), (~is_toxic).sum()) < MIN_EXAMPLES:
        return None
    sample = balanced_order(is_toxic)[:most_texts]
    sampled = texts.take(short[sample])
    remaining, (rows, remainders) = np.array(sampled.to_pylist(), object), identities.removed(sampled)
    remaining[rows] = remainders.to_pylist()
    probe = fit_probe(unit_rows(encoder.mean_states(remaining.tolist())), 1.0 * is_toxic[sample, None], PRIOR_SD)
    # The sample has more than its share of toxic comments.
    excess = logit(is_toxic[sample].mean()) - logit(is_toxic.mean())
    return SecondOpinion(encoder.name, replace(probe, intercepts=probe.intercepts - excess))

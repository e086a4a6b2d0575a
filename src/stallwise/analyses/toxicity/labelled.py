"""The labelled comments, or a sample of them that keeps the rare labels."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.numerics.arrays import Booleans, Floats, Integers
from stallwise.runs.analysis import Split
from stallwise.runs.context import Context
from stallwise.runs.sampling import HashSample
from stallwise.runtime.database import Relation, literal
from stallwise.text.tokens import MAX_CHARACTERS

# The memory that a comment takes while all are worked on at once.
ROW_BYTES = f"1000 + 18 * least(strlen(text), {MAX_CHARACTERS})"
# A rarer label's toxic comments are oversampled, until they are this share of the sample or there are no more.
RARE_SHARE = 0.02


@dataclass(frozen=True)
class Labelled:
    comments: pa.Table
    names: list[str]
    # Comments by labels, with NaN where one is unknown.
    labels: Floats
    # False for a comment that was sampled only for its rare label. It is learned from, and never measured on.
    is_representative: Booleans
    # For each label, what undoes its oversampling on the log odds: the prior correction of a case-control study.
    offsets: Floats

    def rows_of(self, split: Split) -> Integers:
        is_usable = self.is_representative | (split == "train")
        return np.flatnonzero((self.comments["split"].to_numpy() == split) & is_usable)


def read_labelled(context: Context, labelled: Relation, wanted: list[str]) -> Labelled:
    """Of the `wanted` labels, those that some comment has."""
    share = context.memory.affordable_share("Fitting toxicity", labelled, ROW_BYTES)
    uniform, of_toxic = HashSample(share), dict.fromkeys(wanted, HashSample(1))
    if not uniform.is_whole:
        total, uniform = len(labelled), HashSample(share / (1 + RARE_SHARE * len(wanted)))
        for name in wanted:
            rate = max(len(labelled.filter(_is_toxic(name))), 1) / total
            of_toxic[name] = HashSample(min(uniform.share * max(RARE_SHARE / rate, 1), 1))
        is_case = " or ".join(f"({_is_toxic(name)} and {of_toxic[name].holds('copy_hash')})" for name in wanted)
        kept = labelled.filter(f"{uniform.holds('copy_hash')} or {is_case}").select("copy_hash").set_alias("kept")
        labelled = labelled.join(kept, "copy_hash", "semi")
    comments = labelled.order("comment_id").to_arrow_table()
    if not uniform.is_whole:
        context.notes.memory_sample(len(comments), total, "labelled comments")

    def is_in(sample: HashSample) -> Booleans:
        return sample.has(comments["copy_hash"].to_numpy())

    given = {}
    for name in wanted:
        values = pc.map_lookup(comments["labels"], name, "first").cast(pa.float64()).to_numpy()
        # The other labels of an oversampled comment count as unknown, which leaves their samples uniform.
        given[name] = np.where(is_in(uniform) | ((values == 1) & is_in(of_toxic[name])), values, np.nan)
    names = [name for name, values in given.items() if np.isfinite(values).any()]
    labels = np.array([given[name] for name in names]).reshape(len(names), len(comments)).T
    offsets = np.log([uniform.share / of_toxic[name].share for name in names])
    return Labelled(comments, names, labels, is_in(uniform), offsets)


def _is_toxic(label: str) -> str:
    return f"labels[{literal(label)}]::double = 1"

"""How much a text says, and how: counts of its words, characters, punctuation, capitals and stop words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.numerics.arrays import Floats, positions
from stallwise.text.characters import PUNCTUATION, UPPER_CASE, CharacterClass
from stallwise.text.tokens import Tokens

# The stop words of any language are its commonest ones.
STOP_WORDS = 30


def text_counts(name: str, tokens: Tokens, vocabulary: pa.Table) -> dict[str, Floats]:
    cased, words = tokens.cased, tokens.words
    characters = cased.totals(pc.utf8_length(cased.types).to_numpy())

    def share(counted: CharacterClass) -> Floats:
        return cased.totals(counted.counts(cased.types)) / np.maximum(characters, 1)

    is_stop_word = positions(words.types, vocabulary["term"][:STOP_WORDS]) >= 0
    return {
        f"{name}_words": words.lengths.astype(float),
        f"{name}_characters": characters,
        f"{name}_punctuation": share(PUNCTUATION),
        f"{name}_capitals": share(UPPER_CASE),
        f"{name}_stop_words": words.totals(is_stop_word) / np.maximum(words.lengths, 1),
    }

"""How much a text says, and how: counts of its words, characters, punctuation, capitals and stop words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.numerics.arrays import Floats, positions
from stallwise.numerics.lookup import once_per_object
from stallwise.text.characters import PUNCTUATION, UPPER_CASE, CharacterClass
from stallwise.text.tokens import Tokens, TokenStream

# The stop words of any language are its commonest ones.
STOP_WORDS = 30


def text_counts(name: str, tokens: Tokens, vocabulary: pa.Table) -> dict[str, Floats]:
    words = tokens.words
    is_stop_word = positions(words.types, vocabulary["term"][:STOP_WORDS]) >= 0
    counts = {"words": words.lengths.astype(float), **_character_counts(tokens.cased)}
    counts["stop_words"] = words.totals(is_stop_word) / np.maximum(words.lengths, 1)
    return {f"{name}_{counted}": values for counted, values in counts.items()}


@once_per_object
def _character_counts(cased: TokenStream) -> dict[str, Floats]:
    characters = cased.totals(pc.utf8_length(cased.types).to_numpy())

    def share(counted: CharacterClass) -> Floats:
        return cased.totals(counted.counts(cased.types)) / np.maximum(characters, 1)

    return {"characters": characters, "punctuation": share(PUNCTUATION), "capitals": share(UPPER_CASE)}

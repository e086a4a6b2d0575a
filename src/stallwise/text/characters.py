"""Patterns on single characters. Arrow compiles a pattern in each call, which for a Unicode class takes a millisecond.

So for a few texts, what the patterns make of each character is found once and remembered.
"""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from stallwise.numerics.arrays import Integers

FEW_TEXTS = 1000


class Replacer:
    """Applies each replacement in turn. A pattern may match a run of characters only if a run of its replacements,
    such as spaces, would do as well.
    """

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self._replacements = replacements
        self._by_code_point: dict[int, str] = {}

    def __call__(self, texts: pa.Array) -> pa.Array:
        if len(texts) > FEW_TEXTS:
            return self._by_pattern(texts)
        values = texts.to_pylist()
        if new := [character for character in set("".join(values)) if ord(character) not in self._by_code_point]:
            self._by_code_point |= dict(zip(map(ord, new), self._by_pattern(pa.array(new)).to_pylist(), strict=True))
        return pa.array([value.translate(self._by_code_point) for value in values], texts.type)

    def _by_pattern(self, texts: pa.Array) -> pa.Array:
        for pattern, replacement in self._replacements.items():
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        return texts


class CharacterClass:
    def __init__(self, name: str) -> None:
        self._without_others = Replacer({rf"\P{{{name}}}+": ""})

    def counts(self, texts: pa.Array) -> Integers:
        return pc.utf8_length(self._without_others(texts)).to_numpy()


LETTERS, UPPER_CASE, PUNCTUATION = CharacterClass("L"), CharacterClass("Lu"), CharacterClass("P")

"""Which language a text is in, since a pretrained model knows only some."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from stallwise.numerics.arrays import Booleans

# Short texts fit many languages a little, so a language must be this much less likely than another to be ruled out.
UNLIKELY = 0.01
# The share of texts, or of a vocabulary, that makes one language theirs.
MOST = 0.8


def may_be_in(languages: Sequence[str], texts: Sequence[str]) -> Booleans:
    """`languages` are ISO 639-1 codes. None at all stands for any."""
    if not languages:
        return np.ones(len(texts), bool)
    rankings = (dict(_identifier().rank(text[:400])) for text in texts)
    return np.array([max(each[code] for code in languages) >= UNLIKELY * max(each.values()) for each in rankings], bool)


def known_languages(codes: Sequence[Any]) -> list[str]:
    """A model card's codes, such as pt-BR. None at all if any is one that cannot be told, or says `multilingual`."""
    languages = sorted({str(code).lower().partition("-")[0] for code in codes})
    return languages if set(languages) <= set(_identifier().nb_classes) else []


def language_of_words(vocabulary: Sequence[str]) -> list[str]:
    """The one language that most of a tokenizer's whole words are in, or none."""
    words = [token for token in vocabulary if token.isalpha() and len(token) > 3]
    samples = [" ".join(words[start : start + 200]) for start in range(0, len(words), 200)]
    counts = Counter(_identifier().classify(sample)[0] for sample in samples)
    return [language for language, count in counts.items() if count >= MOST * len(samples)]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

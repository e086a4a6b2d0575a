"""Whether a text is English, which is all that the default pretrained models know."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

# Short texts fit many languages a little, so English must be this much less likely than another to be ruled out.
UNLIKELY = 0.01


def may_be_english(texts: Iterable[str]) -> np.ndarray:
    rankings = (_identifier().rank(text[:400]) for text in texts)
    return np.array([dict(ranking)["en"] >= UNLIKELY * ranking[0][1] for ranking in rankings], bool)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

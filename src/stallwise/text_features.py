"""TF-IDF of words and word pairs in any script, with a vocabulary that can be stored as a table."""

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

MAX_TERMS = 100_000

# Thai, Japanese and Chinese put no spaces between words, so there a character is a token and a pair is a word.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# \w leaves out the vowel signs of Indic scripts and Arabic, which would cut their words apart.
_TOKEN = rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0966-\u0dff])+"


def _counter(**options: object) -> CountVectorizer:
    return CountVectorizer(token_pattern=_TOKEN, ngram_range=(1, 2), dtype=np.float32, **options)


def learn_vocabulary(texts: list[str]) -> tuple[pa.Table, sp.csr_matrix]:
    """The terms found in two texts or more with their inverse document frequency, and the texts' TF-IDF rows."""
    counter = _counter()
    if any(map(counter.build_analyzer(), texts)):
        counts, terms = counter.fit_transform(texts), counter.get_feature_names_out()
    else:
        counts, terms = sp.csr_matrix((len(texts), 0), dtype=np.float32), np.array([], object)
    text_counts = counts.getnnz(axis=0)
    kept = np.argsort(-text_counts, kind="stable")[: min(MAX_TERMS, np.sum(text_counts >= 2))]
    idf = 1 + np.log((1 + len(texts)) / (1 + text_counts[kept]))
    vocabulary = pa.table({"term": pa.array(terms[kept], pa.string()), "idf": idf.astype(np.float32)})
    return vocabulary, _weighted(counts[:, kept], vocabulary)


def tfidf(texts: list[str], vocabulary: pa.Table) -> sp.csr_matrix:
    if not len(vocabulary):
        return sp.csr_matrix((len(texts), 0), dtype=np.float32)
    return _weighted(_counter(vocabulary=vocabulary["term"].to_pylist()).transform(texts), vocabulary)


def _weighted(counts: sp.csr_matrix, vocabulary: pa.Table) -> sp.csr_matrix:
    counts.data = (1 + np.log(counts.data)) * vocabulary["idf"].to_numpy()[counts.indices]
    return normalize(counts, copy=False) if counts.nnz else counts

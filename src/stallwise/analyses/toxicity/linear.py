"""Logistic regression on words, pairs and character n-grams, with priors from naive Bayes (as in NB-SVM)."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from scipy.special import logit

from stallwise.numerics.arrays import Floats
from stallwise.numerics.factored import Block, Factored
from stallwise.numerics.solvers import solve_logistics
from stallwise.text.ngrams import learn_ngrams, ngram_rows
from stallwise.text.tfidf import learn_words, word_rows
from stallwise.text.tokens import Tokens

INTERCEPT_PRIOR_SD = 10


@dataclass(frozen=True)
class Vectorizer:
    words: pa.Table
    ngrams: pa.Table

    def design(self, tokens: Tokens) -> Factored:
        return _with_constant(word_rows(tokens.words, self.words), ngram_rows(tokens.chunks, self.ngrams))


@dataclass(frozen=True)
class LinearModel:
    """Both have a column for each label."""

    coefficients: Floats
    offsets: Floats

    def logits(self, design: Factored) -> Floats:
        return design.times(self.coefficients) + self.offsets


def learn_design(tokens: Tokens) -> tuple[Vectorizer, Factored]:
    (words, word_matrix), (ngrams, ngram_block) = learn_words(tokens.words), learn_ngrams(tokens.chunks)
    return Vectorizer(words, ngrams), _with_constant(word_matrix, ngram_block)


def fit_linear(design: Factored, labels: Floats, start: LinearModel | None = None) -> LinearModel:
    """A term's prior is the wider, the larger its naive Bayes log-count ratio (Wang and Manning 2012)."""
    classes = [(labels == value).astype(np.float32) for value in (0, 1)]
    harmless, toxic = ((design.transposed_times(rows) + 1) / (rows.sum(axis=0) + 1) for rows in classes)
    prior_sds = np.hypot(np.log(toxic / harmless), 1)
    prior_sds[-1] = INTERCEPT_PRIOR_SD
    offsets = logit((classes[1].sum(axis=0) + 1) / (np.sum(classes, axis=(0, 1)) + 2))
    warm_start = start.coefficients if start else None
    return LinearModel(solve_logistics(design, labels, prior_sds, offsets, warm_start), offsets)


def _with_constant(words: sp.csr_matrix, ngrams: Block) -> Factored:
    return Factored([Block(words), ngrams, Block(sp.csr_matrix(np.ones((words.shape[0], 1), np.float32)))])

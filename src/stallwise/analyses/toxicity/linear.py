"""Logistic regression on words, pairs and character n-grams, with priors from naive Bayes (as in NB-SVM)."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from scipy.special import logit

from stallwise.numerics.arrays import Floats, unit_rows
from stallwise.numerics.factored import Block, Factored
from stallwise.numerics.solvers import solve_logistics
from stallwise.text.counts import text_counts
from stallwise.text.ngrams import learn_ngrams, ngram_rows
from stallwise.text.tfidf import learn_words, word_rows
from stallwise.text.tokens import Tokens

INTERCEPT_PRIOR_SD = 10
# So many of the commonest words share their weights through their vectors.
MAX_SHARING_WORDS = 10_000


@dataclass(frozen=True)
class Vectorizer:
    words: pa.Table
    ngrams: pa.Table

    def design(self, tokens: Tokens) -> Factored:
        words, ngrams = word_rows(tokens.words, self.words), ngram_rows(tokens.chunks, self.ngrams)
        return Factored([Block(words), ngrams, _style(tokens, self.words)])


@dataclass(frozen=True)
class LinearModel:
    """Both have a column for each label."""

    coefficients: Floats
    offsets: Floats

    def logits(self, design: Factored) -> Floats:
        return design.times(self.coefficients) + self.offsets


def learn_design(tokens: Tokens) -> tuple[Vectorizer, Factored]:
    (words, word_matrix), (ngrams, ngram_block) = learn_words(tokens.words), learn_ngrams(tokens.chunks)
    return Vectorizer(words, ngrams), Factored([Block(word_matrix), ngram_block, _style(tokens, words)])


def fit_linear(
    design: Factored, labels: Floats, word_vectors: Floats | None, start: LinearModel | None = None
) -> LinearModel:
    """A term's prior is the wider, the larger its naive Bayes log-count ratio (Wang and Manning 2012).

    With pretrained `word_vectors`, a word's weight is its own plus a linear function of its vector. So a word that few
    labelled comments have counts as those of like meaning do.
    """
    classes = [(labels == value).astype(np.float32) for value in (0, 1)]
    harmless, toxic = ((design.transposed_times(rows) + 1) / (rows.sum(axis=0) + 1) for rows in classes)
    prior_sds = np.hypot(np.log(toxic / harmless), 1)
    prior_sds[-1] = INTERCEPT_PRIOR_SD
    offsets = logit((classes[1].sum(axis=0) + 1) / (np.sum(classes, axis=(0, 1)) + 2))
    warm_start = start.coefficients if start else None
    if word_vectors is None:
        return LinearModel(solve_logistics(design, labels, prior_sds, offsets, warm_start), offsets)

    vectors = unit_rows(word_vectors[:MAX_SHARING_WORDS])
    shared = Block(design.blocks[0].left[:, : len(vectors)], vectors)
    prior_sds = np.pad(prior_sds, [(0, shared.width), (0, 0)], constant_values=1)
    found = solve_logistics(Factored([*design.blocks, shared]), labels, prior_sds, offsets)
    coefficients = found[: design.shape[1]]
    coefficients[: len(vectors)] += vectors @ found[design.shape[1] :]
    return LinearModel(coefficients, offsets)


def _style(tokens: Tokens, words: pa.Table) -> Block:
    """A text's length, capitals and punctuation, each on about the scale of a word, and last a constant."""
    counts = text_counts("text", tokens, words)
    shares = np.sqrt([counts["text_capitals"], counts["text_punctuation"]])
    return Block(
        sp.csr_matrix(
            np.transpose([np.log1p(counts["text_words"]) / 5, *shares, np.ones(len(tokens))]), dtype=np.float32
        )
    )

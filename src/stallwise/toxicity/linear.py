"""Logistic regression on words, pairs and character n-grams, each let weigh more the more it leans to one class."""

import numpy as np
import scipy.sparse as sp
from scipy.special import logit

from stallwise.arrays import Floats
from stallwise.factored import Block, Factored
from stallwise.modelling.interface import Model
from stallwise.ridge import solve_logistics
from stallwise.text.tfidf import gram_rows, learn_grams, learn_words, word_rows
from stallwise.text.tokens import Tokens


def learn_matrix(tokens: Tokens) -> tuple[Model, Factored]:
    (words, word_matrix), (grams, gram_block) = learn_words(tokens.words), learn_grams(tokens.chunks)
    return {"words": words, "grams": grams}, _with_constant(Block(word_matrix), gram_block)


def fit(matrix: Factored, labels: Floats, start: Floats | None = None) -> Model:
    """The prior scales are naive Bayes log-count ratios, as in Wang and Manning 2012."""
    sides = [(labels == side).astype(np.float32) for side in (0, 1)]
    clean, toxic = ((matrix.transposed_times(side) + 1) / (side.sum(axis=0) + 1) for side in sides)
    scales = np.hypot(np.log(toxic / clean), 1)
    scales[-1] = 10
    offsets = logit((sides[1].sum(axis=0) + 1) / (np.sum(sides, axis=(0, 1)) + 2))
    return {
        "weights": solve_logistics(matrix, labels, scales, offsets, start),
        "offsets": offsets,
    }


def logits(model: Model, matrix: Factored) -> Floats:
    return matrix.times(model["weights"]) + model["offsets"]


def matrix_of(model: Model, tokens: Tokens) -> Factored:
    return _with_constant(Block(word_rows(tokens.words, model["words"])), gram_rows(tokens.chunks, model["grams"]))


def _with_constant(words: Block, grams: Block) -> Factored:
    return Factored([words, grams, Block(sp.csr_matrix(np.ones((words.left.shape[0], 1), np.float32)))])

"""A shallow autoencoder with tied, unit-length weights (ELSA, Vancura et al. 2022) and input dropout, in TensorFlow."""

import numpy as np
import scipy.sparse as sp

from stallwise.numerics.arrays import SEED, Floats, scale_columns, unit_rows
from stallwise.numerics.factored import Block, Factored, truncated_svd
from stallwise.numerics.top_k import strongest
from stallwise.runtime.tensorflow_setup import cosine_adam, tf

MAX_FACTORS, LINKS = 640, 400
# With a factor for every listing the autoencoder could copy its input, and would learn nothing.
LISTINGS_PER_FACTOR = 8
# A step's cost is mostly the catalogue's size, so more users make larger batches, not more steps.
STEPS = 20
MIN_BATCH_USERS, MIN_EPOCHS = 1600, 3
LEARNING_RATE = 0.006
DROPOUT = 0.3


def neural_embeddings(interactions: sp.csr_matrix) -> Floats:
    factors = int(np.clip(interactions.shape[1] // LISTINGS_PER_FACTOR, 2, MAX_FACTORS))
    return train_embeddings(interactions[interactions.getnnz(1) > 0], factors)


def neural_links(embeddings: Floats) -> sp.csr_matrix:
    return strongest(lambda rows: embeddings[rows] @ embeddings.T, len(embeddings), LINKS)


def train_embeddings(liked: sp.csr_matrix, factors: int) -> Floats:
    """Unit rows A, one for each listing, such that a user's likes x are rebuilt by x (A A' - I)."""
    random = np.random.default_rng(SEED)
    batch_users = min(liked.shape[0], max(MIN_BATCH_USERS, MIN_EPOCHS * liked.shape[0] // STEPS))
    # Starting from the singular vectors takes a third of the steps that a random start does.
    by_listing = unit_rows(scale_columns(liked.T.tocsr(), np.maximum(liked.getnnz(1), 1) ** -0.5))
    weights = tf.Variable(unit_rows(truncated_svd(Factored([Block(by_listing)]), factors, 2)[0]))
    optimizer = cosine_adam([weights], LEARNING_RATE, STEPS)
    batch_shape = tf.SparseTensorSpec([None, liked.shape[1]], tf.float32)

    def update(whole: tf.SparseTensor, shown: tf.SparseTensor) -> None:
        with tf.GradientTape() as tape:
            loss = reconstruction_loss(tf.math.l2_normalize(weights, axis=1), whole, shown)
        optimizer.apply(tape.gradient(loss, [weights]), [weights])

    compiled_update = tf.function(update, input_signature=[batch_shape, batch_shape], autograph=False)
    for _ in range(STEPS):
        users = random.choice(liked.shape[0], batch_users, replace=False)
        batch = liked[np.sort(users)].tocoo()
        compiled_update(_tensor(batch, np.ones(batch.nnz, bool)), _tensor(batch, random.random(batch.nnz) > DROPOUT))
    return tf.math.l2_normalize(weights, axis=1).numpy()


def reconstruction_loss(embeddings: tf.Tensor, whole: tf.SparseTensor, shown: tf.SparseTensor) -> tf.Tensor:
    """Minus the mean cosine between users' likes and what is rebuilt from the shown ones, which are among them.

    Both products follow from the hidden layer and A'A, so no batch is ever as wide as the catalogue.
    """
    hidden = _times(shown, embeddings)
    shown_count = tf.sparse.reduce_sum(shown, axis=1)
    overlap = tf.reduce_sum(hidden * _times(whole, embeddings), axis=1) - shown_count
    gram = tf.matmul(embeddings, embeddings, transpose_a=True)
    rebuilt_square = tf.reduce_sum(hidden * (hidden @ gram - 2 * hidden), axis=1) + shown_count
    return -tf.reduce_mean(
        overlap * tf.math.rsqrt(tf.maximum(rebuilt_square * tf.sparse.reduce_sum(whole, axis=1), 1e-6))
    )


def _times(ones: tf.SparseTensor, embeddings: tf.Tensor) -> tf.Tensor:
    """A sum of rows, for which TensorFlow has a faster kernel than for a sparse product."""
    users, listings = tf.unstack(tf.cast(ones.indices, tf.int32), axis=1)
    return tf.sparse.segment_sum(embeddings, listings, users, num_segments=ones.dense_shape[0])


def _tensor(batch: sp.coo_matrix, kept: np.ndarray) -> tf.SparseTensor:
    places = np.column_stack([batch.row[kept], batch.col[kept]]).astype(np.int64)
    return tf.SparseTensor(places, batch.data[kept], batch.shape)

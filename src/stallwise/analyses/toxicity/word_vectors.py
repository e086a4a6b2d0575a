"""The vectors that the LSTM's words start from: the encoder's or else gensim's, and a GloVe file's."""

import gzip
from pathlib import Path

import numpy as np
import pyarrow as pa

from stallwise.numerics.arrays import SEED, Floats
from stallwise.runtime.errors import UserError
from stallwise.text.encoder import Encoder
from stallwise.text.tokens import TokenStream

DIMENSIONS, COMBINED_DIMENSIONS = 50, 64
MAX_EPOCHS = 8
# The principal components are those of so many of the commonest words.
COMMON_WORDS = 5000


def from_file(path: str, words: pa.Array) -> Floats:
    """A row for each word, of NaN where the file lacks it. word2vec's text format, with its header line, works too."""
    wanted, found = {word: at for at, word in enumerate(words.to_pylist())}, {}
    file = Path(path).expanduser()
    try:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
            for line in lines:
                word, _, numbers = line.partition(" ")
                if word in wanted and " " in numbers.strip() and not numbers[0].isalpha() and numbers[:2] != ". ":
                    found[wanted[word]] = np.array(numbers.split(), np.float32)
        rows = np.stack(list(found.values())) if found else None
    except (OSError, ValueError, EOFError) as error:
        raise UserError(f"word_vectors_path is {path}, which cannot be read as GloVe text: {error}.") from error
    if rows is None:
        raise UserError(f"word_vectors_path is {path}, which has a vector for none of the comments' words.")
    vectors = np.full((len(words), rows.shape[1]), np.nan, np.float32)
    vectors[list(found)] = rows
    return _standard(vectors)


def from_text(stream: TokenStream, words: pa.Array, most_words: int) -> Floats:
    """word2vec, which reads about `most_words` in all its epochs."""
    from gensim.models import Word2Vec

    types = np.array(stream.types.to_pylist(), object)
    texts = np.split(types[stream.ids[:most_words]], stream.offsets[1 : np.searchsorted(stream.offsets, most_words)])
    epochs = int(np.clip(most_words // len(stream.ids), 1, MAX_EPOCHS))
    # A second worker would make the result depend on timing.
    options = {"min_count": 1, "window": 8, "alpha": 0.05, "workers": 1, "seed": SEED}
    trained = Word2Vec([text.tolist() for text in texts], vector_size=DIMENSIONS, epochs=epochs, **options).wv
    vectors = np.array(
        [trained[word] if word in trained else np.full(DIMENSIONS, np.nan) for word in words.to_pylist()]
    )
    return _standard(vectors)


def from_encoder(encoder: Encoder, words: pa.Array) -> Floats:
    return combined(_standard(encoder.word_vectors(words.to_pylist())))


def combined(*vectors: Floats) -> Floats:
    """The leading principal components of all, since the LSTM's time grows with the vectors' width."""
    joined = np.nan_to_num(np.hstack(vectors))
    common = joined[:COMMON_WORDS]
    return _standard(joined @ np.linalg.eigh(common.T @ common)[1][:, -COMBINED_DIMENSIONS:])


def _standard(vectors: Floats) -> Floats:
    vectors -= np.nanmean(vectors, axis=0)
    return (3 * vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)).astype(np.float32)

"""Pretrained models' files, and their outputs, which are kept by text so that none is computed twice."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
import pyarrow as pa

from stallwise.numerics.arrays import Floats, Integers, as_column, dense_rows, positions
from stallwise.runtime.errors import UserError
from stallwise.runtime.progress import REPEAT_SECONDS, log, step

# What is computed is saved after each so many texts, so that an interrupted build loses little.
SAVED_TEXTS = 512
# The commits of the default models, so that a change on the hub changes no result.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "unitary/toxic-bert": "4d6c22e74ba2fdd26bc4f7238f50766b045a0d94",
}


class Unreachable(UserError):
    """The model is not on this machine, and cannot be fetched."""


class VectorStore(Protocol):
    """Outputs by key and by the hash of a text. A key is purpose/model, and a table has text_hash and vector."""

    def find(self, key: str, hashes: pa.Array) -> pa.Table: ...

    def save(self, key: str, vectors: pa.Table) -> None: ...

    def keep_only(self, key: str, hashes: pa.Array) -> None:
        """Forgets every other text and model of the key's purpose."""


def model_file(model: str, *names: str) -> Path:
    """The first of these files that the model has. `model` is a folder, or NAME[@REVISION] on Hugging Face."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        for name in (name for name in names if (folder / name).is_file()):
            return folder / name
        raise UserError(f"The folder {model} holds no {' or '.join(names)}.")

    from huggingface_hub import hf_hub_download

    repository, _, revision = model.partition("@")
    download, problem = partial(hf_hub_download, repository, revision=revision or REVISIONS.get(repository)), ""
    for is_offline, name in ((is_offline, name) for is_offline in (True, False) for name in names):
        try:
            with step(f"Fetching {model}"):
                return Path(download(name, local_files_only=is_offline))
        except Exception as error:  # the hub's and its HTTP library's errors share no base class
            problem = type(error).__name__
    raise Unreachable(
        f"{model} is no folder, and could not be downloaded ({problem}), perhaps as this machine is offline"
    )


@contextmanager
def loading(path: Path) -> Iterator[None]:
    """Whatever goes wrong within is put down to this file of a model."""
    try:
        yield
    except Exception as error:  # those of ONNX Runtime, tokenizers and safetensors share no base class
        raise UserError(
            f"{path} is damaged, or is no model that Stallwise can run ({type(error).__name__}). "
            f"If it was downloaded, delete {path.resolve()}, and the next build fetches it again."
        ) from error


def equal_lengths(token_ids: list[list[int]], most_tokens: int) -> Iterator[tuple[Integers, Integers]]:
    """Batches of texts of one length, which need no padding: their places, and their tokens."""
    lengths = np.array([len(ids) for ids in token_ids])
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, -(-len(rows) // max(most_tokens // max(length, 1), 1))):
            yield batch, np.array([token_ids[row] for row in batch])


def text_hashes(texts: list[str]) -> pa.Array:
    return pa.array([hashlib.md5(text.encode(), usedforsecurity=False).hexdigest() for text in texts], pa.string())


def cached_vectors(
    store: VectorStore,
    key: str,
    texts: list[str],
    compute: Callable[[list[str]], Floats],
    doing: str,
    is_all: bool = True,
) -> Floats:
    """Computes only those that the store lacks. `is_all` says that it need keep no others."""
    hashes = text_hashes(texts)
    if is_all:
        store.keep_only(key, hashes)
    tables = [store.find(key, hashes)]
    first = np.unique(positions(hashes, hashes))
    missing = first[positions(hashes.take(first), tables[0]["text_hash"]) < 0]
    # Texts of like length share a batch. The parts are taken in a mixed order, which makes the estimate fair.
    by_length = missing[np.argsort([len(texts[at]) for at in missing], kind="stable")]
    parts = [by_length[start : start + SAVED_TEXTS] for start in range(0, len(missing), SAVED_TEXTS)]
    started = reported = time.monotonic()
    for done, at in enumerate(np.random.default_rng(0).permutation(len(parts)), start=1):
        vectors = compute([texts[row] for row in parts[at]]).astype(np.float32)
        computed = pa.table({"text_hash": hashes.take(parts[at]), "vector": as_column(vectors)})
        tables.append(computed.cast(tables[0].schema))
        store.save(key, tables[-1])
        if (now := time.monotonic()) - reported > REPEAT_SECONDS / 2 and done < len(parts):
            reported, minutes = now, (now - started) * (len(parts) / done - 1) / 60
            log.info(
                "%s: %.0f%% of %d texts, about %.1f min to go", doing, 100 * done / len(parts), len(missing), minutes
            )
    found = pa.concat_tables(tables)
    return dense_rows(found["vector"])[positions(hashes, found["text_hash"])]

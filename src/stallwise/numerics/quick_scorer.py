"""Predicting with LightGBM's trees by QuickScorer (Lucchese et al. 2015), which takes no branch for a row.

A tree's leaves are bits, from left to right. A split at which a row goes right clears those of its left subtree, and
the lowest bit that all the splits leave is the row's leaf. So each feature's value selects one mask for every tree.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from stallwise.numerics.arrays import Floats, slices

MAX_LEAVES, BLOCK_ROWS = 32, 1024
_ALL_LEAVES = 2**MAX_LEAVES - 1
# LightGBM's decision types of a numeric split that treats no value as missing.
_PLAIN_SPLITS = {"0", "2"}


class QuickScorer:
    """For small trees on numeric features that are never missing, from LightGBM's text."""

    def __init__(self, text: str) -> None:
        sections = text.partition("end of trees")[0].split("\nTree=")[1:]
        trees = [{key: value.split() for key, _, value in _lines(section)} for section in sections]
        self._values = np.zeros((len(trees), MAX_LEAVES))
        splits = defaultdict(list)
        for number, tree in enumerate(trees):
            if len(tree["leaf_value"]) > MAX_LEAVES or not {*tree["decision_type"]} <= _PLAIN_SPLITS:
                raise ValueError(f"a tree has over {MAX_LEAVES} leaves, or splits on categories or missing values")
            leaves, masks = _layout(tree)
            self._values[number, : len(leaves)] = [float(tree["leaf_value"][leaf]) for leaf in leaves]
            for node, mask in masks.items():
                splits[int(tree["split_feature"][node])].append((float(tree["threshold"][node]), number, mask))
        self._features = {feature: _tables(each, len(trees)) for feature, each in splits.items()}

    def __call__(self, columns: Floats) -> Floats:
        """`columns` is of float32, and is read fastest if it is stored by columns."""
        bins = [
            (columns[:, feature] > thresholds[:, None]).sum(axis=0, dtype=np.uint16)
            for feature, (thresholds, _) in self._features.items()
        ]
        predictions, firsts = np.empty(len(columns)), MAX_LEAVES * np.arange(len(self._values))
        for rows in slices(len(columns), BLOCK_ROWS):
            leaves = np.full((rows.stop - rows.start, len(firsts)), _ALL_LEAVES, np.uint32)
            for (_, masks), passed in zip(self._features.values(), bins, strict=True):
                leaves &= masks.take(passed[rows], axis=0)
            lowest = np.bitwise_count(~leaves & (leaves - 1))
            predictions[rows] = self._values.take(firsts + lowest).sum(axis=1)
        return predictions


def _lines(section: str) -> Iterator[tuple[str, str, str]]:
    return (line.partition("=") for line in section.splitlines())


def _layout(tree: dict[str, list[str]]) -> tuple[list[int], dict[int, int]]:
    """The leaves from left to right, and each split's mask. A negative child is the complement of a leaf's number."""
    leaves: list[int] = []
    masks = {}

    def visit(node: int) -> None:
        if node < 0:
            leaves.append(~node)
        else:
            first = len(leaves)
            visit(int(tree["left_child"][node]))
            masks[node] = _ALL_LEAVES - (2 ** len(leaves) - 2**first)
            visit(int(tree["right_child"][node]))

    visit(0 if tree["left_child"] else ~0)
    return leaves, masks


def _tables(splits: list[tuple[float, int, int]], tree_count: int) -> tuple[Floats, np.ndarray]:
    """One feature's thresholds in order, and every tree's mask for a value that is above none, one, two... of them."""
    thresholds, trees, cleared = zip(*splits, strict=True)
    distinct, places = np.unique(thresholds, return_inverse=True)
    masks = np.full((len(distinct) + 1, tree_count), _ALL_LEAVES, np.uint32)
    np.bitwise_and.at(masks, (places + 1, np.array(trees)), np.array(cleared, np.uint32))
    # Rounded down, so that a float32 is above the one exactly where it is above the other.
    single = distinct.astype(np.float32)
    return np.where(single > distinct, np.nextafter(single, -np.inf), single), np.bitwise_and.accumulate(masks)

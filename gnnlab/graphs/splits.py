"""The split for graphs that come without one, or with a part of one."""

from collections.abc import Sequence

import numpy as np

from gnnlab.errors import InputError
from gnnlab.graphs.graph import UNLABELLED, Array, Split

TRAIN_PER_CLASS = 20
TRAIN_SHARE = 0.2
MOST_VAL = 500
MOST_TEST = 1_000
FEWEST_EVENED = 90  # which leaves 30 nodes to validate on
PARTS = ("training", "validation", "test")


def draw_split(labels: Array, notes: list[str] | None = None) -> Split:
    """20 training nodes per class, 500 for validation and 1,000 for testing, drawn with seed 0.

    A small class trains on a fifth of its nodes, and at least one. A small graph validates on a
    third of the rest. Each part gets a node as long as three are labelled.
    """
    rng = np.random.default_rng(0)
    nodes = rng.permutation(np.flatnonzero(labels != UNLABELLED))
    trains = np.zeros(len(nodes), dtype=bool)
    for label in np.unique(labels[nodes]):
        members = np.flatnonzero(labels[nodes] == label)
        trains[members[: min(TRAIN_PER_CLASS, int(np.ceil(TRAIN_SHARE * len(members))))]] = True
    trains[np.flatnonzero(trains)[max(len(nodes) - 2, 0) :]] = False
    rest = rng.permutation(nodes[~trains])  # afresh: its front has been drained of small classes
    if len(evened := _evened(rest, labels[rest])) < len(rest) and notes is not None:
        notes.append("One class has most nodes, so validation and testing take fewer of it.")
    rest = evened
    num_val = min(MOST_VAL, max(1, len(rest) // 3))
    parts = nodes[trains], rest[:num_val], rest[num_val : num_val + MOST_TEST]
    return Split(*(np.sort(part) for part in parts))


def _evened(nodes: Array, classes: Array) -> Array:
    """A class with over two thirds of the nodes keeps only as many as all the others have.

    Else a collapsed model that names it would beat one that has learned from even classes.
    """
    is_largest = classes == np.bincount(classes, minlength=1).argmax()
    others = int((~is_largest).sum())
    most = max(others, FEWEST_EVENED - others)
    if not others or is_largest.sum() <= max(2 * others, most):
        return nodes
    kept = np.flatnonzero(~is_largest | (np.cumsum(is_largest) <= most))
    places = np.zeros(len(nodes))  # dealt in turn, so that every stretch has each class's share
    for label in np.unique(classes):
        members = kept[classes[kept] == label]
        places[members] = (np.arange(len(members)) + 0.5) / len(members)
    return nodes[kept[np.argsort(places[kept], kind="stable")]]


def labelled_parts(parts: Sequence[Array], labels: Array) -> Split:
    """A user's split without its unlabelled nodes. Raises InputError if its parts overlap."""
    split = Split(*(part[labels[part] != UNLABELLED] for part in parts))
    if len(np.unique(nodes := np.concatenate(split))) < len(nodes):
        raise InputError("its training, validation and test nodes overlap.")
    return split


def completed(labels: Array, parts: Sequence[Array]) -> tuple[Split, list[str]]:
    """A user's split with its empty parts drawn, and a note on each. No test node is trained on.

    They come from the nodes left over. If there are none, validation and test share the
    nodes that the other has, and the training nodes stay as they are.
    """
    rng, given, notes = np.random.default_rng(0), list(parts), []
    for index in [index for index, part in enumerate(parts) if not len(part)]:
        spare = labels.copy()
        spare[np.concatenate(given).astype(int)] = UNLABELLED
        left, source = rng.permutation(np.flatnonzero(spare != UNLABELLED)), "those left over"
        if index == 0:
            given[0] = draw_split(spare).train if len(left) > 2 else left
        elif len(left):
            share = len(left) if index == 2 or len(given[2]) else max(1, len(left) // 3)
            given[index] = left[: min(share, MOST_VAL if index == 1 else MOST_TEST)]
        else:
            other = 3 - index
            donor, source = rng.permutation(given[other]), f"its {PARTS[other]} nodes"
            count = min(max(1, len(donor) // 3), MOST_VAL) if index == 1 else len(donor) // 2
            given[index], given[other] = donor[:count], donor[count:]
        notes.append(f"It names no {PARTS[index]} nodes: drew {len(given[index]):,} from {source}.")
    if not all(map(len, given)):
        missing = PARTS[[len(part) for part in given].index(0)]
        raise InputError(f"its split leaves no labelled nodes for {missing}.")
    return Split(*(np.sort(part) for part in given)), notes

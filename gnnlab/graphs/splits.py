"""The split for graphs that come without one."""

import numpy as np

from gnnlab.graphs.graph import UNLABELLED, Array, Split

TRAIN_PER_CLASS = 20
TRAIN_SHARE = 0.2
MOST_VAL = 500
MOST_TEST = 1_000


def draw_split(labels: Array) -> Split:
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
    num_val = min(MOST_VAL, max(1, len(rest) // 3))
    parts = nodes[trains], rest[:num_val], rest[num_val : num_val + MOST_TEST]
    return Split(*(np.sort(part) for part in parts))

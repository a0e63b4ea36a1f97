"""What a linear probe on propagated features cannot see, though it lies within one hop."""

import numpy as np
import scipy.sparse as sp

from gnnlab.analysis.probe import fit_quietly
from gnnlab.graphs.graph import Array, Graph, Matrix

MOST_TRAINING_NODES = 1_000
MOST_SCORED_NODES = 1_000


def nearby_accuracy(graph: Graph, x: Matrix) -> float:
    """A kernel classifier's best: on a node's row, with its neighbours' mean, or on its degree.

    So it reads an XOR, and neighbours that are of another class as a rule.
    """
    from sklearn.svm import SVC

    rng = np.random.default_rng(0)
    train = rng.permutation(graph.split.train)[:MOST_TRAINING_NODES]
    nodes = np.concatenate([train, rng.permutation(graph.split.val)[:MOST_SCORED_NODES]])
    labels, count, degrees = graph.labels[nodes], len(train), graph.degrees[nodes]
    if len(set(labels[:count])) < 2:
        return 0.0
    means = sp.diags_array(1 / np.maximum(degrees, 1)) @ graph.adjacency[nodes] @ x
    own, theirs, by_degree = (
        _distances(rows, count) for rows in (x[nodes], means, np.log1p(degrees)[:, None])
    )
    found = []
    for kernel in (np.exp(-2 * d) for d in (own, (own + theirs) / 2, by_degree)):
        fit_quietly(fitted := SVC(kernel="precomputed"), kernel[:count], labels[:count])
        found.append(np.mean(fitted.predict(kernel[count:]) == labels[count:]))
    return float(max(found))


def _distances(rows: Matrix, count: int) -> Array:
    """Squared, from each row to the first `count`, as a share of the mean among those."""
    from sklearn.metrics.pairwise import euclidean_distances

    found = euclidean_distances(rows, rows[:count], squared=True)
    return found / (found[:count].mean() or 1)

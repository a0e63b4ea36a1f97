"""A linear classifier as a measuring instrument: how much do these features say of the class?"""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from scipy.sparse.csgraph import dijkstra

from gnnlab.analysis.diffusion import Diffusion, Variant
from gnnlab.analysis.filters import hop_weights
from gnnlab.analysis.rows import row_lengths
from gnnlab.errors import InputError
from gnnlab.graphs.features import dense, scaled
from gnnlab.graphs.graph import Array, Graph, Matrix
from gnnlab.models.kernels.sparse import Sparse

# Deep propagation leaves the classes in faint directions, which only a light penalty lets it read.
PENALTIES = (0.1, 0.003)
MOST_TRAINING_NODES = 5_000
MOST_MOVED = 400  # columns
# A probe could magnify without bound, as no model can. So it reads through noise of this size,
# as a share of the features' own.
NOISE = 1e-3
MOST_WORK = 4e10  # multiplications; a huge graph stops short of k = 1,024
_ABSENT = -1e4


def fit_quietly(classifier: Any, x: Array, labels: Array) -> None:
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", message=".*number of unique classes.*")
        classifier.fit(x, labels)


def fit_probes(x: Matrix, labels: Array, classes: int) -> Iterator[tuple[Array, Array]]:
    """Weights and biases of a logistic regression, at each penalty. The scale of x is ignored."""
    from sklearn.linear_model import LogisticRegression

    present = np.unique(labels)
    blank = np.zeros((x.shape[1], classes))
    absent = np.where(np.isin(np.arange(classes), present), 0, _ABSENT)
    if len(present) == 1:
        yield blank, absent
        return
    x, basis = dense(x).astype(np.float64), None
    centre = x.mean(axis=0)
    spread = row_lengths(x - centre).mean() or 1.0
    x = (x - centre) / spread
    if x.shape[1] > len(x):  # the best weights lie in the span of the rows
        basis = np.linalg.qr(x.T)[0]
        x = x @ basis
    fitted = LogisticRegression(warm_start=True)
    for penalty in PENALTIES:
        fit_quietly(fitted.set_params(alpha=penalty), x, labels)
        weights, biases = blank.copy(), absent.copy()
        scored = present[-len(fitted.coef_) :]  # of two classes, only the second has a score
        weights[:, scored] = fitted.coef_.T if basis is None else basis @ fitted.coef_.T
        weights /= spread
        biases[scored] = fitted.intercept_ - centre @ weights[:, scored]
        yield weights, biases


class Probed(NamedTuple):
    accuracy: float  # on the validation nodes
    training: float
    right: Array  # for every node


class Prober:
    """Probes on p(M) X, for a symmetric M. With `scale`, on S⁻¹ p(M) S X.

    It moves whichever is narrower: the features, or the training nodes' rows of p(M).
    The validation nodes choose its penalty, as they choose a run's epoch.
    """

    def __init__(
        self, matrix: Matrix, x: Matrix, labels: Array, train: Array, val: Array,
        scale: Array | None = None,
    ) -> None:  # fmt: skip
        self.narrow = x.shape[1] <= min(len(train), MOST_MOVED)
        most = MOST_TRAINING_NODES if self.narrow else MOST_MOVED
        self.train, self.val = np.random.default_rng(0).permutation(train)[:most], val
        self.step, self.x, self.labels = Sparse.of(matrix), x, labels
        self.scale = np.ones((len(labels), 1)) if scale is None else scale[:, None]
        self.noise = NOISE * float(row_lengths(x[self.train]).mean()) / np.sqrt(x.shape[1])
        everyone = np.arange(len(labels))[:, None]
        self.start = dense(x) * self.scale if self.narrow else everyone == self.train

    def after_steps(self, steps: Sequence[int]) -> Iterator[Probed]:
        """For Mᵏ, at each of some rising k."""
        moved, has_settled = self.start, False
        negligible = 0.01 * NOISE * np.linalg.norm(moved) / max(steps[-1], 1)  # a change per step
        for before, k in pairwise([0, *steps]):
            if not has_settled and (gap := k - before):
                earlier, moved = moved, self._filtered(moved, hop_weights("plain", gap, 0))
                has_settled = bool(np.linalg.norm(moved - earlier) < gap * negligible)
            yield self._probed(moved, hop_weights("plain", k, 0))

    def after_filter(self, weights: Array) -> Probed:
        return self._probed(self._filtered(self.start, weights), weights)

    def within(self, adjacency: Matrix, radii: Sequence[int]) -> float:
        """The best accuracy on the mean over all nodes within one of some numbers of hops."""
        nodes, count = np.concatenate([self.train, self.val]), len(self.train)
        hops = dijkstra(adjacency, indices=nodes, unweighted=True, limit=max(radii))
        labels, found = self.labels[nodes], []
        for radius in radii:
            near = sp.csr_array(hops <= radius, dtype=np.float32)
            rows = dense(near @ self.x) / near.sum(axis=1)[:, None]
            for weights, biases in fit_probes(rows[:count], labels[:count], labels.max() + 1):
                predicted = (rows[count:] @ weights + biases).argmax(axis=1)
                found.append(np.mean(predicted == labels[count:]))
        return float(max(found))

    def _filtered(self, columns: Array, weights: Array) -> Array:
        first = torch.tensor(columns, dtype=torch.float32).contiguous()
        total = float(weights[-1]) * first
        for weight in weights[-2::-1]:  # Horner's rule
            total = (self.step @ total).add_(first, alpha=weight) if weight else self.step @ total
        return total.numpy()

    def _probed(self, moved: Array, filter_weights: Array) -> Probed:
        x, scale, train, labels = self.x, self.scale, self.train, self.labels
        rows = moved[train] if self.narrow else (x.T @ (moved * scale)).T
        rng = np.random.default_rng(0)
        rows = rows / scale[train] + self.noise * rng.standard_normal(rows.shape, np.float32)
        rights = []
        for weights, biases in fit_probes(rows, labels[train], labels.max() + 1):
            if self.narrow:
                scores = moved @ weights
            else:
                scores = self._filtered(x @ weights * scale, filter_weights)
            mixing = np.linalg.qr(weights, mode="r")  # what the weights make of noise on every row
            blur = self.noise * rng.standard_normal((len(labels), len(mixing))) @ mixing
            rights.append((scores / scale + blur + biases).argmax(axis=1) == labels)
        right = max(rights, key=lambda one: one[self.val].sum())
        return Probed(
            right[self.val].sum().item() / max(len(self.val), 1), float(right[train].mean()), right
        )


@dataclass(frozen=True)
class ProbeCurve:
    steps: Array
    accuracy: Array
    majority: float


def probe_by_step(graph: Graph, variant: Variant) -> ProbeCurve:
    """Test accuracy of a probe on Â^k X, for k = 0, 1, 2, 4, … 1,024."""
    diffusion = Diffusion(graph, variant)
    train, val, test = (np.flatnonzero(np.isin(diffusion.nodes, part)) for part in graph.split)
    if not (len(train) and len(test)):
        raise InputError("The probe needs labelled nodes to train and test on.")
    labels, x = graph.labels[diffusion.nodes], scaled(graph.features)[diffusion.nodes]
    prober = Prober(diffusion.matrix, x, labels, train, val, diffusion.coordinates)
    work = (prober.start.shape[1] + graph.num_classes) * diffusion.matrix.nnz
    steps = [0, *(2**p for p in range(11) if 2**p * work < MOST_WORK)]
    accuracies = [found.right[test].mean() for found in prober.after_steps(steps)]
    majority = graph.majority_share(diffusion.nodes[test])
    return ProbeCurve(np.array(steps), np.array(accuracies), majority)

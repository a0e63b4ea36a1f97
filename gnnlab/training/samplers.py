"""Train on a sample of the neighbours. These save work; they do not cure over-smoothing.

Each sampler returns the nodes that a batch touches, in order, and an Adjacency among them whose
`propagate` is an unbiased estimate of the full graph's.
"""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gnnlab.graphs.graph import Array, Graph
from gnnlab.graphs.sampling import thinned
from gnnlab.models.adjacency import Adjacency
from gnnlab.models.kernels.sparse import Features, Sparse, filled

FAN_OUTS = (25, 10)  # GraphSAGE's: the first hop, then every further one
FASTGCN_NODES = 400
VRGCN_NEIGHBOURS = 2

type Batch = tuple[Array, Adjacency]


def sample_batch(
    sampler: str,
    graph: Graph,
    targets: Array,
    depth: int,
    rng: np.random.Generator,
    history: list[Array],
    size: int | None = None,
    skips: bool = False,
) -> Batch:
    """`size` overrides the sampler's usual one. VR-GCN updates `history` in place.

    With `skips`, a node's layer may read its own earlier ones, so those are computed too.
    """
    if sampler == "vrgcn":  # it samples only the change since each node was last computed
        nodes, estimates, computed = _layer_by_layer(
            graph, targets, depth, lambda rows: thinned(rows, size or VRGCN_NEIGHBOURS, rng), True
        )
        return nodes, _ControlVariate(estimates, graph.a_hat[nodes], nodes, computed, history)
    if sampler == "fastgcn":
        return fastgcn_batch(graph, targets, depth, rng, size, skips)
    return neighbour_batch(graph, targets, depth, rng, size)


def neighbour_batch(
    graph: Graph, targets: Array, depth: int, rng: np.random.Generator, size: int | None = None
) -> Batch:
    """Each node draws its neighbours once, when it is first reached, for all layers."""
    own = sp.diags_array(graph.a_hat.diagonal(), format="csr")
    nodes = frontier = np.unique(targets)
    blocks = []
    for hop in range(depth):
        others = sp.csr_array(graph.a_hat[frontier] - own[frontier])
        blocks.append((frontier, thinned(others, size or FAN_OUTS[min(hop, 1)], rng)))
        frontier = np.setdiff1d(blocks[-1][1].indices, nodes)
        nodes = np.union1d(nodes, frontier)
        if not len(frontier):
            break
    rows = np.concatenate([rows for rows, _ in blocks])
    sampled = _among(nodes, rows, sp.vstack([block for _, block in blocks], format="csr"))
    return nodes, Adjacency(sampled, estimate=sampled + own[nodes][:, nodes])


def fastgcn_batch(
    graph: Graph,
    targets: Array,
    depth: int,
    rng: np.random.Generator,
    size: int | None,
    skips: bool,
) -> Batch:
    """Each layer draws one set of nodes for the whole batch, with q(u) ∝ ‖Â[:, u]‖².

    As in the authors' code, only the neighbours of the layer above can be drawn.
    """
    draws = size or FASTGCN_NODES
    importance = (graph.a_hat**2).sum(axis=0)

    def sample(rows: sp.csr_array) -> sp.csr_array:
        candidates = np.unique(rows.indices)
        chances = importance[candidates] / importance[candidates].sum()
        factors = np.zeros(graph.num_nodes)
        factors[candidates] = rng.multinomial(draws, chances) / (draws * chances)
        rows.data *= factors[rows.indices]
        rows.eliminate_zeros()
        return rows

    nodes, estimates, _ = _layer_by_layer(graph, targets, depth, sample, skips)
    return nodes, _Layered(estimates)


class _Layered(Adjacency):
    """Each call of `propagate` is the next layer, with its own sample."""

    def __init__(self, estimates: list[sp.csr_array]) -> None:
        super().__init__(estimates[0])
        self.estimates, self.layer = estimates, -1

    def propagate(self, h: Features) -> Tensor:
        self.layer += 1
        return Sparse.of(self.estimates[self.layer]) @ h


class _ControlVariate(_Layered):
    """P̂ (H − H̄) + Â H̄. The history is of what is propagated, which for a GCN is H W."""

    def __init__(
        self,
        estimates: list[sp.csr_array],
        exact_rows: sp.csr_array,
        nodes: Array,
        computed: list[Array],
        history: list[Array],
    ) -> None:
        super().__init__(estimates)
        self.exact, self.nodes = Sparse.of(exact_rows), nodes
        self.computed, self.history = computed, history

    def propagate(self, h: Features) -> Tensor:
        h, layer = filled(h), self.layer + 1
        if layer == len(self.history):
            self.history.append(np.zeros((self.exact.shape[1], h.shape[1]), dtype=np.float32))
        old, fresh = self.history[layer], self.computed[layer]
        change = super().propagate(h - torch.from_numpy(old[self.nodes]))
        result = change + self.exact @ torch.from_numpy(old)
        old[fresh] = h.detach().numpy()[np.searchsorted(self.nodes, fresh)]
        return result


def _layer_by_layer(
    graph: Graph,
    targets: Array,
    depth: int,
    sample: Callable[[sp.csr_array], sp.csr_array],
    keeps_rows: bool,
) -> tuple[Array, list[sp.csr_array], list[Array]]:
    """From the output inwards. Returns all the nodes, and by layer Â's estimate and its inputs."""
    nodes = inputs = np.unique(targets)
    layers = []
    for _ in range(depth):
        rows, block = inputs, sample(graph.a_hat[inputs])
        nodes = np.union1d(nodes, block.indices)
        inputs = nodes if keeps_rows else np.unique(block.indices)
        layers.append((rows, block, inputs))
    layers.reverse()
    estimates = [_among(nodes, rows, block) for rows, block, _ in layers]
    return nodes, estimates, [inputs for *_, inputs in layers]


def _among(nodes: Array, rows: Array, block: sp.csr_array) -> sp.csr_array:
    """Some rows of the whole graph's matrix, as a square matrix over `nodes`."""
    entries = block.tocoo()
    places = np.searchsorted(nodes, rows[entries.row]), np.searchsorted(nodes, entries.col)
    return sp.csr_array((entries.data, places), shape=(len(nodes), len(nodes)))

"""How alike the nodes' embeddings are. Every measure here ignores the embeddings' scale."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnlab.analysis.quadrature import lanczos_quadrature, random_probes
from gnnlab.analysis.rows import as_matrix, rescaled, row_lengths, unit_rows
from gnnlab.errors import InputError
from gnnlab.graphs.features import dense
from gnnlab.graphs.graph import Graph, Matrix
from gnnlab.graphs.loading import load_graph

EXACT_SMV_NODES = 3_500
EXACT_RANK_WIDTH = 1_500
_BLOCK = 64


def smv(x: Matrix) -> float:
    """The mean over pairs of nodes of half the distance between their unit-length rows.

    Zero means that all rows are parallel. A large graph is measured on a fixed sample of nodes.
    """
    if x.shape[0] > EXACT_SMV_NODES:
        x = x[np.random.default_rng(0).permutation(x.shape[0])[:EXACT_SMV_NODES]]
    size = x.shape[0]
    left = unit_rows(x)
    if not sp.issparse(left):
        left = (left - left.mean(axis=0)).astype(np.float32)  # centred, small distances survive
    right = sp.csr_array(-2 * left.T) if sp.issparse(left) else np.ascontiguousarray(-2 * left.T)
    squares = row_lengths(left) ** 2
    total = 0.0
    for start in range(0, size, _BLOCK):
        block = dense(left[start : start + _BLOCK] @ right[:, start:])
        block += squares[start:]
        block += squares[start : start + _BLOCK, None]
        np.fill_diagonal(block, 0)
        np.sqrt(np.abs(block, out=block), out=block)
        total += 2 * float(block.sum()) - float(block[:, :_BLOCK].sum())
    return total / 2 / max(size * (size - 1), 1)


def dirichlet_energy(x: Matrix, a_hat: sp.csr_array) -> float:
    """tr(xᵀ (I − Â) x) / ‖x‖², in [0, 2). Repeated propagation drives it to zero."""
    x, peak = rescaled(x)
    return max(1 - float((x * (a_hat @ x)).sum() / (x * x).sum()), 0.0) if peak else 0.0


def effective_rank(x: Matrix) -> float:
    """exp of the entropy of the singular values: 1 for parallel rows, and 0 for all zeros."""
    x, peak = rescaled(x)
    if not peak:
        return 0.0
    tall = x if x.shape[0] >= x.shape[1] else x.T
    if tall.shape[1] <= EXACT_RANK_WIDTH:
        squares = np.linalg.eigvalsh(dense(tall.T @ tall))
        counts = np.ones_like(squares)
    else:
        probes = random_probes(tall.shape[1], 16)
        squares, counts = lanczos_quadrature(lambda v: tall.T @ (tall @ v), probes / 4, steps=60)
    real = squares > 1e-13 * squares.max()
    singular, counts = np.sqrt(squares[real]), counts[real]
    shares = singular / (counts @ singular)
    return max(float(np.exp(-counts @ (shares * np.log(shares)))), 1.0)


def dead_share(x: Matrix) -> float:
    """The share of rows that are all zero."""
    return float(np.mean(abs(x).sum(axis=1) == 0))


@dataclass(frozen=True)
class Measure:
    title: str
    reading: str = ""  # how to read its value
    logarithmic: bool = False
    percent: bool = False


def _measure(of: Callable[[Matrix, Graph], float], *about: Any, **look: Any) -> Any:
    return field(metadata={"of": of, "measure": Measure(*about, **look)})


@dataclass(frozen=True)
class Smoothness:
    """The one table of measures. Charts by layer, sweeps and their columns follow from it."""

    smv: float = _measure(lambda x, _: smv(x), "SMV", "Parallel rows give 0.")
    dirichlet: float = _measure(
        lambda x, graph: dirichlet_energy(x, graph.a_hat),
        "Dirichlet energy / ‖H‖²",
        "Â's limit, with rows in proportion to √(degree + 1), gives 0; equal rows need not.",
    )
    rank: float = _measure(
        lambda x, _: effective_rank(x),
        "Effective rank",
        "A single direction gives 1.",
        logarithmic=True,
    )
    dead: float = _measure(
        lambda x, _: dead_share(x),
        "Dead rows",
        "A dead row is zero in every channel.",
        percent=True,
    )


MEASURES: dict[str, Measure] = {one.name: one.metadata["measure"] for one in fields(Smoothness)}


def smoothness(x: Any, graph: Graph) -> Smoothness:
    """SMV, Dirichlet energy, effective rank and dead rows of x, which has one row per node."""
    graph = load_graph(graph)
    x = as_matrix(x)
    if x.shape[0] != graph.num_nodes:
        raise InputError(f"x has {x.shape[0]:,} rows, but the graph has {graph.num_nodes:,} nodes.")
    return Smoothness(*(one.metadata["of"](x, graph) for one in fields(Smoothness)))

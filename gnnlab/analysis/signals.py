"""Follow one signal through repeated propagation: on the graph, and by frequency."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gnnlab.analysis.diffusion import STEPS, Diffusion, Variant, degree_groups
from gnnlab.analysis.influence import hops_from, surroundings
from gnnlab.analysis.quadrature import lanczos_quadrature
from gnnlab.analysis.spectrum import Spectrum, eigenvector
from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array, Graph

BINS = np.linspace(-1, 1, 25)
MOST_CHANNELS = 10
LANCZOS_STEPS = 200
SETTLED_BELOW = 1e-10
NOTHING_BELOW = 1e-7


@dataclass(frozen=True)
class Signal:
    """The classes' indicators, unless it is one node's impulse or an eigenvector."""

    impulse: int | None = None
    eigen: tuple[int, float] | None = None  # its index in the Spectrum, and its eigenvalue


@dataclass(frozen=True)
class Blending:
    """Arrays by step have one row for each of its steps."""

    signal: Signal
    steps: list[int]
    nodes: Array  # the drawn nodes that take part
    channels: Array  # the class that each channel stands for
    values: Array  # (steps, nodes, channels)
    limit: Array  # (nodes, channels); of a signal that flips, the middle between its two states
    flip: Array  # the same shape: what is added to that at even steps, and taken away at odd ones
    flipping: float  # its size, as a share of the signal's; 0 if the signal settles
    distance: Array  # to the limit, as a share of the distance at k = 0
    predicted: Array  # the same, from the signal's energy by frequency alone
    halved_at: int | None  # the first k at which the distance is at most a half
    energy: Array  # (steps, BINS), as a share of all the energy at k = 0
    by_degree: dict[str, Array]  # one component's median relative distance to the limit
    components: int


def blend(graph: Graph, variant: Variant, signal: Signal, steps: Sequence[int] = STEPS) -> Blending:
    """The step that halves the distance joins `steps`."""
    diffusion = Diffusion(graph, variant)
    start, channels = _start(graph, diffusion, signal)
    limit, flip = diffusion.limit(start), diffusion.flipping(start)
    drawn = graph.on_paper
    if signal.impulse is not None:
        drawn = surroundings(graph, hops_from(graph, [signal.impulse]))
    shown = np.flatnonzero(np.isin(diffusion.nodes, drawn))
    size = np.abs(limit).sum(axis=1)
    strongest = diffusion.components == np.bincount(diffusion.components, size).argmax()
    counted = np.flatnonzero(strongest & (size > NOTHING_BELOW * np.abs(start).max()))
    groups = degree_groups(diffusion.degrees[counted]) if len(counted) else []

    # With rows of equal length together, a product mispredicts far fewer branches.
    order = np.argsort(diffusion.degrees, kind="stable")
    matrix, place = diffusion.matrix[order][:, order], np.argsort(order)
    x, target, first_rest = start[order], limit[order], (start - limit)[order]
    whole, halved_at, products = float(np.linalg.norm(first_rest)), None, 0
    whole = whole if whole > NOTHING_BELOW * np.linalg.norm(start) else np.inf  # it starts there
    taken, values, distance, by_degree = [], [], [], []
    left = float(np.isfinite(whole))
    for k in range(max(steps) + 1):
        if halved_at is None and left <= 0.5:
            halved_at = k
        if k in steps or k == halved_at:
            taken.append(k)
            values.append(x[place[shown]] / diffusion.coordinates[shown, None])
            distance.append(left)
            errors = np.abs(x[place[counted]] - limit[counted]).sum(axis=1) / size[counted]
            by_degree.append([np.median(errors[mask]) for _, mask in groups])
        if left > SETTLED_BELOW:  # a well-knit graph gets there long before the last step
            x, products = matrix @ x, products + 1  # x itself, so that what is zero stays so
            left = float(np.linalg.norm(x - target)) / whole

    # m steps of the quadrature are exact up to k = m, and find the slow patterns well before.
    rounds = min(LANCZOS_STEPS, 3 * len(diffusion.nodes), max(products, 60))
    points, weights = lanczos_quadrature(matrix.dot, first_rest, rounds)
    points = np.clip(points, -1, 1)
    fading = weights * np.abs(points) ** (2 * np.array(taken)[:, None])
    energy = np.array([np.histogram(points, BINS, weights=row)[0] for row in fading])
    energy[:, -1] += (limit**2).sum()
    flipping = float(np.linalg.norm(flip) / np.linalg.norm(start))
    return Blending(
        signal=signal,
        steps=taken,
        nodes=diffusion.nodes[shown],
        channels=channels,
        values=np.array(values, dtype=np.float32),
        limit=(limit[shown] / diffusion.coordinates[shown, None]).astype(np.float32),
        flip=(flip[shown] / diffusion.coordinates[shown, None]).astype(np.float32),
        flipping=flipping if flipping > NOTHING_BELOW else 0.0,
        distance=np.array(distance),
        predicted=np.sqrt(fading.sum(axis=1)) / whole,
        halved_at=halved_at,
        energy=energy / (start**2).sum(),
        by_degree={name: np.array(by_degree)[:, i] for i, (name, _) in enumerate(groups)},
        components=len(np.unique(diffusion.components)),
    )


def blend_eigenvector(
    graph: Graph, variant: Variant, spectrum: Spectrum, rank: int, steps: Sequence[int] = STEPS
) -> Blending:
    """`rank` counts from the largest eigenvalue, and 0 means the largest below 1."""
    if rank > spectrum.with_vectors:
        raise InputError(
            f"There is no eigenvector of rank {rank:,} here: this graph has "
            f"{len(spectrum.eigenvalues):,}, and the first {spectrum.with_vectors:,} are computed."
        )
    index = (rank or min(spectrum.components + 1, spectrum.with_vectors)) - 1
    return blend(graph, variant, Signal(eigen=(index, float(spectrum.eigenvalues[index]))), steps)


def _start(graph: Graph, diffusion: Diffusion, signal: Signal) -> tuple[Array, Array]:
    """The signal in the symmetric matrix's coordinates, and the class of each of its columns."""
    if signal.eigen is not None:
        return eigenvector(diffusion, *signal.eigen)[:, None], np.empty(0, dtype=int)
    if signal.impulse is not None:
        x, channels = (diffusion.nodes == signal.impulse)[:, None], np.empty(0, dtype=int)
        if not x.any():
            raise InputError("That node is outside the largest component.")
    else:
        labels = graph.labels[diffusion.nodes]
        if (labels < 0).all():  # no classes: three colours at random
            labels = np.random.default_rng(0).integers(3, size=len(labels))
        counts = np.bincount(labels[labels >= 0])
        channels = np.argsort(-counts, kind="stable")[: min(MOST_CHANNELS, (counts > 0).sum())]
        x = labels[:, None] == channels
    return x * diffusion.coordinates[:, None], channels

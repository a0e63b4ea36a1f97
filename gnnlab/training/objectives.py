"""What a training step minimises. Each step names the nodes it needs, and scores their rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F  # noqa: N812
from torch import Tensor

from gnnlab.graphs.graph import Array, Graph

BATCH_SIZE = 128
ANCHORS = 4_096
WALK_LENGTH = 3
NEGATIVES = 10


@dataclass(frozen=True)
class TrainingStep:
    nodes: Array
    loss: Callable[[Tensor], Tensor]  # of the model's output at `nodes`


def supervised_steps(graph: Graph, rng: np.random.Generator, batched: bool) -> list[TrainingStep]:
    """Cross-entropy on the training nodes: all at once, or in shuffled mini-batches."""

    def step(nodes: Array) -> TrainingStep:
        labels = torch.from_numpy(graph.labels[nodes]).long()
        return TrainingStep(nodes, lambda logits: F.cross_entropy(logits, labels))

    train = graph.split.train
    if not batched:
        return [step(train)]
    return [
        step(part) for part in np.array_split(rng.permutation(train), -(-len(train) // BATCH_SIZE))
    ]


def unsupervised_steps(graph: Graph, rng: np.random.Generator, batched: bool) -> list[TrainingStep]:
    """Pull each node towards one that a short walk from it meets, and push it from a few others.

    The negatives are uniform, and shared by the whole batch. No label is read. Their terms are
    averaged: summed, as in the papers, they outweigh the pull ten to one and all embeddings
    shrink to zero. Rows are centred, or an offset that all share would rule the dot products.
    """
    anchors = rng.permutation(graph.num_nodes)[: 4 * BATCH_SIZE if batched else ANCHORS]
    contexts, lengths = anchors.copy(), rng.integers(1, WALK_LENGTH + 1, size=len(anchors))
    for length in range(WALK_LENGTH):
        moving = (lengths > length) & (graph.degrees[contexts] > 0)
        here = contexts[moving]
        contexts[moving] = graph.adjacency.indices[
            graph.adjacency.indptr[here] + rng.integers(graph.degrees[here])
        ]
    negatives = rng.integers(graph.num_nodes, size=NEGATIVES)

    def loss(rows: Tensor) -> Tensor:
        rows = rows - rows.mean(dim=0)
        anchor, context, negative = rows.split([len(anchors), len(anchors), NEGATIVES])
        together = F.softplus(-(anchor * context).sum(dim=1))  # −ln σ(hᵢ · hⱼ)
        return (together + F.softplus(anchor @ negative.t()).mean(dim=1)).mean()

    return [TrainingStep(np.concatenate([anchors, contexts, negatives]), loss)]

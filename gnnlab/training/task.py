"""A graph as tensors: what a model is trained and tested on."""

from functools import cached_property, lru_cache

import scipy.sparse as sp
import torch

from gnnlab.graphs.features import scaled
from gnnlab.graphs.graph import Graph, Matrix
from gnnlab.models.adjacency import Adjacency
from gnnlab.models.operators import Features
from gnnlab.models.sparse import Sparse
from gnnlab.settings import Settings


class Task:
    def __init__(self, graph: Graph, inputs: Matrix) -> None:
        self.graph, self.inputs = graph, inputs
        self.labels = torch.from_numpy(graph.labels).long()
        self.train, self.val, self.test = (torch.from_numpy(part).long() for part in graph.split)
        self.adj = Adjacency(graph.adjacency)

    @cached_property
    def x(self) -> Features:
        return as_features(self.inputs)


def as_features(inputs: Matrix) -> Features:
    return Sparse.of(inputs) if isinstance(inputs, sp.csr_array) else torch.from_numpy(inputs)


def tasks_for(graph: Graph, settings: Settings) -> tuple[Task, Task]:
    """What training sees, and what evaluation sees."""
    return _tasks(graph)


@lru_cache(maxsize=3)
def _tasks(graph: Graph) -> tuple[Task, Task]:
    task = Task(graph, scaled(graph.features))
    return task, task

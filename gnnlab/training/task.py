"""A graph as tensors: what a model is trained and tested on."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch

from gnnlab.graphs.features import scaled, with_constant
from gnnlab.graphs.given import given_features
from gnnlab.graphs.graph import Graph, Matrix, subgraph
from gnnlab.graphs.noise import with_moved_edges, with_noisy_rows
from gnnlab.graphs.shortcuts import added_edges, with_edges, with_virtual_nodes
from gnnlab.models.adjacency import Adjacency
from gnnlab.models.kernels.sparse import Features, Sparse
from gnnlab.settings import Settings


class Task:
    """`graph` is what the model sees. `real` is the same without virtual nodes, which come last.

    `original` lacks the rewired edges too: a remedy changes the messages, and not the objective.
    """

    def __init__(self, graph: Graph, inputs: Matrix, settings: Settings) -> None:
        self.original = graph
        if settings.rewire:
            graph = with_edges(graph, added_edges(graph, settings.rewire))
        self.real, self.real_inputs = graph, inputs
        if settings.virtual_node:
            graph = with_virtual_nodes(graph)
            blank = sp.csr_array((graph.num_components, inputs.shape[1]), dtype=inputs.dtype)
            is_dense = isinstance(inputs, np.ndarray)
            inputs = (
                np.vstack([inputs, blank.toarray()]) if is_dense else sp.vstack([inputs, blank])
            )
        self.graph, self.inputs = graph, inputs
        self.labels = torch.tensor(graph.labels).long()
        self.train, self.val, self.test = (torch.tensor(part).long() for part in graph.split)
        self.adj = Adjacency(graph.adjacency)
        self.given_x: Any = None
        self._lent: Any = None
        self._version = 0

    @property
    def x(self) -> Features:
        """Runs share a task, so a dense x is lent, and copied anew once a model has changed it."""
        if self._lent is None or getattr(self._lent, "_version", 0) != self._version:
            x = as_features(self.inputs) if self.given_x is None else self.given_x
            self._lent = x.clone() if isinstance(x, torch.Tensor) else x
            self._version = getattr(self._lent, "_version", 0)
        return self._lent


def as_features(inputs: Matrix) -> Features:
    return Sparse.of(inputs) if isinstance(inputs, sp.csr_array) else torch.from_numpy(inputs)


def task_settings(settings: Settings) -> Settings:
    """Those that decide the task."""
    given, noises = settings.given(), ("edge_noise", "feature_noise")
    on = [name for name in (*noises, "inductive", "rewire", "virtual_node") if given.get(name)]
    return settings.only([*on, "seed"] if set(on) & set(noises) else on)


def tasks_for(graph: Graph, settings: Settings, wrapped: bool = False) -> tuple[Task, Task]:
    """What training sees, and what evaluation sees. A wrapped module gets the data as given."""
    return _tasks(graph, task_settings(settings), wrapped)


@lru_cache(maxsize=3)
def _tasks(graph: Graph, settings: Settings, wrapped: bool) -> tuple[Task, Task]:
    edge_noise, feature_noise, seed = settings.edge_noise, settings.feature_noise, settings.seed
    hidden = np.concatenate([graph.split.val, graph.split.test])
    seen = np.setdiff1d(np.arange(graph.num_nodes), hidden) if settings.inductive else None
    as_given = wrapped and bool(graph.given) and not settings.given()
    if as_given and "x" in graph.given:  # these are only measured: the model gets that tensor
        inputs = graph.features if graph.num_features else scaled(graph.features)
    elif wrapped:
        inputs = given_features(graph, seen)
    else:
        inputs = with_constant(scaled(graph.features, seen))
    if feature_noise:
        inputs = with_noisy_rows(inputs, feature_noise, np.random.default_rng([seed, 1]))
    if edge_noise:
        rng = np.random.default_rng([seed, 2])
        graph = replace(
            graph, edges=with_moved_edges(graph.edges, graph.num_nodes, edge_noise, rng)
        )
    full = Task(graph, inputs, settings)
    if as_given:
        full.adj.tensors = {"num_nodes": graph.num_nodes, **graph.given}
        full.given_x = graph.given.get("x")
    return full if seen is None else Task(subgraph(graph, seen), inputs[seen], settings), full

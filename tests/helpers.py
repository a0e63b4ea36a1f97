"""Small graphs, and dense formulas that share no code with the product."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies

from gnnlab.course import clinic
from gnnlab.course.lessons import lessons
from gnnlab.graphs.graph import Graph, numbered, simple_edges
from gnnlab.graphs.splits import draw_split

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is absent")


def small_graph(size, pairs, features=5):
    labels = np.arange(size) % 3
    return Graph(
        "small",
        simple_edges(np.array(pairs), size),
        np.random.default_rng(0).normal(size=(size, features)).astype(np.float32),
        labels,
        ("a", "b", "c")[:size],
        numbered(size),
        draw_split(labels),
    )


@strategies.composite
def graphs(draw, least=1, most=14):
    """Any small graph: disconnected, with isolated nodes, or with no edges at all."""
    size = draw(strategies.integers(least, most))
    node = strategies.integers(0, size - 1)
    return small_graph(size, draw(strategies.lists(strategies.tuples(node, node), max_size=30)))


def dense_a(graph):
    a = np.zeros((graph.num_nodes, graph.num_nodes))
    for u, v in graph.edges:
        a[u, v] = a[v, u] = 1
    return a


def dense_a_hat(graph):
    a = dense_a(graph) + np.eye(graph.num_nodes)
    return a / np.sqrt(np.outer(a.sum(1), a.sum(1)))


def dense_walk(graph):
    a = dense_a(graph) + np.eye(graph.num_nodes)
    return a / a.sum(1, keepdims=True)


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "gnnlab", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=options.pop("cwd", ROOT),
        **options,
    )


def shown_steps():
    """By lesson and step, as a student with seed 0 meets them."""
    return clinic.numbered(lessons(), seed=0)[1]

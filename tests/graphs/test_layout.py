from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from sklearn.neighbors import NearestNeighbors

import gnnlab
from gnnlab.graphs.layout import layout
from tests.helpers import graphs


@given(graphs())
def test_any_graph_fits_the_canvas(graph):
    positions = layout(graph)
    assert positions.shape == (graph.num_nodes, 2)
    assert np.abs(positions).max() <= 1 + 1e-9


def test_communities_lie_apart_and_the_main_component_fills_the_canvas(cora):
    for positions in (cora.positions, layout(replace(cora, positions=None))):
        nearest = NearestNeighbors(n_neighbors=5).fit(positions).kneighbors(return_distance=False)
        assert np.mean(cora.labels[nearest] == cora.labels[:, None]) > 0.6
        main = positions[cora.components == np.bincount(cora.components).argmax()]
        assert (np.ptp(main, axis=0) > 0.7 * np.ptp(positions, axis=0)).all()


@pytest.mark.parametrize("name", ["sbm", "barbell", "core-tree", "grid"])
def test_generated_graphs_train_at_any_size(name):
    assert gnnlab.train(name, depth=2).test_accuracy > 0.75
    for size in (3, 4, 7, 130):
        assert gnnlab.train(name, size=size, epochs=1).graph.num_nodes == size


def test_a_wider_bridge_mixes_faster_and_none_never_does():
    graphs = [gnnlab.load_graph("barbell", bridge=width) for width in (0, 1, 20)]
    assert [graph.num_edges for graph in graphs] == [380, 381, 400]
    assert graphs[0].num_components == 2
    assert gnnlab.spectrum(graphs[1]).rate > gnnlab.spectrum(graphs[2]).rate


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("barbell", {"size": 402}),
        ("barbell", {"size": 900, "bridge": 0}),
        ("barbell", {"size": 3_000, "bridge": 20}),
        ("barbell", {"size": 30_000}),
        ("sbm", {"size": 1_500, "homophily": 0.995}),
    ],
)
def test_a_dense_community_is_a_cloud_of_its_own_and_not_a_dot(name, settings):
    graph = gnnlab.load_graph(name, **settings)
    positions, labels = layout(graph)[graph.on_paper], graph.labels[graph.on_paper]
    dots = np.unique((positions * 100).round(), axis=0)  # each about three pixels wide
    assert len(dots) > 0.7 * len(positions)
    nearest = NearestNeighbors(n_neighbors=5).fit(positions).kneighbors(return_distance=False)
    assert np.mean(labels[nearest] == labels[:, None]) > 0.95

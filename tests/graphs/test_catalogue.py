import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gnnlab
from gnnlab.graphs import catalogue
from gnnlab.graphs.splits import draw_split
from tests.helpers import dense_a_hat, graphs


@pytest.mark.parametrize(
    ("name", "counts", "split"),
    [
        ("cora", (2708, 5278, 1433, 7, 78), (140, 500, 1000)),
        ("citeseer", (3327, 4552, 3703, 6, 438), (120, 500, 1000)),
        ("pubmed", (19717, 44324, 500, 3, 1), (60, 500, 1000)),
        ("karate", (34, 78, 0, 2, 1), (8, 8, 18)),
    ],
)
def test_published_counts(name, counts, split):
    g = gnnlab.load_graph(name)
    assert (g.num_nodes, g.num_edges, g.num_features, g.num_classes, g.num_components) == counts
    assert tuple(map(len, g.split)) == split
    assert g.adjacency.max() == 1
    assert g.credit


def test_citeseer_has_fifteen_unlabelled_nodes_in_no_split():
    graph = gnnlab.load_graph("citeseer")
    assert (graph.labels < 0).sum() == 15
    assert (graph.labels[np.concatenate(graph.split)] >= 0).all()


def test_validation_nodes_have_the_graphs_own_class_shares(cora):
    assert np.bincount(cora.labels[cora.split.train]).tolist() == [20] * 7
    assert cora.majority_share(cora.split.val) == pytest.approx(0.31, abs=0.05)


@pytest.mark.parametrize("homophily", [0, 0.25, 0.8, 1])
def test_the_block_model_has_the_homophily_asked_for(homophily):
    assert gnnlab.load_graph("sbm", homophily=homophily).homophily == pytest.approx(
        homophily, abs=0.03
    )


@given(st.lists(st.integers(-1, 4), min_size=3, max_size=60))
def test_splits_are_disjoint_labelled_and_not_empty(labels):
    labels = np.array(labels)
    split = draw_split(labels)
    nodes = np.concatenate(split)
    assert len(set(nodes)) == len(nodes) == (labels >= 0).sum()
    assert (labels[nodes] >= 0).all()
    assert all(map(len, split)) or (labels >= 0).sum() < 3


@given(graphs())
def test_a_hat_is_the_dense_formula(graph):
    np.testing.assert_allclose(graph.a_hat.toarray(), dense_a_hat(graph))


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(gnnlab.InputError, match="Did you mean 'cora'"):
        gnnlab.load_graph("corra")


def test_the_measures_take_a_name_too_and_a_name_has_no_columns(karate):
    assert gnnlab.spectrum("karate").rate == gnnlab.spectrum(karate).rate
    assert gnnlab.influence("karate", 0, 1).max() == pytest.approx(1 / 17)
    assert gnnlab.load_graph("karate", label="communities").class_names[0] == "Detected community 1"
    for source, options in (("karate", {"label": "age"}), ("", {})):
        with pytest.raises(gnnlab.InputError):
            gnnlab.load_graph(source, **options)


@pytest.mark.parametrize("name", ["sbm", "cora"])  # dense and sparse features
def test_a_graph_cannot_be_changed_under_its_cached_results(name):
    loaded = gnnlab.load_graph(name)
    for graph in (loaded, pickle.loads(pickle.dumps(loaded))):
        arrays = [graph.labels, graph.edges, graph.degrees, graph.node_names, *graph.split]
        for array in (*arrays, graph.features, graph.adjacency, graph.a_hat):
            with pytest.raises(ValueError, match="read-only"):
                array[:1] = 0
        with pytest.raises(ValueError, match="read-only"):
            np.random.default_rng(0).shuffle(graph.labels)
    with pytest.raises(ValueError, match="read-only"):
        loaded.adjacency.data = 0 * loaded.adjacency.data


def test_a_graph_keeps_its_own_copy_and_a_changed_copy_is_another_graph():
    graph = gnnlab.load_graph("sbm")
    features = graph.features.copy()
    same = replace(graph, features=features)
    features[:] = 0
    assert same.digest == graph.digest != replace(graph, features=features).digest
    assert gnnlab.train(replace(graph, features=features)).test_accuracy < 0.4


def test_a_graph_setting_never_undoes_a_change_to_the_graph():
    graph = gnnlab.load_graph("sbm")
    assert gnnlab.load_graph(graph, homophily=0.1).homophily < 0.2
    blank = replace(graph, features=0 * graph.features)
    for setting in ({"homophily": 0.1}, {"label": "communities"}):
        with pytest.raises(gnnlab.InputError, match="already changed"):
            gnnlab.train(blank, **setting)


def test_tabs_that_ask_for_a_large_graph_together_share_one():
    with ThreadPoolExecutor(4) as tabs:
        graphs = list(tabs.map(lambda _: gnnlab.load_graph("barbell", size=20_002), range(4)))
    assert len({id(graph.edges) for graph in graphs}) == 1


def test_a_large_graph_that_is_there_does_not_wait_for_the_making_of_another():
    first = gnnlab.load_graph("barbell", size=20_002)
    with ThreadPoolExecutor(1) as tab, catalogue._making_large:
        assert tab.submit(gnnlab.load_graph, "barbell", size=20_002).result(30).edges is first.edges

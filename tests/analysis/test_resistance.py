import networkx as nx
import numpy as np
import pytest

import gnnlab
from gnnlab.analysis import resistance as module
from gnnlab.analysis.resistance import sensitivity


def scattered(seed):
    """Several components, of which some are single nodes."""
    parts = [nx.gnm_random_graph(14, 18 + seed, seed), nx.path_graph(4), nx.empty_graph(2)]
    return nx.disjoint_union_all(parts)


@pytest.mark.parametrize("iterative", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_resistance_equals_networkx_and_the_pseudoinverse(seed, iterative, monkeypatch):
    if iterative:
        monkeypatch.setattr(module, "MOST_FACTORISED", -2)
    theirs = scattered(seed)
    ours, inverse = gnnlab.load_graph(theirs), np.linalg.pinv(nx.laplacian_matrix(theirs).toarray())
    for u, v in np.random.default_rng(seed).integers(20, size=(40, 2)).tolist():
        found, own = gnnlab.resistance(ours, u, v), nx.node_connected_component(theirs, u)
        if v not in own:
            assert found == np.inf
            continue
        assert found == pytest.approx(inverse[u, u] + inverse[v, v] - 2 * inverse[u, v], abs=1e-6)
        if u != v:
            assert found == pytest.approx(nx.resistance_distance(theirs.subgraph(own), u, v))


@pytest.mark.parametrize("seed", range(4))
def test_sensitivity_equals_the_dense_power(seed):
    theirs = scattered(seed)
    looped = nx.to_numpy_array(theirs) + np.eye(20)
    a_hat = looped / np.sqrt(np.outer(looped.sum(0), looped.sum(0)))
    for source in (seed, 15, 19):
        found = sensitivity(gnnlab.load_graph(theirs), source, 9, np.arange(20))
        dense = [np.linalg.matrix_power(a_hat, k)[source] for k in range(10)]
        np.testing.assert_allclose(found, dense, atol=1e-6)


def test_a_single_node_has_no_resistance_to_itself_and_no_other_position():
    graph = gnnlab.load_graph(nx.empty_graph(1))
    assert gnnlab.resistance(graph, 0, 0) == 0
    assert sensitivity(graph, 0, 3, np.arange(1)).ravel().tolist() == [1] * 4
    with pytest.raises(gnnlab.InputError, match="v "):
        gnnlab.resistance(graph, 0, 1)


def test_a_number_that_is_one_nodes_position_and_anothers_id_is_not_guessed():
    network = nx.Graph(list(nx.karate_club_graph().edges))
    expected = nx.resistance_distance(network, 0, 33)
    assert gnnlab.resistance(network, "0", "33") == pytest.approx(expected)
    assert gnnlab.resistance(gnnlab.load_graph(network), 0, 23) == pytest.approx(expected)
    with pytest.raises(gnnlab.InputError, match="position 33 has the id"):
        gnnlab.resistance(network, 0, 33)


def test_an_edge_that_spells_its_ends_as_floats_joins_the_same_nodes():
    network = nx.empty_graph(3)
    network.add_edges_from(np.array([[0.0, 1.0], [1.0, 2.0]]))
    assert gnnlab.resistance(network, 0, 2) == pytest.approx(2)

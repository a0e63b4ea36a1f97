import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import gnnlab
from gnnlab.analysis.influence import coverage_band, fringe, hub, receptive_fields
from gnnlab.inspection.attribution import jacobian_sums, layer_use, measured_influence
from tests.helpers import dense_walk, graphs


@given(graphs(), st.integers(0, 9))
def test_influence_is_a_row_of_the_walks_power(graph, k):
    node = graph.num_nodes - 1
    expected = np.linalg.matrix_power(dense_walk(graph), k)[node]
    np.testing.assert_allclose(gnnlab.influence(graph, node, k), expected, atol=1e-12)


@given(graphs(), st.integers(1, 4))
def test_a_linear_mean_networks_jacobian_is_the_walk(graph, k):
    h = x = torch.tensor(graph.features, dtype=torch.float64, requires_grad=True)
    for _ in range(k):
        h = torch.tensor(dense_walk(graph)) @ h @ torch.randn(5, 5, dtype=torch.float64)
    sums = jacobian_sums(h, x, 0)
    np.testing.assert_allclose(sums / sums.sum(), gnnlab.influence(graph, 0, k), atol=1e-12)


def test_a_trained_appnps_influence_is_its_theory_and_a_gcns_is_close(karate):
    for model, walk, least in (("appnp", "teleport", 0.9999), ("gcn", "plain", 0.75)):
        run = gnnlab.train(karate, model=model, depth=3)
        assert measured_influence(karate, run.plan, run.outcome, 5, walk).overlap > least


@pytest.mark.parametrize("model", ["jknet", "jknet-concat", "jknet-lstm"])
def test_layer_use_is_a_mean_of_layer_numbers(karate, model):
    run = gnnlab.train(karate, model=model, depth=3, epochs=20)
    found = layer_use(karate, run.plan, run.outcome)
    assert 0 <= found.min() < found.max() <= 3
    if model == "jknet":
        layers = np.array([run.embeddings(layer=layer) for layer in range(4)])
        expected = (layers.argmax(0) * layers.max(0)).sum(1) / layers.max(0).sum(1)
        np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_a_fringe_field_stays_small_and_then_explodes():
    graph = gnnlab.load_graph("core-tree")
    chosen = hub(graph), fringe(graph)
    fields = receptive_fields(graph, chosen, "plain", 0.1)
    within_four = nx.ego_graph(nx.from_scipy_sparse_array(graph.adjacency), chosen[1], 4)
    assert fields.reached[1, 4] == len(within_four)
    coverage = fields.reached / graph.num_nodes
    assert coverage[1, 6] < 0.06 < 0.5 < min(coverage[0, 3], coverage[1, 11])
    assert (fields.influence[0, 2] > 0).tolist() == (fields.distances[0] <= 2).tolist()
    low, middle, high = coverage_band(graph).percentiles[:, 3]
    assert low < middle < high


def test_plain_walks_become_alike_and_teleporting_ones_do_not(karate):
    overlap = receptive_fields(karate, (hub(karate), fringe(karate)), "plain", 0.2).overlap
    assert overlap["plain"][-1] > 0.99 > 0.5 > overlap["teleport"][-1]


@pytest.mark.parametrize(("node", "k"), [(34, 1), (-1, 1), ("zero", 1), (0, -1), (0, 1.5)])
def test_bad_arguments_are_named(karate, node, k):
    with pytest.raises(gnnlab.InputError, match="must be"):
        gnnlab.influence(karate, node, k)

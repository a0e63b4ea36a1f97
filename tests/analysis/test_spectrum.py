import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gnnlab
from gnnlab.analysis import spectrum as module
from gnnlab.analysis.diffusion import Diffusion, Variant, half_life, propagated_matrices
from gnnlab.analysis.filters import hop_weights, lazier, ppnp_response, response
from gnnlab.analysis.probe import Prober, probe_by_step
from gnnlab.analysis.signals import Signal, blend
from gnnlab.graphs.features import dense, scaled
from tests.helpers import dense_a_hat, dense_walk, graphs, small_graph


@given(graphs())
def test_eigenvalues_and_rate_are_the_dense_ones(graph):
    expected = np.linalg.eigvalsh(dense_a_hat(graph))[::-1]
    found = gnnlab.spectrum(graph)
    np.testing.assert_allclose(found.eigenvalues, expected, atol=1e-10)
    assert found.rate == pytest.approx(
        np.abs(expected[graph.num_components :]).max(initial=0), abs=1e-10
    )


@pytest.mark.parametrize(
    ("name", "ones", "rate"),
    [
        ("cora", 78, 0.996379),
        ("citeseer", 438, 0.998744),
        ("pubmed", 1, 0.990520),
        ("karate", 1, 0.896142),
    ],
)
def test_known_values(name, ones, rate):
    found = gnnlab.spectrum(gnnlab.load_graph(name))
    assert (found.eigenvalues > 1 - 1e-9).sum() == ones
    assert found.rate == pytest.approx(rate, abs=1e-6)
    assert found.exact == (name != "pubmed")


def test_the_path_of_three():
    path = small_graph(3, [(0, 1), (1, 2)])
    np.testing.assert_allclose(gnnlab.spectrum(path).eigenvalues, [1, 1 / 2, -1 / 6])
    limit = blend(path, Variant(), Signal(impulse=0)).limit
    np.testing.assert_allclose(limit.ravel(), np.array([2, 6**0.5, 2]) / 7, rtol=1e-6)


def test_the_estimate_for_large_graphs_has_exact_extremes_and_a_close_density(monkeypatch):
    graph = gnnlab.load_graph("core-tree", size=900)
    exact = gnnlab.spectrum(graph)
    monkeypatch.setattr(module, "EXACT_UP_TO", 10)
    estimate = gnnlab.spectrum(graph)
    ends = [0, 1, -1]
    np.testing.assert_allclose(estimate.eigenvalues[ends], exact.eigenvalues[ends], atol=1e-6)
    assert np.abs(estimate.eigenvalues - exact.eigenvalues).mean() < 0.02


def test_a_bipartite_graph_settles_only_with_self_loops():
    grid = gnnlab.load_graph("grid", size=16)
    assert gnnlab.spectrum(grid, self_loops=False).eigenvalues[-1] == pytest.approx(-1)
    assert blend(grid, Variant(self_loops=False), Signal(impulse=0)).distance[-1] > 0.1
    assert blend(grid, Variant(), Signal(impulse=0)).distance[-1] < 1e-9


@given(graphs(), st.booleans())
def test_blending_is_the_dense_power_and_the_prediction_holds(graph, random_walk):
    found = blend(graph, Variant(random_walk=random_walk), Signal(impulse=0))
    step = dense_walk(graph) if random_walk else dense_a_hat(graph)
    for index in (0, 3, 8):
        power = np.linalg.matrix_power(step, found.steps[index])
        np.testing.assert_allclose(found.values[index, :, 0], power[:, 0], atol=1e-6)
    np.testing.assert_allclose(
        found.limit[:, 0], np.linalg.matrix_power(step, 2**14)[:, 0], atol=1e-6
    )
    np.testing.assert_allclose(found.predicted, found.distance, atol=1e-6)
    assert (found.distance <= gnnlab.spectrum(graph).rate ** np.array(found.steps) + 1e-9).all()
    assert found.energy[0].sum() == pytest.approx(1)
    matrices = propagated_matrices(graph, Variant(random_walk=random_walk))
    order = np.ix_(matrices.nodes, matrices.nodes)
    np.testing.assert_allclose(matrices.matrices[2], (step @ step)[order], atol=1e-6)


def test_the_limit_follows_root_degree_and_hubs_get_there_sooner(cora):
    found = blend(cora, Variant(largest_only=True), Signal())
    ratios = found.limit[:, 0] / np.sqrt(cora.degrees[found.nodes] + 1)
    assert ratios.std() < 1e-6 * ratios.mean()
    lowest, *_, highest = found.by_degree.values()
    assert highest[found.steps.index(8)] < lowest[found.steps.index(8)]


@given(graphs(least=2), st.data())
def test_a_clicked_eigenvalue_gets_its_eigenvector(graph, data):
    index = data.draw(st.integers(0, graph.num_nodes - 1))
    value = gnnlab.spectrum(graph).eigenvalues[index]
    vector = module.eigenvector(Diffusion(graph), index, value)
    np.testing.assert_allclose(dense_a_hat(graph) @ vector, value * vector, atol=1e-6)
    assert np.linalg.norm(vector) == pytest.approx(1)


def test_filters_are_their_recurrences():
    values = np.linspace(-1, 1, 9)
    z = np.ones(9)
    for _ in range(7):
        z = 0.8 * values * z + 0.2
    np.testing.assert_allclose(response(hop_weights("teleport", 7, 0.2), values), z)
    np.testing.assert_allclose(
        response(hop_weights("lazy", 7, 0), values), values**2 * ((1 + values) / 2) ** 5, atol=1e-12
    )
    np.testing.assert_allclose(
        response(hop_weights("teleport", 200, 0.2), values), ppnp_response(0.2, values)
    )
    assert ppnp_response(0.2, values).min() > 0.1
    assert 0.996379 ** half_life(0.996379) == pytest.approx(0.5)


def test_the_probe_rises_before_it_falls(cora):
    probe = probe_by_step(cora, Variant())
    accuracy = dict(zip(probe.steps, probe.accuracy, strict=True))
    assert accuracy[0] + 0.15 < accuracy[4] > accuracy[64] > 0.6 > 0.4 > accuracy[1024]


@pytest.mark.parametrize("name", ["karate", "core-tree"])  # wide and narrow features
def test_the_probe_is_logistic_regression_on_the_dense_power(name):
    from sklearn.linear_model import LogisticRegression

    graph = gnnlab.load_graph(name)
    x = dense(scaled(graph.features))
    x = np.linalg.matrix_power(dense_walk(graph), 4) @ x
    train, val, test = graph.split
    x -= x[train].mean(axis=0)
    x /= np.linalg.norm(x[train], axis=1).mean()
    fits = (LogisticRegression(alpha=a).fit(x[train], graph.labels[train]) for a in (0.1, 0.003))
    fitted = max(fits, key=lambda one: one.score(x[val], graph.labels[val]))
    expected = fitted.score(x[test], graph.labels[test])
    assert probe_by_step(graph, Variant(random_walk=True)).accuracy[3] == pytest.approx(
        expected, abs=0.01
    )


@pytest.mark.parametrize("name", ["sbm", "barbell"])
def test_a_probe_that_stops_once_the_signal_has_settled_scores_as_one_that_goes_on(name):
    graph = gnnlab.load_graph(name)
    prober = Prober(graph.a_hat, scaled(graph.features), graph.labels, *graph.split[:2])
    steps = [2**power for power in range(11)]
    by_itself = [next(prober.after_steps([k])).accuracy for k in steps[6:]]
    in_turn = [found.accuracy for found in prober.after_steps(steps)][6:]
    assert in_turn == pytest.approx(by_itself, abs=0.02)


@pytest.mark.parametrize(("alpha", "r"), [(0.1, 0.1), (0.2, 0.8), (0.0, 0.5), (0.3, 0.0)])
def test_a_lazier_walk_is_egnns_recurrence(alpha, r):
    z = np.ones_like(values := np.linspace(-1, 1, 9))
    for _ in range(7):
        z = (1 - alpha - r) * values * z + r * z + alpha
    weights = lazier(hop_weights("teleport", 7, alpha), r / (1 - alpha))
    np.testing.assert_allclose(response(weights, values), z, atol=1e-12)

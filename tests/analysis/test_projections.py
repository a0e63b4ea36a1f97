import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.manifold import trustworthiness

import gnnlab
from gnnlab.analysis.projections import true_scale

RNG = np.random.default_rng(0)
BLOBS = RNG.normal(size=(400, 10)) + 6 * np.eye(10)[np.arange(400) % 4]
FINITE = st.floats(allow_nan=False, allow_infinity=False)


@given(arrays(np.float64, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=FINITE))
def test_any_finite_input_gives_finite_pictures(x):
    for points in (gnnlab.tsne(x), true_scale(x)):
        assert points.shape == (len(x), 2)
        assert np.isfinite(points).all()
    assert np.abs(true_scale(x)).max() <= 1 + 1e-6


@pytest.mark.parametrize("value", [0.0, 1e-40, 7.0])
def test_constant_input_is_one_point(value):
    assert not gnnlab.tsne(np.full((500, 8), value)).any()


@pytest.mark.parametrize("x", [BLOBS, BLOBS * 1e-30, BLOBS + 1e6, BLOBS[:, :1], np.tile(BLOBS, 40)])
def test_neighbours_stay_neighbours_whatever_the_scale_or_width(x):
    assert trustworthiness((x - x.mean(0)) / x.std(), gnnlab.tsne(x)) > 0.95


@pytest.mark.parametrize(("graph", "model"), [("cora", "mlp"), ("citeseer", "appnp")])
@pytest.mark.slow
def test_the_coarse_grid_keeps_neighbours_nearly_as_well_as_the_tree(graph, model, monkeypatch):
    x = gnnlab.train(graph, model=model, epochs=30).embeddings()
    by_grid = gnnlab.tsne(x)
    monkeypatch.setattr("gnnlab.analysis.projections.BARNES_HUT_UP_TO", len(x))
    assert trustworthiness(x, by_grid) > trustworthiness(x, gnnlab.tsne(x)) - 0.01


def test_it_is_the_same_every_time_and_continues_without_a_jump():
    first = gnnlab.tsne(BLOBS)
    assert np.array_equal(first, gnnlab.tsne(BLOBS))
    second = gnnlab.tsne(BLOBS + RNG.normal(scale=0.1, size=BLOBS.shape), start=-first)
    before, after = (picture.reshape(-1, 4, 2).mean(axis=0) for picture in (-first, second))
    assert np.corrcoef(before.ravel(), after.ravel())[0, 1] > 0.95  # each blob keeps its place


def test_continuing_from_the_untrained_picture_is_as_true_as_starting_afresh():
    untrained, trained = (
        gnnlab.train("cora", lr=lr, epochs=30).embeddings() for lr in (1e-9, 0.03)
    )
    continued = gnnlab.tsne(trained, start=gnnlab.tsne(untrained))
    afresh = gnnlab.tsne(trained)
    assert trustworthiness(trained, continued) > trustworthiness(trained, afresh) - 0.005


def test_from_one_frame_of_a_run_to_the_next_the_nodes_keep_their_places():
    earlier, later = (
        gnnlab.train("cora", epochs=epochs, eval_every=epochs).embeddings() for epochs in (60, 65)
    )
    first = -gnnlab.tsne(earlier)
    assert np.corrcoef(first.ravel(), gnnlab.tsne(later, start=first).ravel())[0, 1] > 0.95


def test_collapse_shows_at_true_scale_but_not_in_tsne():
    nearly_parallel = 1 + 1e-3 * BLOBS
    assert np.ptp(true_scale(nearly_parallel)) < 0.01 < 1 < np.ptp(true_scale(BLOBS))
    assert np.ptp(gnnlab.tsne(nearly_parallel)) == pytest.approx(
        np.ptp(gnnlab.tsne(BLOBS)), rel=0.3
    )

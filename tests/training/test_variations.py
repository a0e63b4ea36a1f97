"""Samplers, objectives, remedies and noise."""

import re
from dataclasses import replace

import numpy as np
import pytest

import gnnlab
from gnnlab.analysis.influence import hops_from
from gnnlab.analysis.probe import fit_probes
from gnnlab.experiments.sampling_study import _narrowed, estimate, sampling_study
from gnnlab.graphs.features import dense, scaled
from gnnlab.graphs.noise import with_moved_edges, with_noisy_rows
from gnnlab.models.registry import models
from gnnlab.settings import SAMPLERS
from gnnlab.training.loop import Checkpoint, advance
from gnnlab.training.plan import resolve
from gnnlab.training.samplers import sample_batch
from gnnlab.training.trainer import Trainer
from tests.helpers import dense_a_hat
from tests.training.test_loop import assert_slicing_changes_nothing

X = np.random.default_rng(0).normal(size=(34, 4)).astype(np.float32)


@pytest.mark.parametrize(
    "model",
    [
        pytest.param(name, marks=[pytest.mark.slow] if re.search("lstm|gru|genie", name) else [])
        for name in models()
        if name != "mlp"
    ],
)
@pytest.mark.slow
def test_every_graph_model_learns_cora_at_depth_two(cora, model):
    assert gnnlab.train(cora, model=model, depth=2).test_accuracy >= 0.7


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_each_sampler_learns_cora(cora, sampler):
    assert gnnlab.train(cora, model="gcn", depth=2, sampler=sampler).test_accuracy >= 0.7


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_the_estimators_are_unbiased(karate, sampler):
    rng = np.random.default_rng(0)
    stale = rng.normal(size=(2, 34, 4)).astype(np.float32)
    draws = np.array(
        [estimate(sampler, karate, X, 0, 3, rng, list(stale.copy()))[0] for _ in range(500)]
    )
    exact = (dense_a_hat(karate) @ dense_a_hat(karate) @ X)[0]
    assert draws.std(axis=0).min() > 0.05
    assert (
        np.abs(draws.mean(axis=0) - exact) < 3.5 * draws.std(axis=0) / np.sqrt(len(draws))
    ).all()


def test_vrgcns_variance_falls_as_its_history_catches_up(karate):
    rng, history = np.random.default_rng(0), []
    exact = (dense_a_hat(karate) @ dense_a_hat(karate) @ X)[0]
    errors = [
        np.sum((estimate("vrgcn", karate, X, 0, 2, rng, history)[0] - exact) ** 2)
        for _ in range(300)
    ]
    assert np.mean(errors[:10]) > 10 * np.mean(errors[40:80]) > 1000 * np.mean(errors[-40:])


def test_fastgcn_draws_each_layer_among_the_neighbours_of_the_one_above(cora):
    hub, rng = np.array([cora.degrees.argmax()]), np.random.default_rng(0)
    for _ in range(20):
        _, adj = sample_batch("fastgcn", cora, hub, 2, rng, [], size=1)
        lower, upper = adj.estimates
        assert (upper @ lower).nnz == 1  # no draw is wasted


def test_a_narrowed_row_keeps_its_length(cora):
    within = hops_from(cora, [cora.degrees.argmax()])[0] <= 2
    features, mix = scaled(cora.features), within / within.sum()
    x = _narrowed(features, within, np.random.default_rng(0))
    assert np.linalg.norm(mix @ x) == pytest.approx(np.linalg.norm(mix @ features), rel=0.1)


def test_larger_samples_touch_more_and_vary_less(karate):
    study = sampling_study(karate, 0)
    for sampler in SAMPLERS:
        assert (
            study.by_sampler[sampler].touched[0]
            < study.by_sampler[sampler].touched[-1]
            <= study.full_size
        )
        assert study.by_sampler[sampler].median[0] > 5 * study.by_sampler[sampler].median[-1]
        assert not (study.by_sampler[sampler].example & ~study.full).any()


@pytest.mark.parametrize(
    "settings",
    [
        *({"sampler": sampler, "model": "gcnii", "drop_edge": 0.3} for sampler in SAMPLERS),
        *({"sampler": "neighbor", "model": model} for model in ("gat", "sage-pool", "sage-lstm")),
        {"objective": "unsupervised", "inductive": True, "sampler": "vrgcn", "edge_noise": 0.2},
        {"objective": "unsupervised", "model": "sgc", "pair_norm": True, "feature_noise": 0.5},
        *({"drop_edge": 1, "model": model} for model in ("ppnp", "sage-pool", "sage-lstm", "gat")),
    ],
)
def test_slicing_changes_nothing(karate, settings):
    assert_slicing_changes_nothing(karate, **settings)


def test_unsupervised_embeddings_beat_the_raw_features_under_the_same_classifier(cora):
    def accuracy(x):
        train, _, test = cora.split
        weights, biases = next(fit_probes(x[train], cora.labels[train], 7))
        return np.mean((x[test] @ weights + biases).argmax(axis=1) == cora.labels[test])

    run = gnnlab.train(cora, model="gcn", depth=2, objective="unsupervised")
    assert run.test_accuracy == pytest.approx(accuracy(run.embeddings()), abs=0.002)
    assert run.test_accuracy > accuracy(scaled(cora.features)) + 0.1


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    "settings",
    [
        {"model": "appnp"},
        {"model": "jknet"},
        {"model": "gcnii", "depth": 8},
        {"virtual_node": True},
        {"recipe": "paper"},
    ],
)
def test_learning_without_labels_beats_the_features_alone(cora, settings, seed):
    run = gnnlab.train(cora, objective="unsupervised", seed=seed, **settings)
    assert run.val_accuracy > run.diagnose().evidence.controls.features + 0.06


def test_walks_take_no_edge_that_a_remedy_added(karate, monkeypatch):
    walked = []
    monkeypatch.setattr(
        "gnnlab.training.trainer.unsupervised_steps",
        lambda graph, *_, **__: walked.append(graph.edges) or [],
    )
    gnnlab.train(karate, objective="unsupervised", rewire=0.2, virtual_node=True, epochs=1)
    np.testing.assert_array_equal(walked, [karate.edges])


@pytest.mark.slow
def test_the_residual_gcn_trains_as_in_its_papers_appendix(cora):
    run = gnnlab.train(cora, model="resgcn", depth=8, recipe="paper")
    assert run.history.epoch.max() == 400
    assert run.val_accuracy > 0.65


def test_a_stopping_window_shorter_than_the_gap_between_evaluations_still_stops(karate):
    run = gnnlab.train(karate, recipe="paper", eval_every=11, lr=0.3, epochs=1000)
    assert run.history.epoch.max() < 1000


def weights_after_training(graph, **settings):
    plan, state = resolve(graph, gnnlab.Settings(eval_every=2, **settings)), Checkpoint()
    for _ in range(6):
        state, _ = advance(graph, plan, state, 0, draw=False)
    return np.concatenate([weight.ravel() for weight in state.weights])


def test_unsupervised_training_reads_no_label(karate):
    flipped = replace(karate, labels=np.roll(karate.labels, 5))
    np.testing.assert_array_equal(
        *(weights_after_training(g, objective="unsupervised") for g in (karate, flipped))
    )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"objective": "unsupervised"},
        {"sampler": "vrgcn"},
        {"pair_norm": True, "feature_noise": 0.3},
    ],
)
def test_nothing_of_the_hidden_nodes_leaks_into_inductive_training(settings):
    graph = gnnlab.load_graph("sbm", size=200)
    hidden = np.isin(np.arange(200), np.concatenate([graph.split.val, graph.split.test]))
    other = replace(
        graph,
        features=np.where(hidden[:, None], 50 - 9 * graph.features, graph.features),
        labels=np.where(hidden, 3 - graph.labels, graph.labels),
        edges=graph.edges[~hidden[graph.edges].any(axis=1)],
    )
    for inductive in (True, False):
        both = (weights_after_training(g, inductive=inductive, **settings) for g in (graph, other))
        assert np.array_equal(*both) == inductive


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"model": "appnp", "pair_norm": True}, "PairNorm does not apply to APPNP"),
        ({"model": "mlp", "drop_edge": 0.2}, "uses no edges"),
        ({"model": "ppnp", "sampler": "neighbor"}, "all nodes at once"),
        ({"model": "gat", "sampler": "fastgcn"}, "which GAT does not compute"),
        ({"sampler": "vrgcn", "pair_norm": True}, "every node's row"),
    ],
)
def test_what_does_not_apply_is_refused_with_the_reason(karate, settings, reason):
    with pytest.raises(gnnlab.InputError, match=reason):
        gnnlab.train(karate, **settings)


def test_drop_edge_acts_in_training_only(karate):
    plain, dropped = (
        Trainer(karate, resolve(karate, gnnlab.Settings(drop_edge=p))) for p in (0, 0.5)
    )
    assert plain.evaluate().logits.equal(dropped.evaluate().logits)
    assert not np.allclose(
        weights_after_training(karate), weights_after_training(karate, drop_edge=0.5)
    )


def test_pair_norm_keeps_a_deep_sgc_apart_on_a_connected_graph():
    smv = [
        gnnlab.train("karate", model="sgc", depth=64, pair_norm=on).outcome.frame.smv
        for on in (False, True)
    ]
    assert smv[0] < 0.05 < 0.4 < smv[1]


def test_isolated_nodes_can_take_all_the_spread_that_pair_norm_holds():
    graph = gnnlab.load_graph("sbm")
    squares = gnnlab.train(graph, model="sgc", depth=64, pair_norm=True).embeddings() ** 2
    assert squares.sum() == pytest.approx(graph.num_nodes, rel=1e-3)
    assert squares[graph.degrees == 0].sum() > 0.99 * squares.sum()


def test_noise_touches_its_share_and_keeps_density_and_scale(cora):
    rng = np.random.default_rng(0)
    edges = with_moved_edges(cora.edges, cora.num_nodes, 0.3, rng)
    assert len(edges) == cora.num_edges
    assert len({*map(tuple, edges)} & {*map(tuple, cora.edges)}) / len(edges) == pytest.approx(
        0.7, abs=0.02
    )
    for x in (scaled(cora.features), rng.normal(size=(3000, 8)).astype(np.float32)):
        noisy, x = dense(with_noisy_rows(x, 0.3, rng)), dense(x)
        assert (noisy != x).any(axis=1).mean() == pytest.approx(0.3, abs=0.03)
        assert np.linalg.norm(noisy) == pytest.approx(np.linalg.norm(x), rel=0.01)

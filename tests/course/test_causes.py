"""The controls behind the causes that lessons and notes give, beyond their marked answers."""

from dataclasses import replace

import numpy as np
import pytest

import gnnlab
from gnnlab.experiments.studies import STUDIES
from gnnlab.graphs import distant
from gnnlab.training import recipes
from gnnlab.training.plan import resolve

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("seed", [0, 1])]


def score(graph, **settings):
    return gnnlab.train(graph, **settings).test_accuracy


def test_half_of_sgcs_fall_on_cora_is_its_recipe(seed):
    shallow, deep = (score("cora", model="sgc", depth=depth, seed=seed) for depth in (4, 64))
    freed = score("cora", model="sgc", depth=64, weight_decay=0, epochs=500, seed=seed)
    assert freed - deep > (shallow - deep) / 2


def test_at_six_steps_longer_training_helps_appnp_and_not_sgc(seed):
    appnp, sgc = (
        score("chains", model=m, depth=6, epochs=1000, seed=seed) for m in ("appnp", "sgc")
    )
    assert sgc < 0.4 < 0.75 < appnp


def test_behind_one_bridge_appnp_learns_the_noise(seed):
    run = gnnlab.train("bottleneck", model="appnp", depth=4, seed=seed)
    last = run.history.iloc[-1]
    assert len(run.graph.split.train) == 80
    assert last.val_accuracy < 0.4 < 0.8 < last.train_accuracy


@pytest.mark.parametrize("model", ["rgcn-gru", "rgcn-lstm", "rgat-gru", "rgat-lstm"])
def test_on_random_edges_gates_end_no_better_than_the_largest_class(cora, model, seed):
    late = score(cora, model=model, depth=3, edge_noise=1, eval_every=100, seed=seed)
    assert late < cora.majority_share(cora.split.test) + 0.03


def test_dropout_does_not_drown_what_32_steps_carry(seed):
    """With no deep weights to learn, dropout before every step costs little."""
    run = gnnlab.train("cora", model="gcnii", alpha=0, beta=0, depth=32, seed=seed)
    assert run.plan.settings.dropout >= 0.3
    assert run.test_accuracy > 0.6


def test_the_ablations_note_names_its_weight_decays(cora, seed):
    series = STUDIES["ablation"].series
    plans = (resolve(cora, gnnlab.Settings(**series[n], seed=seed)) for n in ("both", "neither"))
    decays = [[plan.decay_of(name) for name in ("weights.0", "input.weight")] for plan in plans]
    assert decays == [[0.01, 5e-4], [5e-5, 5e-5]]


def test_the_noise_decides_whether_a_faint_signal_is_read(monkeypatch, seed):
    monkeypatch.setattr(distant, "CHAIN_NOISE", 0.3)
    monkeypatch.setattr(distant, "CLIQUE_NOISE", 0.03)
    loud, quiet = replace(distant.chains(6), name="a"), replace(distant.bottleneck(1), name="b")
    assert score(loud, model="appnp", depth=8, dropout=0, seed=seed) < 0.45
    assert score(quiet, model="appnp", depth=4, dropout=0, seed=seed) > 0.8


def test_rewiring_joins_the_labelled_node_to_a_source(seed):
    assert score("bottleneck", model="appnp", depth=1, rewire=0.15, seed=seed) > 0.7


def test_on_pure_feature_noise_a_gcn_does_what_spreading_the_labels_does(cora, seed):
    train, _, test = cora.split
    spread = np.zeros((cora.num_nodes, cora.num_classes))
    spread[train, cora.labels[train]] = 1
    for _ in range(3):
        spread = cora.a_hat @ spread
    alone = np.mean(spread.argmax(axis=1)[test] == cora.labels[test])
    assert score(cora, depth=3, feature_noise=1, seed=seed) == pytest.approx(alone, abs=0.06)


def test_width_and_stopping_explain_the_papers_gcn_at_depth_8_only(cora, monkeypatch, seed):
    patient = replace(recipes.PAPERS["gcn"]["cora"], stopping=recipes.Stopping())
    monkeypatch.setitem(recipes.PAPERS, "gcn", {"cora": patient})
    at_8, at_16 = (
        score(cora, recipe="paper", hidden=128, eval_every=5, depth=d, seed=seed) for d in (8, 16)
    )
    assert at_16 < 0.5 < 0.65 < at_8


def test_without_a_residual_a_larger_beta_fails_to_train(seed):
    run = gnnlab.train("cora", model="gcnii", alpha=0, seed=seed)
    assert run.diagnose().causes[0] == "failed to train"


def test_the_tours_32_steps_leave_the_classes_faint_and_64_erase_them(seed):
    at_32, at_64 = (
        score("sbm", model="sgc", depth=d, weight_decay=0, epochs=1000, seed=seed) for d in (32, 64)
    )
    assert at_64 < 0.4 < 0.7 < at_32

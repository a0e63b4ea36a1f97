"""The controls behind the causes that lessons and notes give, beyond their marked answers."""

import pytest

import gnnlab
from gnnlab.experiments.studies import STUDIES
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

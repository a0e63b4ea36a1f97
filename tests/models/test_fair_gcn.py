"""The starts, activations and normalisations that a deep GCN can be given."""

import numpy as np
import pytest
import torch
from torch_geometric import nn as pyg

import gnnlab
from gnnlab import Settings
from gnnlab.models.listing import equation
from gnnlab.training.naming import file_stem, full_name, legend_names
from gnnlab.training.network import Network
from gnnlab.training.plan import resolve
from tests.helpers import dense_a_hat
from tests.training.test_loop import assert_slicing_changes_nothing

GRAPH = gnnlab.load_graph("sbm", size=40)
NORMS = {"batch_norm": pyg.BatchNorm, "layer_norm": lambda n: pyg.LayerNorm(n, mode="node")}
NORMS["pair_norm"] = lambda n: pyg.PairNorm(eps=1e-6)


def plan_of(**settings):
    return resolve(GRAPH, Settings(**settings))


@pytest.mark.parametrize("model", ["gcn", "resgcn", "mlp"])
@pytest.mark.parametrize("activation", ["relu", "tanh", "none"])
@pytest.mark.parametrize("switches", [*([name] for name in NORMS), list(NORMS)])
def test_a_layer_is_the_dense_formula_with_pygs_normalisations(model, activation, switches):
    chosen = dict.fromkeys(switches, True)
    network = Network(
        GRAPH, plan_of(model=model, depth=4, activation=activation, dropout=0, **chosen)
    )
    step = torch.eye(40) if model == "mlp" else torch.tensor(dense_a_hat(GRAPH)).float()
    sigma = {"relu": torch.relu, "tanh": torch.tanh, "none": torch.clone}[activation]
    h, (*inner, last) = network.full.x, network.model.weights
    for layer, weight in enumerate(inner):
        s = step @ h @ weight
        for name in switches:
            s = NORMS[name](32)(s)
        h = sigma(s) + (h if model == "resgcn" and layer else 0)
    ours = network.model(network.full.x, network.full.adj)
    torch.testing.assert_close(ours, step @ h @ last, rtol=1e-3, atol=1e-3)


def test_only_the_square_hidden_weights_get_another_start():
    def weights(init):
        return Network(GRAPH, plan_of(depth=4, hidden=256, init=init)).weights()

    usual, eye = weights("glorot"), np.eye(256)
    for init in ("he", "orthogonal", "identity"):
        np.testing.assert_equal(weights(init)[::3], usual[::3])
    np.testing.assert_array_equal(weights("identity")[1:3], [eye, eye])
    np.testing.assert_allclose(
        weights("orthogonal")[2].T @ weights("orthogonal")[2], eye, atol=1e-5
    )
    assert (weights("he")[1].var(), usual[1].var()) == pytest.approx((2 / 256, 1 / 256), rel=0.03)


@pytest.mark.parametrize("model", ["gcn", "gat", "sage-mean"])
def test_a_run_with_batch_norm_survives_slicing_and_gives_the_chosen_epochs_embeddings(
    karate, model
):
    assert_slicing_changes_nothing(karate, model=model, batch_norm=True)
    run = gnnlab.train(GRAPH, model=model, depth=3, batch_norm=True)
    right = run.embeddings().argmax(axis=1) == GRAPH.labels
    assert right[GRAPH.split.val].mean() == run.val_accuracy


@pytest.mark.parametrize("seed", [0, 1])
def test_batch_norm_is_evaluated_with_statistics_that_fit_its_weights(cora, seed):
    assert gnnlab.train(cora, depth=4, batch_norm=True, epochs=5, seed=seed).val_accuracy > 0.65


@pytest.mark.parametrize(
    ("settings", "present", "absent"),
    [
        ({"model": "appnp", "alpha": 1e-5}, ["0.99999", "0.00001"], "e-05"),
        ({"model": "egnn", "alpha": 0.95}, [r"r = \min(0.1, 0.05)"], "000"),
        ({"depth": 8}, [r"\mathrm{ReLU}\big(\hat A", r"Z = \hat A\, H^{(7)} W_{8}"], "Norm"),
        ({"depth": 1}, ["H^{(0)} W_{1}"], "ReLU"),
        ({"activation": "tanh", "pair_norm": True}, [r"tanh}\big(\mathrm{PairNorm}\big("], "ReLU"),
        ({"activation": "none", "init": "identity", "depth": 3}, ["the identity"], "mathrm"),
        ({"model": "sgc", "pair_norm": True}, ["PairNorm"], "ReLU"),
        ({"model": "gat-res", "batch_norm": True}, [r"ELU}\big(\mathrm{BatchNorm}"], "Pair"),
        ({"model": "sage-pool", "layer_norm": True}, ["LayerNorm", r"\max"], "Batch"),
    ],
)
def test_the_equation_is_the_model_that_ran(settings, present, absent):
    plan = plan_of(**settings)
    written = equation(plan.model, plan.settings)
    assert [part for part in present if part not in written] == []
    assert absent not in written
    assert "<" not in written


def test_names_say_what_sets_a_run_apart():
    plain, rescued = plan_of(depth=8), plan_of(depth=8, init="identity", lr=0.003, seed=2)
    assert full_name(plain) == "Textbook GCN · depth 8 · Block model · seed 0 · nodes 40"
    assert legend_names([plain, rescued]) == [
        "Textbook GCN, seed 0",
        "GCN, seed 2, lr 0.003, init identity",
    ]
    assert legend_names([plain, plan_of(depth=8, model="gcnii")]) == ["Textbook GCN", "GCNII"]
    assert len({*legend_names([plain, plain])}) == 2
    assert file_stem(full_name(plan_of(model="gcnii-star", alpha=0.2))).endswith(
        "nodes-40-alpha-0.2"
    )

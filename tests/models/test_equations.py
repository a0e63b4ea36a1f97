"""Each model against PyTorch Geometric or a dense formula, on the same weights."""

import copy
import math
from functools import partial

import numpy as np
import pytest
import torch
from torch_geometric import nn as pyg
from torch_geometric.utils import softmax

from gnnlab import Settings
from gnnlab.compute import one_core
from gnnlab.models.gcnii import betas
from gnnlab.models.kernels.randomness import reseed
from gnnlab.models.kernels.sparse import Sparse
from gnnlab.models.layers import PairNorm
from gnnlab.models.registry import models
from gnnlab.training.plan import resolve
from gnnlab.training.trainer import Trainer
from tests.helpers import dense_a_hat
from tests.models.references import (
    ALPHA,
    EDGES,
    GRAPH,
    HIDDEN,
    RATE,
    REFERENCES,
    SPARSE_GRAPH,
    Dropout,
    linear,
    predictions,
    shuffling,
)


@pytest.fixture(autouse=True)
def _seeded_on_one_core():
    with one_core():  # as in a real run; threads only slow such small sums down
        torch.manual_seed(0)
        yield


@pytest.fixture
def draws(monkeypatch):
    """The bytes behind each mask that a model draws, in order, for its reference to replay."""
    drawn, rng = [], np.random.default_rng(0)

    def random_bytes(count):
        drawn.append(rng.integers(256, size=count, dtype=np.uint8))
        return drawn[-1]

    monkeypatch.setattr("gnnlab.models.kernels.dropout.random_bytes", random_bytes)
    monkeypatch.setattr("gnnlab.models.sage.generator", partial(shuffling, training=True))
    return drawn


def trainer_for(name, graph=GRAPH, **settings):
    return Trainer(graph, resolve(graph, Settings(**{"model": name, "hidden": HIDDEN} | settings)))


def perturbed(name, graph=GRAPH, **settings):
    """A trainer whose weights are away from identities and zeros, which hide errors."""
    trainer = trainer_for(name, graph, alpha=ALPHA, dropout=RATE, **settings)
    torch.manual_seed(0)
    with torch.no_grad():
        for parameter in trainer.model.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
        for shift in getattr(trainer.model, "shifts", ()):
            shift += 10  # EGNN's start far below any activation
    return trainer


def assert_matches(reference, trainer, draws, training):
    model, x = trainer.model.train(training), trainer.full.x
    ours = model(x, trainer.full.adj)
    assert bool(draws) == training
    sparse = isinstance(x, Sparse)
    x = torch.tensor(trainer.full.inputs.toarray()) if sparse else x
    drop = Dropout(draws if training else None, sparse=x if sparse else None)
    theirs = reference(model, x, drop)
    assert not drop.unused, "the model drops in more places than its reference"
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-5)
    direction = torch.randn_like(ours)
    gradients = (
        torch.autograd.grad(out, trainer.parameters, direction, materialize_grads=True)
        for out in (ours, theirs)
    )
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-4)


in_both_modes = pytest.mark.parametrize("training", [False, True], ids=["eval", "training"])


def test_every_model_has_a_reference():
    assert set(REFERENCES) == {n for n, model in models().items() if model.family != "Your own"}


@in_both_modes
@pytest.mark.parametrize("features", ["dense", "sparse"])
@pytest.mark.parametrize("depth", [1, 4])
@pytest.mark.parametrize("name", REFERENCES)
def test_outputs_and_gradients_match(name, depth, features, training, draws):
    trainer = perturbed(name, SPARSE_GRAPH if features == "sparse" else GRAPH, depth=depth)
    assert isinstance(trainer.full.x, Sparse) == (features == "sparse")
    assert_matches(REFERENCES[name], trainer, draws, training)


@in_both_modes
@pytest.mark.parametrize("name", ["gat", "gat-res"])
def test_attention_heads_of_several_channels_match(name, training, draws):
    # At the usual width a head has one channel, which hides a mix-up of heads and channels.
    assert_matches(REFERENCES[name], perturbed(name, depth=3, hidden=24), draws, training)


def test_egnn_can_leave_its_output_undropped(draws):
    reference = partial(REFERENCES["egnn"], drop_output=False)
    assert_matches(reference, perturbed("egnn", depth=2, drop_output=False), draws, training=True)


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [("missing", "fewer places"), ("extra", "more places"), ("misplaced", "not close")],
)
def test_the_comparison_notices_a_wrong_dropout(fault, complaint, draws):
    trainer = perturbed("gcn", depth=2)
    model, (first, last) = trainer.model, trainer.model.weights

    def forward(x, adj):
        h = adj.propagate(model.drop(x) @ first).relu()
        if fault == "missing":
            return adj.propagate(h @ last)
        if fault == "extra":
            return model.drop(adj.propagate(model.drop(h) @ last))
        return model.drop(adj.propagate(h)) @ last  # as many masks, and of the same sizes

    model.forward = forward
    with pytest.raises(AssertionError, match=complaint):
        assert_matches(REFERENCES["gcn"], trainer, draws, training=True)


@in_both_modes
@pytest.mark.parametrize("name", REFERENCES)
def test_double_precision_agrees_with_single(name, training):
    trainer, results = perturbed(name, depth=3), []
    direction = torch.randn(trainer.shape)
    for dtype in (torch.float32, torch.float64):
        model = copy.deepcopy(trainer.model).to(dtype).train(training)
        x = trainer.full.x.to(dtype).requires_grad_()
        reseed(0, 1)  # the same masks in both
        output = model(x, trainer.full.adj)
        assert output.dtype == dtype
        inputs = [x, *(p for p in model.parameters() if p.requires_grad)]
        gradients = torch.autograd.grad(output, inputs, direction.to(dtype), materialize_grads=True)
        results.append([output, *gradients])
    torch.testing.assert_close(*results, rtol=1e-4, atol=2e-5, check_dtype=False)


def test_beta_follows_the_papers_schedule():
    values = betas(Settings(beta=math.log(1.5), depth=64))
    assert (values[0], values[1], values[63]) == pytest.approx((0.4055, 0.2231, 0.00778), rel=1e-3)
    assert betas(Settings(beta=1, beta_decay=False, depth=3)) == [1, 1, 1]


def test_gcnii_without_weights_is_appnp_propagation():
    trainer = trainer_for("gcnii", depth=6, alpha=ALPHA, beta=0)
    h_0 = linear(trainer.model.input, trainer.full.x).relu()
    torch.testing.assert_close(trainer.evaluate().representation, pyg.APPNP(6, ALPHA)(h_0, EDGES))


def test_the_optimiser_is_torchs_adam_with_the_papers_decay_groups():
    ours, theirs = (trainer_for("gcnii", depth=3, hidden=16, dropout=0) for _ in range(2))
    assert not ours.model.output.weight.is_contiguous()  # fused Adam must cope with both layouts
    ends = [*theirs.model.input.parameters(), *theirs.model.output.parameters()]
    groups = [
        {"params": theirs.model.weights, "weight_decay": 0.01},
        {"params": ends, "weight_decay": 5e-4},
    ]
    optimiser = torch.optim.Adam(groups, lr=0.03)
    for epoch in range(1, 6):
        ours.train_epoch(epoch)
        optimiser.zero_grad()
        logits = gcnii_logits(theirs)
        torch.nn.functional.cross_entropy(logits, theirs.full.labels[theirs.full.train]).backward()
        optimiser.step()
    torch.testing.assert_close(ours.parameters, theirs.parameters, rtol=1e-3, atol=1e-5)


def gcnii_logits(trainer):
    return trainer.model(trainer.full.x, trainer.full.adj)[trainer.full.train]


def test_attention_survives_huge_scores():
    edges = trainer_for("gat").full.adj.edges
    scores = 1e4 * torch.randn(len(edges.targets), 2)
    torch.testing.assert_close(edges.softmax(scores), softmax(scores, torch.tensor(edges.targets)))


def test_ppnp_at_alpha_zero_is_the_limit_of_propagation():
    trainer = trainer_for("ppnp", alpha=0)
    limit = torch.tensor(dense_a_hat(GRAPH)).matrix_power(2**14).float()
    expected = limit @ predictions(trainer.model, trainer.full.x, Dropout())
    torch.testing.assert_close(trainer.evaluate().logits, expected)


def test_pair_norm_is_pygs():
    h = 3 + torch.randn(30, 6)
    torch.testing.assert_close(PairNorm()(h), pyg.PairNorm(eps=1e-6)(h))

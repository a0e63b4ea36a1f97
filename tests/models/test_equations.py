"""Each model against PyTorch Geometric or a dense formula, on the same weights."""

import math

import pytest
import torch
from torch_geometric import nn as pyg
from torch_geometric.utils import softmax

from gnnlab import Settings
from gnnlab.models.gcnii import betas
from gnnlab.models.operators import pair_norm
from gnnlab.models.registry import models
from gnnlab.training.plan import resolve
from gnnlab.training.trainer import Trainer
from tests.helpers import dense_a_hat
from tests.models.references import ALPHA, EDGES, GRAPH, HIDDEN, REFERENCES, linear


def trainer_for(name, **settings):
    return Trainer(GRAPH, resolve(GRAPH, Settings.of(model=name, hidden=HIDDEN, **settings)))


def test_every_model_has_a_reference():
    assert set(REFERENCES) == {n for n, model in models().items() if model.family != "Your own"}


@pytest.mark.parametrize("depth", [1, 4])
@pytest.mark.parametrize("name", REFERENCES)
def test_outputs_and_gradients_match(name, depth):
    trainer = trainer_for(name, depth=depth, alpha=ALPHA)
    torch.manual_seed(0)
    model, task = trainer.model.eval(), trainer.full
    with torch.no_grad():
        for parameter in model.parameters():  # away from identities and zeros, which hide errors
            parameter += 0.1 * torch.randn_like(parameter)
        for shift in getattr(model, "shifts", ()):
            shift += 10  # EGNN's start far below any activation
    ours, theirs = model(task.x, task.adj), REFERENCES[name](model, task.x)
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-5)
    direction = torch.randn_like(ours)
    gradients = (
        torch.autograd.grad(out, trainer.parameters, direction, materialize_grads=True)
        for out in (ours, theirs)
    )
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-4)


def test_beta_follows_the_papers_schedule():
    values = betas(Settings(beta=math.log(1.5), depth=64))
    assert (values[0], values[1], values[63]) == pytest.approx((0.4055, 0.2231, 0.00778), rel=1e-3)
    assert betas(Settings(beta=1, beta_decay=False, depth=3)) == [1, 1, 1]


def test_gcnii_without_weights_is_appnp_propagation():
    trainer = trainer_for("gcnii", depth=6, alpha=ALPHA, beta=0)
    h_0 = linear(trainer.model.input, trainer.full.x).relu()
    torch.testing.assert_close(trainer.evaluate().representation, pyg.APPNP(6, ALPHA)(h_0, EDGES))


def test_the_optimiser_is_torchs_adam_with_the_papers_decay_groups():
    ours, theirs = (trainer_for("gcnii", depth=3, dropout=0) for _ in range(2))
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
    expected = limit @ trainer.model.eval().predict(trainer.full.x)
    torch.testing.assert_close(trainer.evaluate().logits, expected)


def test_pair_norm_is_pygs():
    h = 3 + torch.randn(30, 6)
    torch.testing.assert_close(pair_norm(h), pyg.PairNorm(eps=1e-6)(h))

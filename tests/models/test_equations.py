"""Each model against PyTorch Geometric or a dense formula, on the same weights."""

import math

import numpy as np
import pytest
import torch
from torch.func import functional_call
from torch_geometric import nn as pyg

from gnnlab import Settings
from gnnlab.models.gcnii import betas
from gnnlab.models.registry import models
from gnnlab.training.plan import resolve
from gnnlab.training.trainer import Trainer
from tests.helpers import dense_a_hat, small_graph

GRAPH = small_graph(24, np.random.default_rng(0).integers(22, size=(40, 2)))  # two are isolated
EDGES = torch.tensor(np.concatenate([GRAPH.edges, GRAPH.edges[:, ::-1]]).T).long()
A_HAT = torch.tensor(dense_a_hat(GRAPH)).float()
HIDDEN, ALPHA = 8, 0.2


def linear(layer, x):
    return x @ layer.weight + (0 if layer.bias is None else layer.bias)


def gcn_conv(x, weight):
    conv = pyg.GCNConv(*weight.shape, bias=False)
    return functional_call(conv, {"lin.weight": weight.t()}, (x, EDGES))


def gcn(model, x):
    for weight in model.weights[:-1]:
        x = gcn_conv(x, weight).relu()
    return gcn_conv(x, model.weights[-1])


def resgcn(model, x):
    for layer, weight in enumerate(model.weights[:-1]):
        x = gcn_conv(x, weight).relu() + (x if layer else 0)
    return gcn_conv(x, model.weights[-1])


def mlp(model, x):
    for weight in model.weights[:-1]:
        x = (x @ weight).relu()
    return x @ model.weights[-1]


def sgc(model, x):
    weights = {"lin.weight": model.weight.t(), "lin.bias": model.bias}
    return functional_call(pyg.SGConv(5, 3, K=model.depth), weights, (x, EDGES))


def predictions(model, x):
    return linear(model.output, linear(model.input, x).relu())


def appnp(model, x):
    return pyg.APPNP(model.depth, ALPHA)(predictions(model, x), EDGES)


def gcnii(model, x):
    h = h_0 = linear(model.input, x).relu()
    for layer, weight in enumerate(model.weights, 1):
        conv = pyg.GCN2Conv(HIDDEN, ALPHA, theta=math.expm1(0.405), layer=layer)
        h = functional_call(conv, {"weight1": weight}, (h, h_0, EDGES)).relu()
    return linear(model.output, h)


def jknet(mode):
    def reference(model, x):
        layers = [linear(model.input, x)]
        for weight in model.weights:
            layers.append(gcn_conv(layers[-1], weight).relu())
        jump, weights = pyg.JumpingKnowledge(mode, HIDDEN, len(layers)), {}
        if mode == "lstm":
            weights = {f"lstm.{name}": value for name, value in model.lstm.named_parameters()}
            weights |= {"att.weight": model.score.weight.t(), "att.bias": model.score.bias}
        return linear(model.output, functional_call(jump, weights, (layers,)))

    return reference


REFERENCES = {
    "gcn": gcn,
    "resgcn": resgcn,
    "mlp": mlp,
    "sgc": sgc,
    "appnp": appnp,
    "gcnii": gcnii,
    "jknet": jknet("max"),
    "jknet-concat": jknet("cat"),
    "jknet-lstm": jknet("lstm"),
}


def trainer_for(name, **settings):
    return Trainer(GRAPH, resolve(GRAPH, Settings.of(model=name, hidden=HIDDEN, **settings)))


def test_every_model_has_a_reference():
    assert set(REFERENCES) == {n for n, model in models().items() if model.family != "Your own"}


@pytest.mark.parametrize("depth", [1, 4])
@pytest.mark.parametrize("name", REFERENCES)
def test_outputs_and_gradients_match(name, depth):
    trainer = trainer_for(name, depth=depth, alpha=ALPHA)
    model, task = trainer.model.eval(), trainer.full
    with torch.no_grad():
        for parameter in model.parameters():  # away from identities and zeros, which hide errors
            parameter += 0.1 * torch.randn_like(parameter)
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

"""Each model again, in PyTorch Geometric or as a dense formula, on the model's own weights."""

import math

import numpy as np
import torch
import torch.nn.functional as F  # noqa: N812
from torch.func import functional_call
from torch_geometric import nn as pyg

from gnnlab.graphs.sampling import ranks_in_rows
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


def ppnp(model, x):
    return ALPHA * torch.linalg.solve(torch.eye(24) - (1 - ALPHA) * A_HAT, predictions(model, x))


def gprgnn(model, x):
    h = predictions(model, x)
    return sum(gamma * A_HAT.matrix_power(k) @ h for k, gamma in enumerate(model.hop_weights))


def gcnii_star(model, x):
    """The authors' form. PyG's puts α on the weighted branch too, so its weights are rescaled."""
    h = h_0 = linear(model.input, x).relu()
    for layer, weight in enumerate(model.weights, 1):
        conv = pyg.GCN2Conv(HIDDEN, ALPHA, math.expm1(0.405), layer, shared_weights=False)
        weights = {"weight1": weight[:HIDDEN] / (1 - ALPHA), "weight2": weight[HIDDEN:] / ALPHA}
        h = functional_call(conv, weights, (h, h_0, EDGES)).relu()
    return linear(model.output, h)


def egnn(model, x):
    h = h_0 = linear(model.input, x).relu()
    c_min = ALPHA + 0.1
    for weight, shift in zip(model.weights, model.shifts, strict=True):
        h = (((1 - c_min) * A_HAT @ h + (c_min - ALPHA) * h + ALPHA * h_0) @ weight).clamp(
            min=shift
        )
    return linear(model.output, h)


def gat_conv(x, layer):
    heads, channels = layer.for_source.shape
    weights = {"lin.weight": layer.weight.t(), "bias": layer.bias}
    weights |= {"att_src": layer.for_source[None], "att_dst": layer.for_target[None]}
    return functional_call(pyg.GATConv(x.shape[1], channels, heads), weights, (x, EDGES))


def gat(residual):
    def reference(model, x):
        for index, layer in enumerate(model.layers[:-1]):
            x = F.elu(gat_conv(x, layer)) + (x if residual and index else 0)
        return gat_conv(x, model.layers[-1])

    return reference


def sage(aggregator):
    def summaries(around, x):
        if aggregator == "mean":
            return pyg.SimpleConv("mean")(x, EDGES)
        if aggregator == "pool":
            return pyg.SimpleConv("max")(linear(around.pool, x).relu(), EDGES)
        lists, x = GRAPH.adjacency, linear(around.narrow, x)
        turns = np.split(ranks_in_rows(lists, np.random.default_rng(0)), lists.indptr[1:-1])
        orders = [
            n[np.argsort(t)][:10]
            for n, t in zip(np.split(lists.indices, lists.indptr[1:-1]), turns, strict=True)
        ]
        return torch.stack(
            [around.lstm(x[order])[0][-1] if len(order) else 0 * x[0] for order in orders]
        )

    def reference(model, x):
        for own, around in zip(model.own, model.around, strict=True):
            z = linear(own, x) + linear(around.out, summaries(around, x))
            x = z.relu()
        return z

    return reference


def gated(attention, lstm):
    def cell(weights, message, h, memory):
        """The message's share of the candidate is I plus the learned part."""
        candidate = weights.candidate + torch.eye(2 * HIDDEN, HIDDEN)
        if lstm:
            (enter, forget, leave), biases = weights.gates.chunk(3, dim=1), weights.bias.chunk(3)
            on_message, on_state = (
                torch.cat([enter, forget, candidate, leave], dim=1).t().chunk(2, dim=1)
            )
            bias = torch.cat([*biases[:2], torch.zeros(HIDDEN), biases[2]])
            given = {
                "weight_ih": on_message,
                "weight_hh": on_state,
                "bias_ih": bias,
                "bias_hh": 0 * bias,
            }
            return functional_call(torch.nn.LSTMCell(HIDDEN, HIDDEN), given, (message, (h, memory)))
        z, r = (torch.cat([message, h], 1) @ weights.gates + weights.bias).sigmoid().chunk(2, dim=1)
        return (1 - z) * h + z * (torch.cat([message, r * h], 1) @ candidate).tanh(), memory

    def reference(model, x):
        h, memory = cell(model.cell, linear(model.input, x), *torch.zeros(2, 24, HIDDEN))
        for layer in model.layers:
            message = gat_conv(h, layer) if attention else gcn_conv(h, layer.weight)
            h, memory = cell(model.cell, F.elu(message), h, memory)
        return linear(model.output, h)

    return reference


def geniepath(lazy):
    def breadth(layer, h):
        scores = (((h @ layer.own)[:, None] + h @ layer.other).tanh() @ layer.score).squeeze(2)
        return (scores.masked_fill(A_HAT == 0, -torch.inf).softmax(1) @ h @ layer.weight).tanh()

    def reference(model, x):
        h = chain = linear(model.input, x)
        memory = 0
        for layer, gates, candidate in zip(
            model.breadths, model.gates, model.candidates, strict=True
        ):
            chain = breadth(layer, chain if lazy else h)
            t = torch.cat([chain, h], dim=1) if lazy else chain
            enter, forget, leave = (t @ gates).sigmoid().chunk(3, dim=1)
            memory = forget * memory + enter * (t @ candidate).tanh()
            h = leave * memory.tanh()
        return linear(model.output, h)

    return reference


REFERENCES = {
    "ppnp": ppnp,
    "gprgnn": gprgnn,
    "gcnii-star": gcnii_star,
    "egnn": egnn,
    "gat": gat(residual=False),
    "gat-res": gat(residual=True),
    **{f"sage-{name}": sage(name) for name in ("mean", "pool", "lstm")},
    **{
        f"r{g}-{c}": gated(g == "gat", c == "lstm") for g in ("gcn", "gat") for c in ("lstm", "gru")
    },
    "geniepath": geniepath(lazy=False),
    "geniepath-lazy": geniepath(lazy=True),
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

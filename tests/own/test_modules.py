import copy
import json
import random
import subprocess
import sys
from functools import partial

import networkx as nx
import numpy as np
import pytest
import torch
import torch.nn.functional as F  # noqa: N812
from torch import nn
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.nn import GAT, GCN, GIN, MLP, GraphSAGE, SAGEConv, global_mean_pool

import gnnlab
from gnnlab.compute import default_dtype
from gnnlab.experiments.sweep import crossed
from gnnlab.fingerprints import digest_of_object
from gnnlab.models.listing import source
from gnnlab.models.registry import model_class
from gnnlab.training.loop import Checkpoint, advance
from tests.helpers import ROOT
from tests.own import modules


@pytest.fixture(scope="module")
def sbm():
    return gnnlab.load_graph("sbm", size=200)


@pytest.fixture
def data(sbm):
    torch.manual_seed(0)
    return gnnlab.as_data(sbm)


def sizes(data):
    return data.num_features, int(data.y.max()) + 1


def fitted(net, data, call, epochs=15):
    optimiser = torch.optim.Adam(net.parameters(), lr=0.01)
    for _ in range(epochs):
        optimiser.zero_grad()
        F.cross_entropy(call(net)[data.train_mask], data.y[data.train_mask]).backward()
        optimiser.step()
    return net


def own_accuracies(net, data, call):
    training = net.training
    with torch.no_grad():
        right = call(net.eval()).argmax(dim=1) == data.y
    net.train(training)
    masks = data.train_mask, data.val_mask, data.test_mask
    return [int(right[mask].sum()) / int(mask.sum()) for mask in masks]


def accuracies(run):
    return [run.train_accuracy, run.val_accuracy, run.test_accuracy]


@pytest.mark.parametrize("kind", [GCN, GraphSAGE, GAT, GIN])
@pytest.mark.parametrize("options", [{}, {"jk": "cat", "norm": "batch_norm"}], ids=["plain", "jk"])
def test_pygs_models_train_as_they_are(sbm, data, kind, options):
    run = gnnlab.train(sbm, model=kind, depth=3, epochs=20, **options)
    assert run.test_accuracy > 0.5  # chance is a quarter
    assert type(run.model) is kind
    assert run.layers.module.tolist() == ["", "convs.0", "convs.1", "convs.2"]
    assert accuracies(run) == own_accuracies(run.model, data, lambda n: n(data.x, data.edge_index))
    assert run.embeddings().shape[1] == (96 if options else sbm.num_classes)


def test_training_equals_a_plain_loop(data):
    net = GCN(data.num_features, 16, 3, sizes(data)[1])
    run = gnnlab.train(data, model=net, epochs=15, eval_every=15, weight_decay=0)
    fitted(net, data, lambda net: net(data.x, data.edge_index))
    ours, theirs = (one.eval()(data.x, data.edge_index) for one in (run.model, net))
    assert torch.allclose(ours, theirs, atol=1e-3)
    assert torch.allclose(run.model.convs[0].lin.weight, net.convs[0].lin.weight, atol=1e-4)


def test_running_statistics_survive_slicing_and_are_the_chosen_epochs(sbm):
    train = partial(gnnlab.train, sbm, model=GCN, norm="batch_norm", dropout=0.5, eval_every=2)
    run, state = train(epochs=30, lr=0.1), Checkpoint()
    while state.outcome is None:
        state, _ = advance(run.graph, run.plan, state, 0, draw=False)
    assert all(map(np.array_equal, state.outcome.weights, run.outcome.weights, strict=True))
    assert run.model.norms[0].module.num_batches_tracked == run.outcome.best_epoch < 30


def test_examine_agrees_with_the_users_loop_and_leaves_everything_as_it_was(data):
    data.x, data.y = 1000 * data.x + 5, 2 * data.y  # unscaled, and some classes are absent
    net = fitted(modules.Tutorial(*sizes(data)), data, lambda net: net(data))
    before = [(p.clone(), p.grad.clone()) for p in net.parameters()]
    states = lambda: (torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[2])  # noqa: E731
    random_before, hidden = states(), net.hidden
    with torch.inference_mode():
        run = gnnlab.examine(net, data)
        assert run.diagnose().sentence.count("epoch") == 0
    gnnlab.train(data, model=net, epochs=2)
    assert (states(), net.training) == (random_before, True)
    assert net.hidden is hidden
    for parameter, (value, gradient) in zip(net.parameters(), before, strict=True):
        assert torch.equal(parameter, value)
        assert torch.equal(parameter.grad, gradient)
    assert accuracies(run) == own_accuracies(net, data, lambda net: net(data))
    assert np.allclose(run.embeddings(0), data.x)
    assert np.allclose(run.embeddings(1), net.hidden.detach(), rtol=1e-4, atol=1e-2)
    assert run.history.empty


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_the_model_gets_the_users_own_directed_weighted_edges(data, dtype):
    kept = torch.rand(data.num_edges) < 0.5
    loops = torch.arange(50).repeat(2, 1)
    data.edge_index = torch.cat([data.edge_index[:, kept], loops], dim=1)
    data.x, data.edge_weight = data.x.to(dtype), torch.rand(data.num_edges, dtype=dtype)

    def call(net):
        return net(data.x, data.edge_index, data.edge_weight)[0].log()

    net = modules.Weighted(*sizes(data)).to(dtype)
    trained = gnnlab.train(data, model=net, epochs=10)  # its first layer is still lazy
    assert accuracies(trained) == own_accuracies(trained.model, data, call)
    run = gnnlab.examine(trained.model, data)
    assert accuracies(run) == accuracies(trained)
    assert "forward(x, edge_index, edge_weight)" in run.notes[0]
    assert run.plan.model.walk == "unknown"
    with pytest.raises(gnnlab.InputError, match="drop_edge needs undirected edges"):
        gnnlab.train(data, model=net, drop_edge=0.2)


@pytest.mark.parametrize("leftover", [True, False])
def test_without_a_val_mask_the_other_masks_are_kept(data, leftover):
    if not leftover:
        data.test_mask = ~data.train_mask
    net = GCN(data.num_features, 8, 2, sizes(data)[1])
    train, _, test = own_accuracies(net, data, lambda net: net(data.x, data.edge_index))
    del data.val_mask
    assert accuracies(gnnlab.examine(net, data))[::2] == [train, test]
    split = gnnlab.load_graph(data).split
    assert split.train.tolist() == data.train_mask.nonzero().ravel().tolist()
    assert data.test_mask[split.test.tolist()].all()
    assert (len(split.test) == data.test_mask.sum()) == leftover
    assert len(np.unique(np.concatenate(split))) == sum(map(len, split))


@pytest.mark.parametrize("graph", ["karate", "sbm"])
@pytest.mark.parametrize(
    ("make", "walk", "depth"),
    [
        (lambda f, c: GCN(f, 16, 5, c), "plain", 5),
        (lambda f, c: GCN(f, 16, 70, c, act="tanh"), "plain", 70),
        (lambda f, c: modules.ByHand(f, 16, 4, c), "plain", 4),
        (lambda f, c: modules.simple(f, 0, 40, c), "plain", 40),
        (modules.Propagated, "teleport", 10),
        (lambda f, c: MLP([f, 16, c]), "none", 2),
        (lambda f, c: GCN(f, 16, 4, c, jk="max"), "unknown", 4),
        (lambda f, c: GraphSAGE(f, 16, 3, c), "unknown", 3),
        (lambda f, c: GAT(f, 16, 3, c), "unknown", 3),
        (modules.Residual, "unknown", 3),
        (modules.Unrolled, "unknown", 3),
        (modules.Recurrent, "unknown", 12),
        (modules.Looping, "unknown", 40),
        (lambda f, c: modules.Looping(f, c, steps=9), "unknown", 9),
        (lambda f, c: GCN(f, 16, 3, c, norm="graph_norm"), "unknown", 3),
    ],
)
def test_its_propagation_is_measured_and_never_assumed(graph, make, walk, depth):
    graph = gnnlab.load_graph(graph)
    data = gnnlab.as_data(graph)
    torch.manual_seed(0)
    plan = gnnlab.examine(make(*sizes(data)), data).plan
    assert (plan.model.walk, plan.depth) == (walk, depth)


def test_a_module_with_edges_of_its_own_is_not_measured_on_a_path(data):
    plan = gnnlab.examine(modules.Remembering(*sizes(data), steps=9), data).plan
    assert plan.depth <= 9


def test_a_hub_that_hears_from_nobody_does_not_make_a_gcn_an_mlp(data):
    hub = data.edge_index[1].bincount().argmax()
    data.edge_index = data.edge_index[:, data.edge_index[1] != hub]
    features, classes = sizes(data)
    assert gnnlab.examine(GCN(features, 8, 2, classes), data).plan.model.walk == "unknown"


def test_an_activation_in_place_does_not_reach_a_named_layers_embeddings(data):
    net = modules.InPlace(*sizes(data))
    expected = net.first(data.x, data.edge_index).detach()
    found = gnnlab.examine(net, data, layers=["first", "second"]).embeddings(1)
    assert np.allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_module_that_was_stopped_early_is_not_called_over_fitted(seed):
    data = gnnlab.as_data("cora")
    torch.manual_seed(seed)
    net = GCN(data.num_features, 32, 4, 7, jk="max")
    optimiser, fitted = torch.optim.Adam(net.parameters(), 0.003), 0
    while fitted < 0.93:
        optimiser.zero_grad()
        logits, labels = net(data.x, data.edge_index)[data.train_mask], data.y[data.train_mask]
        if (fitted := (logits.argmax(1) == labels).float().mean()) < 0.93:
            torch.nn.functional.cross_entropy(logits, labels).backward()
            optimiser.step()
    assert "over-fitted" not in gnnlab.examine(net, data).diagnose().causes


def test_a_diagnosis_tells_over_smoothing_from_a_failure_to_train():
    smoothed = gnnlab.train("sbm", model=modules.simple, depth=48, epochs=10, lr=0.03)
    assert smoothed.diagnose().causes[0] == "over-smoothed"
    unfit = gnnlab.train("sbm", model=modules.ByHand, depth=2, lr=1e-6, epochs=40)
    assert list(unfit.diagnose().mechanisms) == ["too small a step"]


def test_named_layers_are_taken_at_their_output(data):
    net = modules.Propagated(*sizes(data))
    assert gnnlab.examine(net, data).layer_names == ("propagation",)
    run = gnnlab.examine(net, data, layers=[net.mlp[0], "propagation"])
    assert run.layer_names == ("mlp.0", "propagation")
    assert np.allclose(run.embeddings(1), net.mlp[0](data.x).detach(), atol=1e-5)
    deep = gnnlab.train(data, model=GCN, depth=4, layers="convs", epochs=1)
    assert len(deep.layers) == 5


class Pooled(nn.Linear):
    def forward(self, x, edge_index, batch=None):
        return global_mean_pool(super().forward(x), batch)


class AlwaysDrops(nn.Linear):
    def forward(self, x, edge_index):
        return super().forward(F.dropout(x, 0.9))


def test_randomness_in_evaluation_mode_is_named_and_not_diagnosed_as_something_else(data):
    run = gnnlab.train(data, model=AlwaysDrops(*sizes(data)), epochs=20)
    assert "random even in evaluation" in run.notes[0]
    assert run.diagnose().causes == ("inconclusive",)


def hetero():
    data = HeteroData()
    data["paper"].x, data["paper", "cites", "paper"].edge_index = torch.eye(2), torch.eye(2).long()
    return data


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d, f, c: gnnlab.examine(GCN(f, 16, 2), d), r"shape \(200, 4\).*not \(200, 16\)"),
        (lambda d, f, c: gnnlab.examine(Pooled(f, c), d), "not whole graphs"),
        (lambda d, f, c: gnnlab.examine(GCN(f, 8, 2, c), hetero()), "heterogeneous"),
        (lambda d, f, c: gnnlab.train(hetero(), model=GCN), "heterogeneous"),
        (lambda d, f, c: gnnlab.train(Batch.from_data_list([d, d]), model=GCN), "holds 2 graphs"),
        (lambda d, f, c: gnnlab.train(Data(d.x, d.edge_index, y=d.y[:1]), model=GCN), "whole"),
        (
            lambda d, f, c: gnnlab.examine(Pooled(f, c), Data(d.x, d.edge_index, y=d.y)),
            "train_mask",
        ),
        (
            lambda d, f, c: gnnlab.examine(modules.Tutorial(3, c), d),
            r"modules.py, line \d+: Runtime",
        ),
        (lambda d, f, c: gnnlab.examine(GCN, d), "trained torch module"),
        (lambda d, f, c: gnnlab.train(d, model=GCN(f, 8, 2, c), depth=8), "depth cannot be set"),
        (lambda d, f, c: gnnlab.train(d, model=GCN, dept=8), "Did you mean 'depth'"),
        (lambda d, f, c: gnnlab.train(d, model=GCN, layers=["conv"]), "Did you mean 'convs'"),
        (lambda d, f, c: gnnlab.train(d, model=modules.Tutorial), "needs features, classes"),
        (lambda d, f, c: gnnlab.train(d, model=3), "model must be a name"),
    ],
)
def test_what_cannot_work_gets_one_sentence(data, call, message):
    with pytest.raises(gnnlab.InputError, match=message) as refused:
        call(data, *sizes(data))
    assert "\n" not in str(refused.value)


@pytest.mark.parametrize(
    "change",
    [{"drop_edge": 0.3}, {"sampler": "neighbor"}, {"virtual_node": True, "inductive": True}],
)
def test_remedies_and_samplers_apply(data, change):
    plain, changed = (gnnlab.train(data, model=GraphSAGE, epochs=10, **c) for c in ({}, change))
    assert changed.test_accuracy > 0.5  # chance is a quarter
    assert not np.array_equal(plain.embeddings(), changed.embeddings())


def test_a_pyg_layer_works_inside_a_subclass(cora):
    class Mixed(gnnlab.Model):
        name = "mixed"

        def build(self, features, hidden, classes):
            self.first, self.last = SAGEConv(features, hidden), SAGEConv(-1, classes)

        def forward(self, x, adj):
            return self.keep(self.last(self.first(self.keep(x), adj).relu(), adj.edge_index))

    assert gnnlab.train(cora, model=Mixed, epochs=5).test_accuracy > 0.5


@pytest.mark.slow
def test_a_sweep_on_workers_equals_train_and_tells_namesakes_apart(data):
    nets = [modules.Tutorial(*sizes(data)) for _ in range(2)]
    table = gnnlab.sweep(data, model=[*nets, partial(GCN, jk="max"), "gcn"], epochs=5, workers=1)
    assert table.model.tolist() == ["tutorial", "tutorial 2", "pyg-gcn jk=max", "gcn"]
    assert table.smv[1] == pytest.approx(gnnlab.train(data, model=nets[1], epochs=5).layers.smv[2])
    assert len(gnnlab.plot(table).data) > 4


def test_a_key_follows_the_code_and_the_weights_and_not_the_moment():
    cell = "from torch import nn\ndef helper(x): return SCALE * x\nSCALE = 2\n" + (
        "class Net(nn.Linear):\n  bias: object\n"
        "  def forward(self, x): return helper(super().forward(x))"
    )

    def key(text):
        exec(text, names := {"__name__": "__main__"})
        return digest_of_object(names["Net"])

    assert key(cell) == key(f"\n\n{cell}")
    assert len({key(cell), key(cell.replace("= 2", "= 3")), key(cell.replace("*", "+"))}) == 3
    net = GCN(3, 4, 2)
    other = copy.deepcopy(net)
    assert digest_of_object(net) == digest_of_object(net)
    before, other.convs[0].bias.data[0] = digest_of_object(other), 1
    assert digest_of_object(other) != before


def test_a_model_may_be_annotated_with_names_that_only_a_type_checker_imports(sbm):
    class Net(GCN):
        def __init__(self, in_channels: Width, out_channels: Width):  # noqa: F821
            super().__init__(in_channels, 8, 2, out_channels)

        def forward(self, x: Rows, edge_index: Adj):  # noqa: F821
            return super().forward(x, edge_index)

    assert gnnlab.train(sbm, model=Net, epochs=30).test_accuracy > 0.5


OWN_FILE = """
import torch
from torch_geometric.nn import GraphSAGE, MessagePassing
from torch_geometric.nn.models.basic_gnn import BasicGNN

class Mean(MessagePassing):
    def __init__(self, inputs, outputs):
        super().__init__("mean")
        self.lin = torch.nn.Linear(inputs, outputs)

    def forward(self, x, edge_index):
        return self.propagate(edge_index, x=self.lin(x))

class GCN(torch.nn.Module):
    def __init__(self, in_channels, hidden_channels, num_layers, out_channels, alpha=0.5):
        super().__init__()
        self.conv, self.alpha = Mean(in_channels, out_channels), alpha

    def forward(self, x, edge_index):
        return self.alpha * self.conv(x, edge_index)
"""


@pytest.mark.slow
def test_a_file_of_such_classes_reaches_the_lab(tmp_path, open_page):
    (tmp_path / "m.py").write_text(OWN_FILE)
    assert gnnlab.load_models(tmp_path / "m.py") == ["graphsage", "my-gcn"]
    assert "self.lin(x)" in source(model_class("my-gcn"))
    page = open_page(graph="karate", model="my-gcn", versus="graphsage", depth=3, epochs=5)
    assert page.errors == []
    assert page.control("alpha").value == 0.5
    run = gnnlab.train("karate", model="graphsage", depth=3, epochs=5)
    (name,) = page.figures["run-1"]["layout"]["meta"]["runs"]
    assert name.startswith("PyG GraphSAGE · depth 3")
    assert name.endswith(f"{run.test_accuracy:.1%}.")


@pytest.mark.slow
def test_pyg_stays_optional():
    script = """
import sys, json, torch, gnnlab
sys.modules["torch_geometric"] = None
class Net(torch.nn.Linear):
    def forward(self, data):
        return super().forward(data.x)
run = gnnlab.train("sbm", model=Net(16, 4), epochs=5)
again = gnnlab.examine(run.model, gnnlab.as_data("sbm"))
print(json.dumps([run.test_accuracy, again.test_accuracy]))
"""
    trained, examined = json.loads(
        subprocess.check_output([sys.executable, "-c", script], cwd=ROOT)
    )
    assert trained == examined


class Scaled(nn.Module):
    def __init__(self, in_channels, out_channels, hidden=16):
        super().__init__()
        self.first, self.second = SAGEConv(in_channels, hidden), SAGEConv(hidden, out_channels)

    def forward(self, data):
        h = self.first(data.x, data.edge_index).relu()
        return getattr(data, "scale", 1) * self.second(h @ torch.eye(h.shape[1]), data.edge_index)


def test_a_datas_plain_attributes_reach_the_module(data):
    net, data.scale = Scaled(*sizes(data)), -1.0
    right = (net(data).argmax(1) == data.y)[data.test_mask].float().mean()
    assert gnnlab.examine(net, data).test_accuracy == pytest.approx(right.item())


def test_a_constructors_own_hidden_is_passed_on(data):
    assert gnnlab.train(data, model=Scaled, hidden=7, epochs=1).model.first.out_channels == 7


def test_a_sweep_refuses_what_train_would_unless_another_model_uses_it(data):
    net = Scaled(*sizes(data))
    for asked in ({"model": net, "depth": 8}, {"model": GCN, "activation": "tanh"}):
        with pytest.raises(gnnlab.InputError, match="cannot be set"):
            crossed(data, asked | {"seed": [0, 1]})
    assert len(crossed(data, {"model": [net, "gcn"], "depth": 8})) == 2


def test_no_split_is_made_up_for_a_module_that_is_already_trained(sbm, data):
    net, graph = Scaled(*sizes(data)), nx.Graph()
    graph.add_nodes_from((n, {"x": sbm.features[n], "label": sbm.labels[n]}) for n in range(200))
    graph.add_edges_from(sbm.edges.tolist())
    with pytest.raises(gnnlab.InputError, match="which nodes the model was trained on"):
        gnnlab.examine(net, graph)
    parts = {n: ("train", "val", "test")[n % 3] for n in graph}
    nx.set_node_attributes(graph, parts, "split")
    assert gnnlab.examine(net, graph).graph.split.train.tolist() == [*range(0, 200, 3)]


def test_a_dead_first_layer_is_no_explosion(data):
    net = GCN(data.num_features, 8, 3, sizes(data)[1])
    net.convs[0].bias.data -= 100
    net.convs[1].bias.data += 1
    assert list(gnnlab.examine(net, data).diagnose().mechanisms) == ["dead units"]


def test_a_notebook_in_double_precision_gets_the_same_run_and_keeps_its_default(sbm, data):
    usual = gnnlab.train(sbm, model="gcnii", epochs=5).embeddings()
    with default_dtype(torch.float64):
        assert np.array_equal(gnnlab.train(sbm, model="gcnii", epochs=5).embeddings(), usual)
        assert gnnlab.examine(Scaled(*sizes(data)), data).layer_names == ("first", "second")
        assert torch.get_default_dtype() == torch.float64


def test_a_runs_graph_with_a_sparse_adjacency_comes_back_as_data(data):
    data.adj = torch.eye(data.num_nodes).to_sparse_csr()
    seen = gnnlab.examine(Scaled(*sizes(data)), data)
    assert gnnlab.as_data(seen.graph).adj.to_dense().equal(torch.eye(data.num_nodes))


@pytest.mark.parametrize("classes", [lambda y: y > 0, lambda y: y + 1])
def test_a_modules_outputs_and_as_data_keep_the_users_class_numbers(classes):
    own = gnnlab.as_data("karate")
    own.y = classes(own.y)
    run, again = gnnlab.train(own, model=GCN, epochs=30), gnnlab.as_data(own)
    right = run.model(again.x, again.edge_index).argmax(dim=1) == own.y
    assert right[own.train_mask].float().mean() == run.train_accuracy == 1
    assert again.y.equal(own.y)

import json
from dataclasses import replace
from functools import partial
from itertools import product

import networkx as nx
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import gnnlab
from gnnlab.analysis.collapse import spread_of
from gnnlab.analysis.diagnosis import NEAR, causes_of
from gnnlab.analysis.measures import smv
from gnnlab.experiments.diagnosis import diagnose
from gnnlab.graphs.features import scaled
from gnnlab.inspection.signals import contraction, signals
from tests.diagnosis.bank import run_of
from tests.helpers import command, dense_a_hat

FAILED = "failed to train"


@pytest.mark.parametrize(
    ("case", "cause", "mechanism"),
    [
        ("cora?model=gcn&depth=32", FAILED, "a vanishing signal"),
        ("cora?model=appnp&depth=10&alpha=1&lr=1e-4", FAILED, "too small a step"),
        ("cora?model=resgcn&depth=32", FAILED, "an exploding signal"),
        ("cora?model=gcn&depth=16", FAILED, "dead units"),
        ("cora?model=gcn&depth=2&weight_decay=0.1", FAILED, "too much decay"),
        ("citeseer?model=gcn&recipe=paper&seed=6", FAILED, "an early stop"),
        ("sbm?model=gcn&depth=6&lr=1000", FAILED, "too large a step"),
        ("cora?model=gcn&depth=2&edge_noise=1", "graph harms", None),
        ("sbm?model=gcn&depth=2&homophily=0.25", "graph harms", None),
        ("sbm?model=sgc&depth=64", "over-smoothed", None),
        ("cora?model=mlp&depth=2", "over-fitted", None),
        ("cora?model=gcnii&depth=32", "healthy", None),
    ],
)
def test_the_cause_and_its_mechanism_are_named(case, cause, mechanism):
    run = run_of(case)
    found = run.diagnose()
    assert found.causes == (cause,)
    assert mechanism in found.mechanisms if mechanism else not found.mechanisms
    assert found.sentence.startswith(cause.capitalize())
    assert f"At epoch {run.outcome.best_epoch} it scores {run.val_accuracy:.0%}" in found.sentence


@pytest.mark.parametrize("case", ["cora?depth=8", "karate?model=gcnii&depth=16&alpha=0"])
def test_a_poor_run_is_not_healthy(case):
    assert "healthy" not in run_of(case).diagnose().causes


@pytest.mark.parametrize("graph", ["cora", "citeseer", "sbm"])
def test_a_shortfall_that_depth_would_mend_is_not_called_over_fitting(graph):
    for model, seed in product(("gcn", "sgc"), (0, 1)):
        found = gnnlab.train(graph, model=model, depth=1, seed=seed).diagnose()
        best, reachable, reached = found.percentages
        assert found.causes[0] != "over-fitted" or reachable - reached >= best - reachable
        assert (graph, model, seed) != ("cora", "gcn", 0) or found.causes == ("too shallow",)


@pytest.mark.parametrize("model", ["gcnii&depth=32", "appnp&depth=64"])
@pytest.mark.slow
def test_an_initial_residual_is_not_blamed_for_a_vanishing_signal(model):
    assert [*run_of(f"sbm?model={model}&lr=1e-6").diagnose().mechanisms] == ["too small a step"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_with_one_very_large_class_a_perfect_run_is_healthy_and_a_failed_one_is_not(seed):
    chances, rng = [[0.02, 0.0002], [0.0002, 0.2]], np.random.default_rng(seed)
    graph = nx.Graph(nx.stochastic_block_model([1860, 140], chances, seed=seed).edges)
    for node, own in graph.nodes.items():
        own |= {"label": int(node >= 1860), "x": rng.normal(size=4) + (node >= 1860)}
        own["split"] = "train" if node >= 1980 or node < 20 else ("val", "test", "test")[node % 3]
    assert gnnlab.train(graph, depth=2).diagnose().causes == ("healthy",)
    assert "healthy" not in gnnlab.train(graph, depth=64).diagnose().causes


@pytest.mark.parametrize(
    ("case", "mechanism"),
    [
        ("sbm?model=sgc&depth=28&pair_norm=true&lr=0.003", "too small a step"),
        ("chains?model=sage-mean&depth=8&epochs=3", "an early stop"),
        pytest.param(
            "bottleneck?model=sage-mean&depth=8&lr=1", "too large a step", marks=pytest.mark.slow
        ),
    ],
)
def test_what_other_training_cures_is_not_blamed_on_the_graph(case, mechanism):
    found = run_of(case).diagnose()
    assert (found.causes, mechanism in found.mechanisms) == ((FAILED,), True)


def test_a_mechanism_stands_beside_the_failure_that_it_explains():
    found = replace(run_of("karate?epochs=1").diagnose(), mechanisms={"dead units": ""})
    found = replace(found, causes=(FAILED, "over-smoothed"))
    assert found.headline == "Failed to train (dead units), and over-smoothed"


def test_a_run_that_loses_nothing_to_training_has_not_failed_to_train():
    assert FAILED not in run_of("cora?model=mlp&objective=unsupervised").diagnose().causes


@pytest.mark.slow
def test_a_second_try_that_does_not_help_names_no_mechanism():
    found = run_of("sbm?model=mlp&depth=48&lr=1e-4").diagnose()
    assert "too small a step" not in found.mechanisms
    assert "a vanishing signal" in found.mechanisms


def test_with_nothing_to_learn_it_does_not_guess():
    graph = gnnlab.load_graph("sbm", homophily=0.25)
    found = gnnlab.train(replace(graph, features=0 * graph.features + 1), model="sgc").diagnose()
    assert found.causes == ("inconclusive",)
    assert "better than guessing" in found.sentence


@pytest.mark.parametrize(
    ("change", "doubt"),
    [
        ({"training": 0.5}, "it fits only 50% of its training nodes"),
        ({"validation": 0.95}, "on 8 nodes it is not clearly above the 75% of guessing"),
    ],
)
def test_a_high_score_that_settles_nothing_says_why(change, doubt):
    found = run_of("karate?depth=2").diagnose()
    evidence = replace(found.evidence, **change)
    found = replace(found, evidence=evidence, causes=causes_of(evidence))
    assert found.sentence.startswith(f"Inconclusive: it is near the best probe, but {doubt}.")
    assert found.points.endswith(f"But {doubt}.")


def test_the_test_nodes_labels_are_no_input():
    graph = gnnlab.load_graph("sbm")
    labels = graph.labels.copy()
    labels[graph.split.test] = 0
    first, second = (gnnlab.train(g, depth=12) for g in (graph, replace(graph, labels=labels)))
    assert first.test_accuracy != second.test_accuracy
    assert first.diagnose() == second.diagnose()


@pytest.mark.parametrize("name", ["core-tree", "karate"])  # narrow and wide features
def test_the_controls_are_logistic_regressions_on_the_dense_filter(name):
    graph = gnnlab.load_graph(name)
    (train, val, _), x = graph.split, scaled(graph.features) @ np.eye(graph.num_features or 34)
    z = x
    for _ in range(5):
        z = 0.7 * dense_a_hat(graph) @ z + 0.3 * x
    z = (z - z[train].mean(axis=0)) / np.linalg.norm(
        z[train] - z[train].mean(axis=0), axis=1
    ).mean()
    fitted = LogisticRegression(alpha=0.1).fit(z[train], graph.labels[train])
    run = gnnlab.train(graph, model="appnp", depth=5, alpha=0.3, epochs=1)
    expected = fitted.score(z[val], graph.labels[val])
    assert run.diagnose().evidence.controls.at_depth == pytest.approx(expected, abs=0.015)


@pytest.mark.slow
def test_the_command_gives_pythons_verdict():
    printed = json.loads(
        command("diagnose", "--graph", "sbm", "--model", "sgc", "--depth", 64, "--json").stdout
    )
    found = gnnlab.train("sbm", model="sgc", depth=64).diagnose()
    assert (printed["causes"], printed["sentence"]) == (["over-smoothed"], found.sentence)


@pytest.mark.parametrize("model", ["gcn", "sgc"])
def test_the_distance_is_the_dense_one_and_stays_under_oono_and_suzukis_bound(model):
    run = gnnlab.train("barbell", model=model, depth=8, bridge=30)
    found, bound = (f(run.graph, run.plan, run.outcome) for f in (signals, contraction))
    values, vectors = np.linalg.eigh(dense_a_hat(run.graph))
    layer = run.embeddings(layer=3)
    assert found.distance[3] == pytest.approx(np.linalg.norm(vectors[:, :-1].T @ layer), rel=1e-3)
    assert found.norm[3] == pytest.approx(np.linalg.norm(layer), rel=1e-4)
    assert found.dead_units[3] == np.mean(~layer.any(axis=0))
    assert (found.distance <= found.distance[0] * bound * 1.001).all()
    if model == "sgc":
        assert bound[1] == pytest.approx(values[-2])


@pytest.mark.parametrize("model", ["gat", "sage-mean"])
def test_equal_rows_are_at_no_distance_from_the_collapse_of_a_mean(model):
    run = gnnlab.train("karate", model=model, depth=32, epochs=5)
    found, layer = signals(run.graph, run.plan, run.outcome), run.embeddings(layer=31)
    spread = np.linalg.norm(layer - layer.mean(axis=0))
    assert found.distance[31] == pytest.approx(spread, abs=1e-5 * found.norm[31])
    assert found.distance[31] < 0.1 * found.norm[31]


@pytest.mark.parametrize("case", ["model=gcnii", "batch_norm=true", "model=sgc&pair_norm=true"])
def test_the_bound_is_withheld_where_it_does_not_apply(case):
    run = run_of(f"karate?depth=4&epochs=1&{case}")
    assert len(contraction(run.graph, run.plan, run.outcome)) == 0


def test_collapse_is_judged_by_more_than_smv():
    def spread(rows):
        return spread_of(rows, rows - rows.mean(axis=0))

    rng = np.random.default_rng(0)
    half_dead = np.outer(np.maximum(rng.normal(size=400), 0), rng.normal(size=7))
    offset_labels = np.eye(7)[np.arange(400) % 7] + 10
    two_ways = np.outer(rng.normal(size=400), [1, -1])
    assert smv(offset_labels) < 0.05 < 0.2 < smv(half_dead)
    assert spread(half_dead).collapsed(classes=2)
    assert not spread(offset_labels).collapsed(classes=7)
    assert spread(two_ways).collapsed(classes=7) > spread(two_ways).collapsed(classes=2)
    mixed = rng.normal(size=(400, 5)) * (rng.random((400, 1)) < 0.6)
    assert spread(mixed).live_smv == pytest.approx(smv(mixed[mixed.any(axis=1)]), abs=1e-4)


@pytest.mark.parametrize("case", ["karate?model=mlp", "chains?model=mlp", "karate", "barbell"])
def test_more_depth_is_not_offered_where_it_would_gain_nothing(case):
    sentence = run_of(case).diagnose().sentence
    assert "more depth" not in sentence
    assert ("at no depth does it read the edges" in sentence) == ("mlp" in case)


def test_over_smoothing_is_stated_at_its_size():
    found = gnnlab.train("sbm", model="sgc", depth=64).diagnose()
    lost = round(100 * found.evidence.controls.best) - round(100 * found.evidence.reachable)
    assert 50 <= lost <= 80
    assert f"propagation alone costs {lost} points" in found.sentence


@pytest.mark.parametrize(
    "case",
    [
        pytest.param("core-tree?size=900&depth=64", marks=pytest.mark.slow),
        "sbm?depth=32",
        pytest.param("cora?depth=64", marks=pytest.mark.slow),
    ],
)
def test_what_harder_training_wins_back_is_not_blamed_on_propagation(case):
    usual = run_of(f"{case}&model=sgc")
    harder = run_of(f"{case}&model=sgc&weight_decay=0&epochs=600")
    assert harder.val_accuracy > usual.val_accuracy + 0.1
    assert usual.diagnose().evidence.reachable > harder.val_accuracy - NEAR


def own_graph(network, labels, x=None):
    rng = np.random.default_rng(0)
    parts = dict(
        zip(("train", "val", "test"), np.split(rng.permutation(600), [300, 500]), strict=True)
    )
    data = {"edge_index": np.array(network.edges).T, "y": labels, "num_nodes": 600}
    data |= {f"{name}_idx": part for name, part in parts.items()}
    return gnnlab.load_graph(data | ({} if x is None else {"x": x}))


@pytest.mark.parametrize("seed", [0, 1])
def test_matching_a_linear_probe_is_not_health_where_the_class_is_an_xor(seed):
    rng = np.random.default_rng(seed)
    signs = rng.choice([-1, 1], (600, 2))
    x = signs + 0.3 * rng.standard_normal(signs.shape)
    graph = own_graph(nx.gnm_random_graph(600, 900, seed), (signs.prod(axis=1) > 0) * 1, x)
    mixed, alone = (gnnlab.train(graph, model=model).diagnose() for model in ("gcn", "mlp"))
    assert (mixed.causes, alone.causes) == (("inconclusive",), ("healthy",))
    assert f"one hop scores {mixed.evidence.controls.nearby:.0%}" in mixed.sentence
    assert mixed.evidence.controls.nearby == pytest.approx(alone.evidence.validation, abs=0.03)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_class_that_is_the_nodes_own_degree_does_not_lie_far_away(seed):
    network = nx.barabasi_albert_graph(600, 2, seed)
    graph = own_graph(network, np.digitize([network.degree[n] for n in range(600)], [3, 5]))
    assert "too shallow" not in gnnlab.train(graph, model="sgc").diagnose().causes


@pytest.mark.parametrize(("depth", "seed"), [(2, 0), (2, 1), (32, 1), (32, 2)])
def test_noise_that_the_teleport_keeps_is_neither_over_fitting_nor_over_smoothing(depth, seed):
    train = partial(gnnlab.train, "sbm", model="appnp", feature_noise=0.5, seed=seed)
    run = train(depth=depth)
    assert train(depth=8, alpha=0).val_accuracy > run.val_accuracy + 0.09
    assert not {"over-fitted", "over-smoothed"} & set(run.diagnose().causes)


@pytest.mark.filterwarnings("error")
def test_many_small_classes_are_diagnosed_without_a_warning():
    ring = np.array([np.arange(150), np.roll(np.arange(150), 1)])
    assert gnnlab.train({"edge_index": ring, "y": np.arange(150) % 30}, epochs=5).diagnose().causes


def test_a_small_shortfall_is_named_as_such_and_a_failure_is_not():
    found = gnnlab.train("sbm", model="appnp", depth=8).diagnose()
    best = found.evidence.controls.best
    behind, far = (
        replace(found, causes=("inconclusive",), evidence=replace(found.evidence, validation=v))
        for v in (best - 0.089, best - 0.3)
    )
    assert (behind.headline, far.headline) == ("A little behind (inconclusive)", "Inconclusive")


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("case", "mechanism"),
    [
        ("sbm?model=gprgnn&homophily=0&lr=0.001", "too small a step"),
        ("sbm?model=resgcn&depth=16&lr=1e-6", "too small a step"),
        ("sbm?model=sage-mean&drop_edge=1", "dropped edges"),
        ("sbm?model=sage-pool&inductive=true", "hidden nodes"),
        ("chains?model=sage-mean&depth=8&dropout=0.5", "too much dropout"),
        ("chains?model=sage-mean&depth=8&dropout=0.5&drop_edge=0.8", "several settings together"),
    ],
)
def test_what_a_training_setting_spoils_is_blamed_on_it(case, mechanism, seed):
    found = run_of(f"{case}&seed={seed}").diagnose()
    assert (found.causes, next(iter(found.mechanisms))) == (("failed to train",), mechanism)
    assert "first weights" not in found.sentence


def test_a_setting_is_blamed_only_where_its_try_beats_another_seeds():
    run = run_of("sbm?depth=16&drop_edge=0.05&epochs=40")  # it stays at guessing
    controls = run.diagnose().evidence.controls

    def judged(without_it, reseeded):
        tries = {"dropped edges": without_it, "another seed": reseeded}
        return diagnose(run.plan, run, controls, None, None, tries)

    assert [*judged(0.9, 0.3).mechanisms] == [*judged(0.9, 0.6).mechanisms] == ["dropped edges"]
    assert judged(0.9, 0.85).headline == judged(0.3, 0.85).headline == "Failed to train"
    assert "another seed, the same settings reach 85%" in judged(0.9, 0.85).sentence


@pytest.mark.slow
def test_a_harmless_setting_is_rarely_blamed_where_seeds_differ_widely():
    found = [run_of(f"sbm?depth=8&drop_edge=0.05&seed={n}").diagnose() for n in range(16)]
    assert sum("dropped edges" in one.mechanisms for one in found) <= 1
    assert sum("another seed" in one.sentence for one in found) > 1


@pytest.mark.parametrize("model", ["gcn", "gprgnn", "ppnp"])
def test_added_edges_that_harm_are_named(model):
    found = run_of(f"sbm?model={model}&rewire=1").diagnose()
    unchanged = run_of(f"sbm?model={model}").diagnose().evidence.controls.best
    assert "graph harms" in found.causes
    assert found.evidence.controls.as_given == unchanged
    assert f"{unchanged:.0%} without them" in found.points
    levels = {trace.name: trace.y[0] for trace in gnnlab.plot(found).data}
    assert levels[f"without the added edges {unchanged:.0%}"] == 100 * unchanged


def test_an_egnn_that_reads_no_edges_is_probed_without_them():
    found = run_of("sbm?model=egnn&depth=16&alpha=0&last_share=1").diagnose()
    assert "over-smoothed" not in found.causes
    assert found.evidence.controls.at_depth == found.evidence.controls.features


@pytest.mark.parametrize("seed", [0, 1])
def test_a_run_that_clearly_beats_every_probe_is_healthy(seed):
    found = run_of(f"sbm?model=sage-mean&homophily=0&seed={seed}").diagnose()
    assert found.causes == ("healthy",)

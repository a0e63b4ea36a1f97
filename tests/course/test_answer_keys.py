"""Each step's answers, in order, as statements that the engine can judge."""

import json
import os
import re
from functools import cache

import numpy as np
import pytest

import gnnlab
from gnnlab.analysis.diffusion import Variant, half_life
from gnnlab.analysis.filters import hop_weights, response
from gnnlab.analysis.signals import Signal, blend
from gnnlab.course.homework import answers
from gnnlab.course.lessons import lessons
from gnnlab.experiments.long_range import PERCENTS, SIDE_STEPS
from gnnlab.experiments.precomputed import shipped
from gnnlab.experiments.sampling_study import estimate
from gnnlab.graphs.catalogue import named_graph
from gnnlab.inspection.attribution import attention_at
from gnnlab.inspection.signals import signals
from gnnlab.jobs.here import done_here
from gnnlab.models.trace import Trace
from gnnlab.training.network import Network
from gnnlab.views.table import VIEWS
from tests.helpers import command

STEPS = {
    f"{n}.{s}": step
    for n, lesson in enumerate(lessons(), 1)
    for s, step in enumerate(lesson.steps, 1)
    if not lesson.is_clinic
}
NUMBER = re.compile(r"\d+(?:\.\d+)?")
SEEDS = [0]  # the one on screen; a slow test adds others
PLAIN, RESIDUAL = ("gcn", "gat"), ("resgcn", "gat-res")
GATED = ("rgcn-lstm", "rgcn-gru", "rgat-lstm", "rgat-gru")


def mean(table, measure="test_accuracy", **wanted):
    """Over the seeds of a shipped sweep, whose rows another test retrains."""
    wanted = {"graph": "cora", "init": "glorot"} | wanted
    values = [
        row[measure]
        for s, row in shipped(table).values()
        if all(getattr(s, n) == v for n, v in wanted.items())
    ]
    assert len(values) >= 3
    return np.mean(values)


trained = cache(lambda settings: gnnlab.train(**settings.given()))


def run_of(settings):
    return trained(settings.but(seed=settings.seed))  # once, whether or not seed 0 is named


def runs_of(step):
    return [run_of(step.link.settings.but(seed=seed)) for seed in SEEDS]


def findings(step):
    found = {run.diagnose().causes for run in runs_of(step)}
    return [found == {(cause,)} for cause in ("over-smoothed", "failed to train", "over-fitted")]


def one_round(step, graph):
    assert graph.degrees[0] == 2
    return np.isclose(graph.a_hat[0, 0], [1, 1 / 2, 1 / 3, 0])


def many_rounds(step, graph):
    values = np.linalg.matrix_power(graph.a_hat.toarray(), 64)[0]
    by_degree = np.ptp(values / np.sqrt(graph.degrees + 1)) < 1e-3 < values.min()
    assert np.ptp(blend(graph, Variant(random_walk=True), Signal(impulse=0)).limit) < 1e-6
    return [np.ptp(values) < 1e-3, by_degree, values.max() < 1e-3, values.argmax() == 0]


def vote(step, graph):
    shallow, deep = (mean("depth", model="gcn", depth=depth) for depth in (2, 32))
    assert shallow == pytest.approx(0.8, abs=0.04)
    assert (
        min(mean("depth", depth=32, **own) for own in ({"model": "sgc"}, {"init": "identity"}))
        > 0.7
    )
    between = mean("depth", model="mlp") < deep < shallow - 0.03
    return [
        deep > shallow,
        abs(deep - shallow) < 0.03,
        between,
        deep <= mean("depth", "majority") + 0.01,
    ]


def patterns(step, graph):
    values = gnnlab.spectrum(graph).eigenvalues
    assert values[1] == pytest.approx(0.896, abs=5e-4)
    return (np.abs(values) ** 1024 > 0.01).sum() == np.array([0, 1, 2, (values > 0).sum()])


def decay(step, graph):
    rate = gnnlab.spectrum(graph).rate
    assert (round(rate, 4), round(half_life(rate)), round(rate**20, 2)) == (0.9964, 191, 0.93)
    values, vectors = np.linalg.eigh(graph.a_hat.toarray())
    values, vectors = values[:-78], vectors[:, :-78]
    assert np.sort(vectors[:, -1] ** 2)[-18:].sum() > 0.9
    of_classes = ((vectors.T @ np.eye(7)[graph.labels]) ** 2).sum(axis=1)
    left = [np.sqrt(of_classes @ values ** (2 * k) / of_classes.sum()) for k in (20, 64)]
    assert left == pytest.approx([0.5, 0.27], abs=0.03)
    return np.isclose(half_life(rate), [2, 20, 200, np.inf], rtol=0.1)


def fields(step, graph):
    *_, found, _ = done_here(VIEWS["fields"].inputs(step.link))
    hub, leaf = found.reached / graph.num_nodes
    assert hub[3] > 0.5
    assert found.overlap["plain"][np.argmax(leaf > 0.99)] < 0.2
    explodes = leaf[7] < 0.1 and leaf[10] > 0.5
    return [leaf[3] > 0.5, np.diff(leaf[:13]).max() < 0.1, explodes, leaf[-1] < 0.5]


def jumping(step, graph):
    shallow, deep = (mean("depth", model="jknet", depth=depth) for depth in (2, 32))
    return [deep < 0.45, abs(deep - shallow) < 0.03, deep > shallow + 0.05]


def teleport(step, graph):
    left = response(
        hop_weights("teleport", step.link.settings.depth, step.link.settings.alpha), 0.0
    )
    return np.isclose(left, [0, 0.1**32, 0.1, 1])


def all_teleport(step, graph):
    score = mean("alpha", model="appnp", alpha=1)
    assert (
        mean("alpha", model="gcnii", alpha=0) < 0.45 < 0.7 < mean("alpha", model="appnp", alpha=0)
    )
    best = score >= mean("alpha", model="appnp", alpha=0.1)
    return [best, abs(score - mean("depth", model="mlp")) < 0.04, score < 0.35]


def gcnii(step, graph):
    deep, shallow = mean("depth", model="gcnii", depth=32), mean("depth", model="gcn", depth=2)
    assert 0.005 < deep - shallow < 0.025
    assert [(run.model, run.depth) for run in step.link.runs()] == [("gcnii", 32), ("gcn", 2)]
    return [deep < 0.45, 0.45 <= deep < shallow, deep >= shallow]


def ablation(step, graph):
    residual, identity, both = (
        mean("ablation", depth=64, alpha=alpha, beta_decay=decays)
        for alpha, decays in ((0.1, False), (0, True), (0.1, True))
    )
    assert abs(residual - mean("ablation", depth=2, alpha=0.1, beta_decay=False)) < 0.1
    assert mean("ablation", "train_accuracy", depth=64, alpha=0.1, beta_decay=False) > 0.85
    assert mean("ablation", "train_accuracy", depth=64, alpha=0, beta_decay=True) < 0.5
    return [
        residual > 0.8,
        identity > 0.8,
        min(residual, identity) > 0.8,
        max(residual, identity) < 0.8 < both,
    ]


def whose_points(step, graph):
    found = [run.diagnose() for run in runs_of(step)]
    assert all(
        one.evidence.controls.at_depth > 0.7 and one.evidence.training < 0.4 for one in found
    )
    run = runs_of(step)[0]
    before = signals(graph, run.plan, None)
    assert max(before.norm[-1] / before.norm[1], before.gradient[1] / before.gradient[-1]) < 1e-3
    lost = max(one.evidence.lost_to_propagation for one in found)
    return [lost > 0.4, 0.2 < lost < 0.3, lost < 0.1]


def scores(step):
    return np.array([run.test_accuracy for run in runs_of(step)])


def better_start(step, graph):
    for init in ("he", "orthogonal"):
        assert run_of(step.link.settings.but(init=init)).test_accuracy < 0.45
    return [
        scores(step).min() > 0.7,
        all("failed to train" in r.diagnose().causes for r in runs_of(step)),
    ]


def gentler_step(step, graph):
    found = scores(step)
    return [found.max() < 0.35, 0.45 < found.min() <= found.max() < 0.72, found.min() > 0.78]


def no_dropout(step, graph):
    before, after = run_of(step.link.runs()[1]).test_accuracy, scores(step)
    assert (after[0], mean("depth", init="identity", depth=32)) == pytest.approx(
        (0.78, 0.73), abs=0.03
    )
    return [after[0] < before, abs(after[0] - before) < 0.05, after.min() > 0.7]


def beyond_rescue(step, graph):
    assert run_of(step.link.runs()[1]).test_accuracy > 0.9
    assert all(run.diagnose().causes == ("over-smoothed",) for run in runs_of(step))
    assert run_of(step.link.settings.but(model="appnp")).test_accuracy > 0.85
    assert run_of(step.link.settings.but(pair_norm=True)).test_accuracy > 0.5
    fading = np.linalg.eigvalsh(graph.a_hat.toarray())[: -graph.num_components] ** 64
    assert 1e-6 < np.median(fading[-3:]) < 1e-4
    return [scores(step).min() > 0.7, scores(step).max() < 0.35]


def misleading_tsne(step, graph):
    from sklearn.neighbors import KNeighborsClassifier

    run = run_of(step.link.settings)
    points = gnnlab.tsne(run.embeddings())
    assert run.outcome.frame.smv < 5e-3
    clean = KNeighborsClassifier(15).fit(points, graph.labels).score(points, graph.labels) > 0.7
    return [not np.ptp(points), clean, np.ptp(points, axis=0).min() > 10 and not clean]


def homophily(step, graph):
    def score(model, at):
        return mean("homophily", graph="sbm", model=model, homophily=at)

    assert round(gnnlab.load_graph("cora").homophily, 2) == 0.81
    assert score("jknet", 0) > score("mlp", 0)
    scores = [score(model, 0.25) for model in ("gcnii", "appnp", "gcn", "mlp")]
    return np.equal(scores, max(*scores, score("jknet", 0.25)))


def noise(step, graph):
    def kinds(at):
        return [
            np.mean([mean("edge-noise", model=m, edge_noise=at) for m in kind])
            for kind in (PLAIN, RESIDUAL, GATED)
        ]

    assert round(mean("depth", model="mlp"), 2) == 0.58
    assert np.argmin(kinds(0)) == 2
    assert max(kinds(1)) < 0.45
    spoiled = {m: mean("feature-noise", model=m, feature_noise=0.6) for m in PLAIN + GATED}
    assert max(spoiled[m] for m in GATED) < min(spoiled[m] for m in PLAIN)
    return np.equal(kinds(1), max(kinds(1)))


def gates(step, graph):
    target = mean("depth", model="gcnii", depth=32)
    assert round(target, 2) == 0.84
    residual = run_of(step.link.settings.but(model="resgcn"))
    assert "an exploding signal" in residual.diagnose().mechanisms
    assert all(mean("gates", "train_accuracy", model=m, depth=32) < 0.5 for m in GATED)
    matches = [
        any(mean("gates", model=m, depth=32) > target - 0.03 for m in kind)
        for kind in (RESIDUAL, GATED)
    ]
    return [*matches, not any(matches)]


def out_of_reach(step, graph):
    found = [
        mean("reach", graph="chains", model=m, depth=5) for m in ("gcnii", "gcn", "sgc", "appnp")
    ]
    for model in ("sgc", "appnp"):
        at_six, deeper = (mean("reach", graph="chains", model=model, depth=d) for d in (6, 16))
        assert at_six < 0.6 < 0.9 < deeper
    assert mean("depth", model="appnp", depth=4) >= mean("depth", model="gcnii", depth=64) - 0.005
    return [found[0] > 0.35, found[1] > 0.35, max(found) < 0.35]


def generous_depth(step, graph):
    appnp, gcn = (mean("reach", graph="chains", model=m, depth=32) > 0.8 for m in ("appnp", "gcn"))
    assert run_of(step.link.runs()[1]).diagnose().causes == ("failed to train",)
    return [appnp and gcn, not (appnp or gcn), appnp and not gcn]


def within_reach(step, graph):
    appnp, gcn = (mean("reach", graph="bottleneck", model=m, depth=4) for m in ("appnp", "gcn"))
    assert gcn > appnp + 0.2
    linear = step.link.settings.but(model="gcn", activation="none")
    assert all(run_of(linear.but(seed=seed)).test_accuracy < 0.4 for seed in SEEDS)
    assert run_of(step.link.settings.but(bridge=8)).test_accuracy > 0.8
    return [scores(step).min() > 0.8, max(appnp, *scores(step)) < 0.45]


def what_arrives(step, graph):
    one = graph.a_hat[:20, :20].toarray()
    arrived, late = (np.linalg.matrix_power(one, k)[0, 19] for k in (4, 100))
    assert (round(arrived, 4), late < 0.045) == (0.0016, True)
    assert [gnnlab.resistance(graph, 0, v) for v in (19, 1)] == pytest.approx([1.4, 0.2])
    return [arrived == 0, 0 < arrived < 0.005, arrived > 0.03]


def the_trade(step, graph):
    found = done_here(VIEWS["trade"].inputs(step.link))[-1]
    before, after = found.sides[[0, PERCENTS.index(15)], SIDE_STEPS.index(16)]
    assert found.sides[PERCENTS.index(15), :4].max() > 0.85
    return [after > before + 0.03, abs(after - before) <= 0.03, after < 0.6 < 0.85 < before]


def attention(step, graph):
    hub, top_five, strangers, medians = graph.degrees.argmax(), [], [], []
    assert (graph.node_names[hub], graph.degrees[hub]) == (step.link.options.node, 168)
    assert mean("gates", model="gat", depth=16) < 0.45
    for seed in SEEDS:
        run = run_of(step.link.settings.but(seed=seed))
        found = attention_at(graph, run.plan, run.outcome, hub)
        last = found.weights[-1]
        assert 169 * found.peaks[0].max() > 2
        top_five.append(np.sort(last)[-5:].sum())
        strangers.append(169 * last[graph.labels[found.sources] != graph.labels[hub]].mean())
        medians.append(169 * np.median(last))
    assert max(top_five) < 0.25
    return [max(top_five) > 0.8, min(strangers) < 0.2, min(medians) > 0.75]


def learned_gates(step, graph):
    run, trace = run_of(step.link.settings), Trace(of_gate=lambda g: g.mean(1))
    Network(graph, run.plan, run.outcome.weights).evaluate(trace)
    assert np.ptp(np.array(trace.gates)) < 0.03  # over all nodes and layers
    assert run.outcome.train_accuracy > 0.95
    assert run_of(step.link.settings.but(eval_every=None)).outcome.best_epoch <= 25
    change, view = [], VIEWS["gate"]
    for seed in SEEDS:
        link = step.link.but(seed=seed, pinned=f"{step.link.options.pinned}&seed={seed}")
        figure = view.figure(*done_here(view.inputs(link)))
        assert figure["layout"]["meta"]["caption"].count("(epoch 100)") == 2
        gates = np.array([trace["y"] for trace in figure["data"]])
        noisy, clean = gates.mean(axis=1)
        assert np.ptp(gates, axis=1).max() < 0.03
        assert noisy > 0.1
        assert clean > 0.5
        change.append(noisy - clean)
    untrained = step.link.but(lr=1e-9, epochs=1, versus="none")
    (start,) = view.figure(*done_here(view.inputs(untrained)))["data"]
    assert np.mean(start["y"]) == pytest.approx(0.25, abs=0.03)
    assert mean("edge-noise", model="rgcn-gru", edge_noise=1) < mean("depth", model="mlp")
    return [min(change) > 0.1, np.abs(change).max() <= 0.1, max(change) < -0.1]


def sampling(step, graph):
    hub, rng = graph.degrees.argmax(), np.random.default_rng(0)
    study = done_here(VIEWS["sampling"].inputs(step.link))[-1]
    own = study.by_sampler["neighbor"]
    assert (study.full_size, round(own.touched[2])) == (426, 15)
    x = rng.random((graph.num_nodes, 4), np.float32)
    draws = [estimate("neighbor", graph, x, hub, 4, rng, [])[0] for _ in range(500)]
    unbiased = np.allclose(np.mean(draws, 0), (graph.a_hat @ (graph.a_hat @ x))[hub], rtol=0.05)
    return [own.median[2] < 0.05, not unbiased, unbiased and 0.5 < own.median[2] < 2]


JUDGES = {
    "1.1": one_round, "1.2": many_rounds, "2.1": vote, "3.1": patterns, "3.2": decay,
    "4.1": fields, "4.2": jumping, "5.1": teleport, "5.2": all_teleport, "6.1": gcnii,
    "6.2": ablation, "7.1": lambda step, _: findings(step), "7.2": whose_points,
    "7.3": lambda step, _: findings(step), "7.4": misleading_tsne, "8.1": homophily,
    "8.2": noise, "8.3": gates, "9.1": better_start, "9.2": gentler_step, "9.3": no_dropout,
    "9.4": beyond_rescue, "10.1": out_of_reach, "10.2": generous_depth, "11.1": within_reach,
    "11.2": what_arrives, "11.3": the_trade, "12.1": attention, "12.2": learned_gates,
    "12.3": sampling,
}  # fmt: skip
LONG = ("3.2", "9.1", "9.4", "12.2")  # ten seconds each, on one seed


@pytest.mark.parametrize("seeds", [[0], pytest.param([0, 1, 2], marks=pytest.mark.slow)], ids=str)
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow) if name in LONG else name for name in STEPS]
)
def test_the_marked_answer_is_the_only_true_one(name, seeds, monkeypatch):
    monkeypatch.setitem(globals(), "SEEDS", seeds)
    step = STEPS[name]
    judged = JUDGES[name](step, named_graph(step.link.settings))
    assert list(map(bool, judged)) == [answer.right for answer in step.answers]
    assert all(answer.why for answer in step.answers)
    assert len(step.controls) <= 2


@pytest.mark.slow
def test_homework_answers_follow_the_students_seed_and_hold_under_other_arithmetic(karate):
    found = list(answers(39))
    assert len(found) == 6
    back = sum(1 / (5 * (karate.degrees[n] + 1)) for n in (0, 5, 6, 10, 16))
    assert (
        f"Node 5 has degree 4. A two-step walk returns to it with probability {back:.4f}"
        in found[0]
    )
    assert f"cora at depth 2: {gnnlab.train(model='sgc', seed=39).test_accuracy:.1%}" in found[2]
    assert found[4].startswith("Graph harms")

    plain = os.environ | {"ATEN_CPU_CAPABILITY": "default", "MKL_CBWR": "COMPATIBLE"}
    others = json.loads(command("homework", "--seed", 39, "--json", env=plain).stdout)["answers"]
    for ours, theirs in zip(found, others, strict=True):
        assert NUMBER.sub("", ours) == NUMBER.sub("", theirs)
        numbers = (list(map(float, NUMBER.findall(text))) for text in (ours, theirs))
        np.testing.assert_allclose(*numbers, atol=1.5)


@pytest.mark.parametrize(
    ("name", "line"), [("5.2", "MLP, 2 layers"), ("8.2", "MLP, 2 layers"), ("8.3", "GCNII")]
)
def test_a_figure_has_the_line_that_its_answer_compares_with(name, line):
    drawn = VIEWS["sweep"].figure(*VIEWS["sweep"].inputs(STEPS[name].link))
    assert line in {trace.get("name") for trace in drawn["data"]}

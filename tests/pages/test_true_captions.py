"""What the spectrum and receptive-field views say, against dense algebra."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import gnnlab
from gnnlab.analysis.diffusion import STEPS, Variant
from gnnlab.analysis.signals import Signal, blend
from gnnlab.errors import NothingToShowError
from gnnlab.figures.style import rough_percent
from gnnlab.figures.sweep_words import seeds_behind
from gnnlab.figures.sweeps import curves_figure
from gnnlab.jobs.here import done_here
from gnnlab.training.naming import legend_names
from gnnlab.training.plan import resolve
from gnnlab.views.link import parse_link
from gnnlab.views.table import VIEWS
from tests.helpers import dense_a, dense_a_hat, graphs

KNOWN = {}


def results(name, query):
    return done_here(VIEWS[name].inputs(VIEWS[name].narrowed(parse_link(query))), KNOWN)


def figure(name, query):
    return VIEWS[name].figure(*results(name, query))


def frame(name, query, k):
    return next(one for one in figure(name, query)["frames"] if one["name"] == str(k))


def caption(name, query, k):
    return frame(name, query, k)["layout"]["meta"]["caption"]


@given(graphs())
def test_a_signal_is_said_to_flip_exactly_when_it_does(graph):
    a = dense_a(graph) + np.diag(graph.degrees == 0)
    step = a / np.sqrt(np.outer(a.sum(1), a.sum(1)))
    even = np.linalg.matrix_power(step, 2**16)[:, 0]
    found = blend(graph, Variant(self_loops=False), Signal(impulse=0))
    assert bool(found.flipping) == (np.abs(step @ even - even).max() > 1e-6)
    np.testing.assert_allclose((found.limit + found.flip).ravel(), even, atol=1e-5)


@pytest.mark.parametrize("signal", ["", "&signal=eigenvector&eigenvector=256"])
def test_the_docs_example_opens_on_a_signal_that_flips_and_play_shows_it(signal):
    query = f"graph=grid&self_loops=false{signal}"
    assert "has no limit" in caption("blending", query, 1024)
    assert "There is no limit" in caption("limit", query, 64)
    assert "never" in VIEWS["blending"].question(*results("blending", query))[1]
    with pytest.raises(NothingToShowError, match="flips for ever"):
        figure("by-degree", query)
    assert (np.diff(STEPS) % 2 == 1).all()


def test_a_signal_that_settles_on_a_bipartite_graph_says_why():
    assert "holds none of it" in caption(
        "blending", "graph=grid&self_loops=false&signal=eigenvector", 8
    )


def test_any_k_can_be_reached():
    assert caption("blending", "graph=karate&k=501", 501).startswith("After 501 steps")
    for name in ("limit", "matrix", "fields"):
        assert frame(name, "graph=karate&k=501", 501)
    halved = results("decay", "graph=barbell")[1].halved_at
    assert halved not in STEPS
    assert "50% of the way" in caption("blending", "graph=barbell", halved)
    *_, fields, _ = results("fields", "graph=grid&size=2500")
    assert max(fields.half_covered_at) > 12
    assert set(fields.half_covered_at) <= set(fields.hops)


def test_the_worked_example_follows_the_self_loops_switch():
    query = "graph=barbell&size=6&node=0"
    assert caption("passing", query, 1).endswith("= 0.333.")
    assert caption("passing", f"{query}&self_loops=false", 1).endswith("= 0.000.")


@pytest.mark.parametrize("node", [3, 30])
def test_an_impulse_has_a_limit_in_whichever_component_it_is(node):
    query = f"graph=barbell&bridge=0&signal=impulse&node={node}"
    assert figure("by-degree", query)["data"][0]["y"][-1] < 1e-6
    assert "proportional" in caption("limit", query, 64)


def test_on_a_sampled_drawing_an_impulse_lights_its_neighbours_and_no_more():
    from gnnlab.analysis.influence import fringe

    graph = gnnlab.load_graph("pubmed")
    node = fringe(graph)
    query = f"graph=pubmed&signal=impulse&node={graph.node_names[node]}"
    lit = np.count_nonzero(frame("blending", query, 1)["data"][1]["marker"]["color"])
    assert lit == graph.degrees[node] + 1 == 2
    clickable = [rank for rank in figure("blending", query)["data"][0]["customdata"] if rank]
    assert sorted(clickable) == [-5, -4, -3, -2, -1]
    with pytest.raises(gnnlab.InputError, match="no eigenvector of rank 4,000"):
        figure("blending", "graph=pubmed&signal=eigenvector&eigenvector=4000")


def test_the_residual_theory_has_no_skip_in_the_first_and_last_layers(karate):
    *_, found = results("jacobian", "graph=karate&walk=lazy&layers=5&node=3")
    a = dense_a_hat(karate)
    expected = (a @ np.linalg.matrix_power(a + np.eye(34), 3) @ a)[3]
    np.testing.assert_allclose(found.theory, expected / expected.sum(), atol=1e-9)


def test_the_measured_influence_names_its_depth_and_the_chosen_jknet():
    layout = figure("jacobian", "graph=karate&walk=mixture&jump=jknet-concat&layers=3")["layout"]
    assert layout["annotations"][1]["text"].endswith("JKNet concat, depth 3")


@pytest.mark.parametrize("depth", [1, 8, 9, 33])
def test_the_filter_plot_cuts_off_no_curve(depth):
    drawn = figure("filters", f"graph=karate&depth={depth}")
    assert (
        min(min(trace["y"]) for trace in drawn["data"][1:]) >= drawn["layout"]["yaxis"]["range"][0]
    )


def test_reach_is_given_as_a_count(karate):
    assert f"reach {karate.degrees[0] + 1} (50.0%)" in caption("fields", "graph=karate&node=0", 1)


def test_jknets_two_smvs_are_explained():
    query = "graph=sbm&model=jknet&versus=none&depth=16"
    said = figure("smv", query)["layout"]["meta"]["caption"]
    read = gnnlab.train("sbm", model="jknet", depth=16).outcome.frame.smv
    assert f"its classifier reads all layers, at {read:.3f}" in said


def test_a_model_without_a_depth_is_given_none_and_a_whole_is_100_percent(karate):
    plans = [resolve(karate, gnnlab.Settings(model=name, depth=8)) for name in ("ppnp", "appnp")]
    assert legend_names(plans) == ["PPNP", "APPNP, depth 8"]
    assert list(map(rough_percent, (1, 0.996, 0.25, 0.0016))) == ["100%", "100%", "25%", "0.16%"]


@pytest.mark.parametrize(
    ("x", "scores", "said"),
    [
        (
            "alpha",
            {0.0: 0.3, 0.1: 0.8, 1.0: 0.6},
            "30.0% at α 0 to 80.0% at α 0.1, and ends at 60.0%.",
        ),
        (
            "init",
            {"glorot": 0.4, "he": 0.9, "identity": 0.4},
            "40.0% with init glorot, and 90.0% with init he.",
        ),
        (
            "pair_norm",
            {False: 0.4, True: 0.9},
            "40.0% with PairNorm: off, and 90.0% with PairNorm.",
        ),
        ("depth", {2: 0.5, 4: 0.5}, "no line moves."),
    ],
)
def test_a_sweeps_caption_names_its_extremes_wherever_they_lie(x, scores, said):
    rows = pd.DataFrame({"x": list(scores), "test_accuracy": list(scores.values())})
    rows = rows.assign(series="GCN", model="gcn", seed=0, majority=0.3)
    figure = curves_figure(rows, x, list(scores), "test_accuracy", None)
    assert figure["layout"]["meta"]["caption"].endswith(said)


def swept(scores, measure="test_accuracy", **columns):
    """`scores` has each depth's, by seed."""
    listed = [(x, seed, one) for x, own in scores.items() for seed, one in enumerate(own)]
    rows = pd.DataFrame(listed, columns=["x", "seed", measure])
    rows = rows.assign(**{"series": "GCN", "model": "gcn", "majority": 0.3} | columns)
    return rows, curves_figure(rows, "depth", list(scores), measure, None)


@pytest.mark.parametrize(
    ("deep", "said"),
    [
        ([0.3, 0.32, 0.31], "31.0% at depth 8. Bands"),
        ([0.9, 0.8, 0.1], "60.0% at depth 8 (its seeds: 10.0% to 90.0%). Bands"),
        ([0.99, 0.99, 0.3], "76.0% at depth 8. Its seeds overlap, so the change may be chance."),
    ],
)
def test_a_sweeps_caption_says_how_far_the_seeds_bear_it_out(deep, said):
    assert said in swept({2: [0.98, 0.99, 0.97], 8: deep})[1]["layout"]["meta"]["caption"]


def test_a_sweep_names_tiny_energies_diverged_runs_and_uneven_seeds():
    rows, drawn = swept({2: [8e-7, 8e-7], 8: [2e-5]}, "dirichlet", diverged_at=[None, None, 2])
    caption = drawn["layout"]["meta"]["caption"]
    assert "8e-07 at depth 2 to 2e-05 at depth 8. 1 of 3 runs diverged" in caption
    assert seeds_behind(rows) == "1 to 2 seeds"


@pytest.mark.parametrize(("other", "drawn"), [(0.3, True), (0.6, False)])
def test_one_baseline_is_drawn_only_if_it_is_every_lines(other, drawn):
    _, found = swept({2: [0.5, 0.5]}, series=["A", "B"], majority=[0.3, other])
    assert ("majority" in {trace.get("name") for trace in found["data"]}) == drawn


def test_the_heat_maps_best_cell_is_not_sold_as_a_clear_winner():
    assert "other cells overlap" in figure("sweep", "view=heat")["layout"]["meta"]["caption"]
    dead = figure("sweep", "view=heat&measure=dead")["layout"]["meta"]["caption"]
    assert dead.endswith("is 0.0% in every cell.")


def test_a_sweeps_title_has_its_conditions_and_a_model_without_a_setting_has_one_line():
    query = "view=own&graph=sbm&homophily=0.1&depth=9&models=gcn,appnp&by=alpha&by_values=0.1,0.5"
    _, _, study, conditions, *_ = VIEWS["sweep"].inputs(parse_link(query, "sweep"))
    assert conditions == ["Block model", "homophily 0.1"]
    assert list(study.series) == ["GCN", "APPNP, α 0.1", "APPNP, α 0.5"]
    assert "alpha" not in study.controls()
    beside_a_baseline = VIEWS["sweep"].inputs(parse_link("view=alpha&depth=8&alpha=0.1", "sweep"))
    assert beside_a_baseline[3] == ["Cora", "depth 8"]


def test_a_sweep_over_every_depth_has_ticks_all_along_its_axis():
    depths = list(range(1, 65))
    rows = pd.DataFrame({"x": depths, "test_accuracy": 0.5, "series": "GCN", "model": "gcn"})
    drawn = curves_figure(rows.assign(seed=0, majority=0.3), "depth", depths, "test_accuracy", None)
    ticks = np.array(drawn["layout"]["xaxis"]["tickvals"])
    assert (ticks[0], ticks[-1]) == (1, 64)
    assert all(1.15 < step <= 2 for step in ticks[1:] / ticks[:-1])


@pytest.mark.parametrize("size", [40, 700, 2_000])
def test_a_single_bridge_is_neither_rounded_nor_thinned_away(size):
    drawn = figure("graph", f"graph=barbell&size={size}")
    caption, (edges, nodes) = drawn["layout"]["meta"]["caption"], drawn["data"]
    assert ">99% of the edges stay" in caption
    assert ("Showing one in" in caption) == (size > 40)
    ends = edges["x"].reshape(-1, 3)[:, :2] > (nodes["x"].min() + nodes["x"].max()) / 2
    assert np.sum(ends[:, 0] != ends[:, 1]) == 1
    apart = figure("graph", f"graph=barbell&size={size}&bridge=0")["layout"]["meta"]["caption"]
    assert "holds 50% of the nodes. 100% of the edges stay" in apart


@pytest.mark.parametrize(
    ("query", "distance"),
    [
        ("view=reach&distance=9", 9),
        ("view=reach&distance=9&virtual_node=true", 2),
        ("view=reach&rewire=0.2", None),
        ("view=own&by=distance&by_values=3,9", None),
        ("view=own&by=virtual_node&by_values=false,true", None),
    ],
)
def test_a_sweep_marks_a_distance_only_if_all_its_runs_have_it(query, distance):
    link = parse_link(f"graph=chains&seeds=1&{query}", "sweep")
    assert VIEWS["sweep"].inputs(link)[-1] == distance


def test_a_shortcut_through_the_virtual_node_is_named():
    text = figure("squashing", "graph=chains&virtual_node=true")["frames"][0]["layout"]["meta"]
    assert "virtual node, which is not drawn, nodes 0 and 6 are 2 hops apart" in text["caption"]


@pytest.mark.parametrize(("graph", "size"), [("chains", 7), ("bottleneck", 20)])
def test_among_copies_a_field_is_a_share_of_its_own(graph, size):
    drawn = figure("fields", f"graph={graph}")
    caption = drawn["frames"][-1]["layout"]["meta"]["caption"]
    assert f"{size} (100.0%) of the copy's {size} nodes" in caption
    assert drawn["data"][12]["y"].max() == pytest.approx(1)


def test_a_chosen_node_goes_with_the_graph_that_had_it():
    link = parse_link("graph=barbell&size=300&node=200&eigenvector=250", "spectrum")
    assert link.chosen(bridge=3).options.node == "200"
    assert link.chosen(size=100).options.given() == {}


def test_a_hidden_verdict_does_not_show_in_the_bars():
    query = "graph=bottleneck&model=appnp&depth=4&versus=none"
    shown, hidden = (figure("diagnosis", f"{query}&verdict={v}") for v in ("true", "false"))
    assert "squash" in str(shown["data"][0]["x"])
    assert "squash" not in str(hidden)


@pytest.mark.parametrize("seed", [0, 1])
def test_isolated_nodes_beside_a_collapsed_cloud_are_explained(seed):
    drawn = figure("lab", f"graph=sbm&model=sgc&depth=64&versus=none&seed={seed}")
    connected = np.count_nonzero(gnnlab.load_graph("sbm").degrees)
    assert f"One dot is {connected} nodes" in drawn["layout"]["meta"]["caption"]


def test_without_a_bridge_the_trade_says_what_to_set():
    with pytest.raises(NothingToShowError, match="Set Bridge to 1"):
        figure("trade", "graph=bottleneck&bridge=0")


def own_graph(shape, label):
    shape, rng = nx.convert_node_labels_to_integers(shape), np.random.default_rng(0)
    for node, own in shape.nodes.items():
        own |= {"label": label(node), "x": rng.normal(size=4) + (np.arange(4) == label(node))}
    return gnnlab.load_graph(shape)


def captions(name, graph, query=""):
    """By frame; the figure's own is under None."""
    link = VIEWS[name].panels(parse_link(f"graph=upload&{query}", upload=graph))[0]
    drawn = VIEWS[name].figure(*done_here(VIEWS[name].inputs(link), KNOWN))
    frames = [*drawn.get("frames", ()), drawn | {"name": None}]
    return {one["name"]: one["layout"]["meta"]["caption"] for one in frames}


@pytest.mark.parametrize("seed", [0, 1])
def test_unlabelled_nodes_are_no_class_in_the_matrix(seed):
    graph = own_graph(nx.gnp_random_graph(60, 0.1, seed), lambda n: None if n % 3 else n % 2)
    known = np.flatnonzero(graph.labels >= 0)
    weights = np.linalg.matrix_power(dense_a_hat(graph), 8)[np.ix_(known, known)]
    share = weights[graph.labels[known, None] == graph.labels[known]].sum() / weights.sum()
    assert f"{share:.1%} of Âᵏ's weight between labelled" in captions("matrix", graph)["8"]


def test_a_tiny_entry_of_the_matrix_is_not_zero():
    said = captions("matrix", gnnlab.load_graph(nx.path_graph(200), label="none"))
    assert said["256"].startswith("100% of")


def test_a_limit_is_denied_only_for_the_component_on_show():
    shape = nx.disjoint_union(nx.wheel_graph(20), nx.path_graph(2))
    said = captions("limit", own_graph(shape, lambda n: n % 2), "self_loops=false&signal=classes")
    assert said["64"].startswith("The limit is proportional to √degree")
    assert "only the component" in said["64"]
    assert "On another, which is bipartite" in said["64"]


def test_an_exact_sample_of_a_value_of_zero_has_no_error():
    said = captions("sampling", own_graph(nx.complete_graph(12), lambda n: n % 2))
    assert "was 0 times a usual row's" in said["32"]


@pytest.mark.parametrize("seed", [0, 1])
def test_isolated_nodes_hide_no_collapse(seed):
    shape = nx.gnp_random_graph(100, 0.2, seed)
    shape.add_nodes_from(range(100, 120))
    said = captions("lab", own_graph(shape, lambda n: n % 3), "model=sgc&depth=64&verdict=false")
    assert said[None].startswith("Collapsed in the largest component")
    assert "One dot is 100 nodes" in said[None]


def test_a_run_that_keeps_its_first_weights_shows_none_as_trained():
    said = figure("evidence-norm", "graph=sbm&depth=8&lr=1e6&versus=none")["layout"]["meta"]
    assert "with its first weights, which no later epoch beat" in said["caption"]
    assert "Dotted" not in said["caption"]

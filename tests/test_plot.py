import ast
import io
import tomllib
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from torch_geometric.nn import GraphSAGE

import gnnlab
from gnnlab.experiments.precomputed import FOLDER
from gnnlab.experiments.studies import STUDIES
from gnnlab.experiments.sweep import SCORE_COLUMNS, crossed, table
from gnnlab.figures.style import line_looks, model_colour
from gnnlab.models.registry import models
from gnnlab.views.table import VIEWS
from tests.helpers import ROOT


@pytest.fixture(scope="module")
def runs(karate):
    models = ("gat", "gcnii", "gat")
    return [gnnlab.train(karate, model=m, depth=d, epochs=10) for d, m in enumerate(models, 2)]


@pytest.mark.parametrize(
    "name",
    sorted({n for n, v in VIEWS.items() if v.page != "sweep"} - {"energy", "gate", "passing"}),
)
def test_every_view_is_a_plotly_figure_that_names_its_graph(runs, name):
    figure = gnnlab.plot(runs[1] if name == "beta" else runs[0], name)
    assert isinstance(figure, go.Figure)
    assert "Karate" in figure.layout.title.text
    assert bool(figure.frames) == bool(figure.layout.sliders)
    assert all(len(trace.x if trace.x is not None else trace.z) for trace in figure.data[:1])


def test_a_runs_picture_says_whose_it_is(runs, karate):
    header = gnnlab.plot(runs[1]).layout.title.text
    for words in ("GCNII · depth 3", f"{runs[1].test_accuracy:.1%}", *karate.class_names):
        assert words in header


def test_several_runs_are_tiled_without_overlap_and_get_a_look_each(runs):
    figure, alone = gnnlab.plot(runs), gnnlab.plot(runs[2])
    assert len(figure.data) == 3 * len(alone.data)
    assert np.array_equal(figure.data[-3].y, runs[2].history.val_accuracy)
    boxes = {
        (figure.layout[f"xaxis{t.xaxis[1:]}"].domain, figure.layout[f"yaxis{t.yaxis[1:]}"].domain)
        for t in figure.data
    }
    assert len(boxes) == 9
    lines = gnnlab.plot(runs, "smv").data
    assert len({line.line.color for line in lines}) == 3
    assert np.array_equal(lines[1].y, runs[1].layers.smv)


def test_a_scrubber_starts_where_it_is_asked_to(karate):
    figure = gnnlab.plot(karate, "spectrum", k=7)
    slider = figure.layout.sliders[0]
    assert slider.steps[slider.active].label == "7"
    assert "After 7 steps" in figure.layout.title.text
    assert figure.data[0].y == pytest.approx(
        gnnlab.spectrum(karate).eigenvalues[::-1] ** 7, abs=1e-3
    )


def test_a_sweeps_table_is_drawn_along_what_varies_also_from_its_csv():
    table = pd.read_csv(FOLDER / "depth.csv").query("graph == 'cora' and model == 'appnp'")
    (means,) = (
        t for t in gnnlab.plot(pd.read_csv(io.StringIO(table.to_csv()))).data if t.name == "APPNP"
    )
    assert means.y == pytest.approx(table.groupby("depth").test_accuracy.mean().to_numpy())


@pytest.mark.parametrize(
    ("graphs", "swept", "along", "lines"),
    [
        (["karate", "chains", "barbell"], {}, "graph", 1),
        ("karate", {"objective": ["supervised", "unsupervised"]}, "objective", 1),
        ("karate", {"recipe": ["classroom", "paper"]}, "recipe", 1),
        ("karate", {"model": "egnn", "depth": [8, 16, 32]}, "depth", 1),
        (["karate", "chains"], {"lr": [0.01, 0.1]}, "lr", 2),
        ("karate", {"depth": [2, 4], "dropout": [0, 0.5]}, "depth", 2),
    ],
)
def test_what_a_recipe_fills_in_is_no_axis_of_a_table(graphs, swept, along, lines):
    figure = gnnlab.plot(table_of(graphs, **swept))
    assert f"Test accuracy by {along} " in figure.layout.title.text
    named = [trace.name for trace in figure.data if trace.showlegend is not False]
    assert sum("majority" not in name for name in named) == lines


def table_of(graph, score=1, **swept):
    scores = dict.fromkeys(SCORE_COLUMNS, score)
    return table([point._replace(scores=scores) for point in crossed(graph, swept)])


@pytest.mark.parametrize(
    ("graph", "other", "words"),
    [
        ("sbm", {"model": "gat", "edge_noise": 1}, "GAT, edge noise 1"),
        ("sbm", {"model": "gat", "homophily": 0.1}, "GAT, homophily 0.1"),
        ("sbm", {"model": "sgc", "lr": 0.01}, "SGC, lr 0.01"),
        ("karate", {"model": "gat"}, "GAT, Karate club"),
        ("sbm", {"model": GraphSAGE, "hidden": 8}, "graphsage, width 8, dropout 0, lr 0.01"),
        ("sbm", {"depth": 8, "edge_noise": 1}, "GCN, edge noise 1"),
    ],
)
def test_joined_tables_hide_no_setting_that_differs_with_the_model_or_depth(graph, other, words):
    joined = pd.concat(
        [table_of("sbm", depth=[2, 4]), table_of(graph, **{"depth": [2, 4]} | other)]
    )
    for rows in (joined, pd.read_csv(io.StringIO(joined.to_csv()))):
        assert words in {trace.name for trace in gnnlab.plot(rows, "val_accuracy").data}


def test_rows_that_no_known_setting_tells_apart_are_not_averaged():
    first, second = (table_of("karate", score, depth=[2, 4]) for score in (0, 1))
    assert gnnlab.plot(pd.concat([first, first])).data
    with pytest.raises(gnnlab.InputError, match="load_models"):
        gnnlab.plot(pd.concat([first.assign(first_share=0.1), second.assign(first_share=0.9)]))


def test_a_table_counts_a_repeated_run_once_and_names_its_conditions_and_failures():
    rows = pd.read_csv(FOLDER / "rescued.csv")
    again = pd.concat([rows, rows.query("seed == 0").round(3), rows[:1].assign(rank=None)])
    once, twice = (gnnlab.plot(table, "rank") for table in (rows, again))
    assert list(twice.data[2].y) == list(once.data[2].y)
    for words in ("lr 0.003", "init identity", "3 seeds", f"1 of {len(again)} runs have no"):
        assert words in str(twice.layout.to_plotly_json()).replace("<br>", " ")


def test_a_graphs_settings_reach_its_figure():
    for given, graph in (("sbm", {"homophily": 0.1}), ("barbell", {"bridge": 8})):
        loaded = gnnlab.plot(gnnlab.load_graph(given, **graph), k=None).layout.title.text
        assert gnnlab.plot(given, **graph).layout.title.text == loaded
        assert gnnlab.plot(given).layout.title.text != loaded


def test_a_keyword_that_cannot_change_the_figure_is_refused(runs):
    for what, view, keywords in (
        (runs[0], "lab", {"depth": 8}),
        (runs[0], "spectrum", {"bridge": 8}),
        (runs[0].diagnose(), None, {"k": 1}),
        (runs[0].diagnose(), "layers", {}),
        (pd.read_csv(FOLDER / "depth.csv"), None, {"k": 3}),
    ):
        with pytest.raises(gnnlab.InputError, match="does not apply here"):
            gnnlab.plot(what, view, **keywords)
    with pytest.raises(gnnlab.InputError, match="GAT has no β"):
        gnnlab.plot(runs[0], "beta")


def test_any_two_models_lines_look_different():
    assert all(len(set(line_looks(pair))) == 2 for pair in product(models(), repeat=2))


def test_the_models_of_one_study_have_a_colour_each():
    for study in STUDIES.values():
        names = {own["model"] for own in study.series.values()}
        assert len(set(map(model_colour, names))) == len(names)


def test_a_run_and_a_diagnosis_display_themselves_and_names_stay_text(karate):
    run = gnnlab.train(replace(karate, name="<i>x", class_names=("<a>", "b")), epochs=5)
    found = run.diagnose()
    assert f"{run.test_accuracy:.1%}" in run._repr_html_()
    assert found.causes[0] in found._repr_html_().lower()
    shown = run._repr_html_(), found._repr_html_(), gnnlab.plot(run).layout.title.text
    assert not any("<i>" in text or "<a>" in text for text in shown)
    assert found.headline in gnnlab.plot(found).layout.title.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("karate", "spectra"), "Did you mean 'spectrum'"),
        (("karate", "layers"), "shows runs"),
        ((pd.DataFrame(),), "no sweep's table"),
    ],
)
def test_a_wrong_request_is_explained(arguments, message):
    with pytest.raises(gnnlab.InputError, match=message):
        gnnlab.plot(*arguments)


def test_an_editor_sees_every_public_name_with_its_docstring():
    tree = ast.parse((ROOT / "gnnlab" / "__init__.py").read_text("utf-8"))
    assert set(gnnlab.__all__) == {
        node.asname for node in ast.walk(tree) if isinstance(node, ast.alias)
    } - {None}
    assert all(getattr(gnnlab, name).__doc__ for name in gnnlab.__all__)


def test_the_package_needs_what_the_app_pins_but_takes_any_recent_torch():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    pinned = (ROOT / "requirements.txt").read_text("utf-8").split()
    assert needed[1:] == pinned[1:]
    assert (needed[0][:7], pinned[0][:7]) == ("torch>=", "torch==")

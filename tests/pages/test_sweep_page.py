import pytest

import gnnlab
from gnnlab.experiments.studies import STUDIES
from gnnlab.graphs.catalogue import CATALOGUE
from gnnlab.jobs.job import Priority
from gnnlab.settings import SETTINGS
from gnnlab.views.link import Link
from gnnlab.views.options import Options
from gnnlab.views.sweeps import chosen_study
from gnnlab.views.table import VIEWS
from tests.helpers import ROOT


@pytest.mark.parametrize(
    ("view", "graph"),
    [
        (view, graph)
        for view, study in STUDIES.items()
        for graph in (
            study.graphs if view == "reach" else ("cora", "citeseer")[: len(study.graphs)]
        )
    ],
)
def test_default_views_open_precomputed_and_say_so(open_page, view, graph):
    page = open_page("sweep", view=view, graph=graph)
    assert not page.jobs
    assert "Precomputed by `python scripts/precompute.py`" in page.text
    assert all(figure["layout"]["meta"]["caption"] for figure in page.figures.values())


def test_the_depth_view_has_its_baselines_and_pictures(open_page):
    figures = open_page("sweep").figures
    names = {trace.get("name") for trace in figures["sweep"]["data"]}
    assert {
        "Textbook GCN",
        "Rescued GCN",
        "SGC",
        "JKNet",
        "APPNP",
        "GCNII",
        "MLP, 2 layers",
        "majority",
    } <= names
    assert figures["sweep"]["layout"]["meta"]["caption"].startswith(
        "The largest change: Textbook GCN goes"
    )
    assert len(figures["thumbnails"]["layout"]["annotations"]) == 6


def test_any_other_sweep_trains_in_the_background(open_page):
    link = {"view": "own", "along": "hidden", "values": "4; 8", "by": "dropout", "models": "gcn"}
    page = open_page("sweep", graph="karate", depth=2, seeds=2, measure="smv", **link)
    assert [job.priority for job in page.jobs] == [Priority.BACKGROUND] * 8
    assert "Trained here" in page.text
    assert page.figures["sweep"]["data"][2]["x"] == [4, 8]


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ({"values": "2, deep"}, "depth must be"),
        ({"values": ",".join(map(str, range(1, 60)))}, "708 runs"),
        ({"along": "homophily", "values": "0.2, 0.8"}, "homophily has no effect on cora"),
        ({"along": "split", "values": "0, 1", "graph": "karate"}, "split has no effect on karate"),
        ({"by": "alpha", "models": "gcn"}, "alpha has no effect on GCN"),
        ({"by": "depth", "by_values": "2, 4"}, "are both depth"),
    ],
)
def test_a_bad_or_huge_sweep_starts_nothing(open_page, link, message):
    page = open_page("sweep", view="own", **link)
    assert message in page.errors[0]
    assert not page.jobs


def test_a_named_study_fixes_the_settings_that_it_has_no_control_for(open_page):
    usual = open_page("sweep", view="ablation")
    other = open_page("sweep", view="ablation", alpha=0, beta=1, beta_decay="false", model="mlp")
    assert not other.jobs
    assert other.figures == usual.figures
    assert "alpha" not in other.app.session_state["widgets"]


def test_an_own_class_with_a_built_in_title_gets_a_line_of_its_own(open_page, tmp_path):
    example = (ROOT / "data/examples/my_model.py").read_text()
    (tmp_path / "m.py").write_text(example.replace("class Damped", "class GCNII"))
    gnnlab.load_models(tmp_path / "m.py")
    page = open_page(
        "sweep", view="own", graph="karate", values="2", seeds=1, models="gcnii,damped"
    )
    assert {"GCNII", "GCNII (damped)"} < {t.get("name") for t in page.figures["sweep"]["data"]}


@pytest.mark.parametrize("axis", ["along", "by"])
def test_every_axis_opens_with_values_that_suit_it_on_a_graph_that_has_it(axis):
    start = Link("sweep").but(view="own", along="epochs", values="3", by_values="9")
    for name in Options.declared["along"].labels.keys() - {"epochs"}:
        link = start.chosen(**{axis: name})
        study = chosen_study(link)
        assert len(study.values if axis == "along" else study.series) >= 2
        assert SETTINGS[name].group != "graph" or name in CATALOGUE[link.settings.graph].controls


def test_choosing_homophily_as_the_axis_draws_a_curve(open_page):
    page = open_page("sweep", view="own", graph="karate", models="sgc", seeds=1, epochs=5, depth=2)
    page.set("along", "homophily")
    assert not page.errors
    assert page.figures["sweep"]["data"][2]["x"] == [0.1, 0.5, 0.9]


def test_a_point_opens_at_its_own_depth_whatever_the_lab_would_choose():
    link = Link("sweep").but(view="own", graph="karate", models="gcn", seeds=1, recipe="paper")
    link = link.chosen(along="recipe")
    points, *_ = VIEWS["sweep"].inputs(link)
    for index, point in enumerate(points):
        run, *_ = VIEWS["lab"].inputs(VIEWS["sweep"].click(link, index))
        assert run.plan.settings == point.applied

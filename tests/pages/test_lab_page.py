import inspect

import pytest
from streamlit.testing.v1 import AppTest

import gnnlab
from gnnlab.models.gcnii import GCNII
from gnnlab.views.link import Link
from tests.helpers import ROOT
from tests.pages.driver import Page

SMALL = {"graph": "karate", "depth": 4, "epochs": 10}


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ({"depth": 5000}, "depth must be a whole number from 1 to 64, not '5000'"),
        ({"alpha": "-1"}, "alpha must be a number from 0 to 1"),
        ({"versus": "gcniii"}, "Did you mean 'gcnii'"),
        ({"graph": "data/graphs/cora.npz"}, "There is no graph called"),
        ({"versus": "pinned", "pinned": "depth=99"}, "depth must be"),
        ({"dpeth": 3}, "Did you mean 'depth'"),
    ],
)
def test_a_bad_link_starts_no_job_and_says_why(open_page, link, message):
    page = open_page(**link)
    assert message in page.errors[0]
    assert not page.jobs


def test_a_slider_that_neither_model_uses_is_disabled_and_says_why(open_page):
    page = open_page(model="gcn", versus="appnp", **SMALL)
    assert not page.control("alpha").disabled
    assert page.control("beta").disabled
    assert page.control("beta").label == "β · not used by GCN or APPNP"


def test_moving_alpha_retrains_only_the_model_that_uses_it(open_page):
    page = open_page(**SMALL)
    before = {job.key for job in page.jobs}
    new = [job for job in page.set("alpha", 0.5).jobs if job.key not in before]
    assert {job.plan.settings.model for job in new if hasattr(job, "plan")} == {"gcnii"}


def test_the_equation_parameters_and_source_are_the_runs_own(open_page):
    page = open_page(model="gcnii", versus="none", alpha=0.25, beta=0.5, **SMALL)
    assert r"0.75\,\hat A H^{(l-1)} + 0.25\,H^{(0)}" in page.app.latex[0].value
    assert f"{34 * 32 + 32 + 4 * 32 * 32 + 32 * 2 + 2:,} parameters" in page.text
    assert inspect.getsource(GCNII.forward) in page.app.code[0].value
    assert page.figures["beta-0"]["data"][0]["y"][0] == pytest.approx(0.5)


def test_a_pinned_run_stays_and_travels_in_the_link(open_page):
    page = open_page(**SMALL).click("Pin").set("depth", 2)
    link = page.address
    for shown in (page, open_page(**link)):
        assert "GCN · depth 2" in shown.text
        assert "GCN · depth 4" in shown.text
        names = [trace["name"] for trace in shown.figures["smv"]["data"]]
        assert names == ["Textbook GCN, depth 2", "Textbook GCN, depth 4"]


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ({"graph": "sbm", "size": 3, "depth": 1, "alpha": 1, "beta": 0}, "Test accuracy"),
        ({"graph": "karate", "depth": 16, "lr": 1e6}, "Diverged (NaN) at epoch"),
        ({"graph": "karate", "depth": 64, "hidden": 1, "alpha": 0, "beta": 1}, "Test accuracy"),
    ],
)
@pytest.mark.slow
def test_extreme_runs_still_draw(open_page, link, words):
    page = open_page(epochs=10, **link)
    assert words in page.text
    assert not page.errors
    assert {"run-0", "run-1", "layers", "smv", "dirichlet", "rank"} <= set(page.figures)


def test_a_dead_network_is_called_one_point(open_page):
    page = open_page(graph="karate", depth=64, hidden=1, epochs=10, versus="none")
    assert "every node has the same embedding" in page.figures["run-0"]["layout"]["meta"]["caption"]


def test_the_entry_point_also_works_as_a_plain_script(open_page):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params.update({"graph": "karate", "depth": "2"})
    assert app.run().slider(key="control-depth-0").value == 2


def test_an_own_models_hyperparameter_has_a_slider_a_url_parameter_and_a_sweep_axis(open_page):
    assert "first_share" not in open_page(**SMALL).app.session_state["widgets"]
    gnnlab.load_models(ROOT / "data/examples/my_model.py")
    page = open_page(model="damped", versus="none", first_share=0.2, **SMALL)
    assert page.control("first_share").value == 0.2
    assert page.set("first_share", 0.7).address["first_share"] == "0.7"
    assert page.jobs[0].plan.settings.first_share == 0.7
    assert "from 0.01 to 0.99" in open_page(first_share=2).errors[0]
    along = {"view": "own", "along": "first_share", "values": "0.2 0.7", "models": "damped"}
    assert open_page("sweep", seeds=1, **along, **SMALL).figures["sweep"]["data"][2]["x"] == [
        0.2,
        0.7,
    ]


def test_the_verdict_stands_under_the_run_and_in_its_chart_unless_it_is_hidden(open_page):
    page = open_page(graph="sbm", model="sgc", depth=64, versus="appnp", below="diagnosis")
    meta = {name: figure["layout"]["meta"] for name, figure in page.figures.items()}
    assert [meta[f"run-{side}"]["lead"] for side in (0, 1)] == ["Over-smoothed.", "Healthy."]
    assert (
        meta["diagnosis-0"]["caption"]
        == gnnlab.train("sbm", model="sgc", depth=64).diagnose().sentence
    )
    bars = page.figures["diagnosis-0"]["data"][0]["y"]
    assert bars[0] == sum(bars[1:])
    assert {f"evidence-{name}" for name in ("norm", "gradient", "distance", "dead_units")} < set(
        meta
    )
    assert "Over-smoothed" not in str(page.set("verdict", False).figures)


@pytest.mark.slow
def test_dead_rows_do_not_hide_a_collapse(open_page):
    page = open_page(model="gcn", depth=16, versus="none", below="export")
    run = gnnlab.train("cora", depth=16)
    said = page.figures["run-0"]["layout"]["meta"]["caption"]
    differences = run.embeddings() - run.embeddings().mean(axis=0)
    assert ("Collapsed" in said) == (gnnlab.smoothness(differences, "cora").rank < 1.5)
    if (dead := run.layers.dead.iloc[-1]) > 0.01:
        assert f"{dead:.0%}" in said


def test_choosing_the_other_sides_model_makes_the_two_change_sides():
    assert Link().but(versus="appnp").chosen(model="appnp").models() == ["appnp", "gcn"]
    assert Link().chosen(model="gcnii").models() == ["gcnii", "gcn"]


def test_a_bad_node_is_reported_once(open_page):
    shown = dict.fromkeys(("jacobian", "layer_use", "sampling"), "true")
    assert len(open_page("receptive-field", graph="karate", node="nobody", **shown).errors) == 1


def test_a_slider_move_does_not_draw_what_was_never_scrolled_to(open_page):
    page = Page("lab", {"graph": "karate", "depth": 2}, scrolled_to=()).set("depth", 3)
    assert set(page.figures) == {"run-0", "run-1"}
    assert "layers" in open_page("lab", graph="karate", depth=3).figures


def test_a_pin_without_the_upload_keeps_the_explanation(open_page):
    page = open_page(graph="upload")
    page.app.session_state["tab"].visit = 1.0  # the browser has said that it has no upload
    assert "a link cannot carry an upload" in page.settle().click("Pin").errors[0]


def test_a_chart_is_the_same_message_only_while_it_stays_on_screen(open_page):
    def sent():
        return next(one.proto.bytes for one in page.app.get("bidi_component") if one.proto.bytes)

    page = open_page(graph="karate", depth=2, versus="none")
    first, figure = sent(), page.figures["run-0"]
    page.settle()
    assert sent() == first
    assert page.set("depth", 3).set("depth", 2).figures["run-0"] == figure
    assert sent() != first

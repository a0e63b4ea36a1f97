import pytest

from gnnlab.jobs.studies import STUDIES


@pytest.mark.parametrize(
    ("view", "graph"),
    [
        (view, graph)
        for view, study in STUDIES.items()
        for graph in ("cora", "citeseer")[: len(study.graphs)]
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
    assert {"GCN", "JKNet", "APPNP", "GCNII", "MLP, 2 layers", "majority"} <= names
    assert figures["sweep"]["layout"]["meta"]["caption"].startswith("The largest change: GCN goes")
    assert len(figures["thumbnails"]["layout"]["annotations"]) == 6


def test_any_other_sweep_trains_in_the_background(open_page):
    link = {"view": "own", "along": "hidden", "values": "4; 8", "by": "dropout", "models": "gcn"}
    page = open_page("sweep", graph="karate", depth=2, seeds=2, measure="smv", **link)
    assert [job.background for job in page.jobs] == [True] * 8
    assert "Trained here" in page.text
    assert page.figures["sweep"]["data"][2]["x"] == [4, 8]


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ({"values": "2, deep"}, "depth must be"),
        ({"values": ",".join(map(str, range(1, 60)))}, "708 runs"),
    ],
)
def test_a_bad_or_huge_sweep_starts_nothing(open_page, link, message):
    page = open_page("sweep", view="own", **link)
    assert message in page.errors[0]
    assert not page.jobs


def test_the_lab_diagnoses_and_runs_controls_on_request(open_page):
    page = open_page(graph="sbm", size=100, depth=64, versus="appnp", below="diagnosis")
    assert "Over-smoothed and failed to train" in page.text
    assert "SGC" not in page.text
    assert "propagation alone (SGC) fails" in page.set("controls", True).text
    assert {f"evidence-{name}" for name in ("norm", "gradient", "distance", "smv")} < set(
        page.figures
    )

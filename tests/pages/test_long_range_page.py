import pytest


def captions(page, name):
    return [frame["layout"]["meta"]["caption"] for frame in page.figures[name]["frames"]]


def test_reach_opens_precomputed_on_the_chains_with_the_distance_marked(open_page):
    page = open_page("long-range")
    assert "Precomputed" in page.text
    assert [shape["x0"] for shape in page.figures["sweep"]["layout"]["shapes"]] == [6]


def test_nothing_arrives_before_the_third_step_and_rewiring_lets_more_through(open_page):
    page = open_page("long-range", part="squashing")
    before = captions(page, "squashing")
    assert ["nothing has arrived" in text for text in before[:5]] == [True] * 3 + [False] * 2
    assert "3 hops apart, and their effective resistance is 1.4." in before[4]
    arrived = page.figures["squashing"]["data"][5]["y"][4]
    assert page.set("rewire", 0.15).figures["squashing"]["data"][5]["y"][4] > 10 * arrived


def test_two_components_are_said_to_be_apart(open_page):
    page = open_page("long-range", part="squashing", other=25)
    assert "different components" in captions(page, "squashing")[-1]
    assert "inside a component" in open_page("long-range", part="trade", other=25).text


@pytest.mark.parametrize("graph", ["chains", "bottleneck"])
@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("lab", {"depth": 2, "epochs": 5, "model": "gat", "virtual_node": True, "versus": "none"}),
        ("spectrum", {}),
        ("receptive-field", {"jacobian": True, "sampling": True}),
        ("long-range", {"part": "trade"}),
        ("graph", {}),
    ],
)
@pytest.mark.slow
def test_both_graphs_work_on_every_page(open_page, graph, name, link):
    page = open_page(name, graph=graph, **link)
    assert page.figures
    assert not page.errors


def test_two_pages_with_one_query_and_two_graphs_share_no_picture(open_page):
    titles = [
        open_page(page).figures["graph"]["layout"]["meta"]["title"]
        for page in ("graph", "long-range")
    ]
    assert [title.split(" · ")[-1] for title in titles] == ["Cora", "Chains"]

"""The address is the state: directly, and through a proxy that delays all traffic by 200 ms."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from tests import servers

DEPTH = re.compile(r"depth (\d+)")
POINT = """(plot, [name, index]) => {
    const trace = plot.data.find((t) => t.name == name || t.type == name);
    const { xaxis, yaxis } = plot._fullLayout;
    const place = (axis, value) => axis._offset + axis.d2p(value);
    const box = plot.getBoundingClientRect();
    return [box.x + place(xaxis, trace.x[index]), box.y + place(yaxis, trace.y[index])];
}"""
# Streamlit then sends the two as one message, which asks only for the live part.
WITH_THE_NEXT_TICK = """() => {
    let send = gnnlabTab.setStateValue, held;
    Object.defineProperty(gnnlabTab, "setStateValue", {
        get: () => (...state) => setTimeout(() => (held = state), 500), set: (own) => (send = own),
    });
    Object.defineProperty(window, "gnnlabTickedAt", {
        get: () => 0, set: () => queueMicrotask(() => held && (send(...held), (held = null))),
    });
}"""
CLICK_WITH_THE_NEXT_TICK = """(target) => Object.defineProperty(window, "gnnlabTickedAt", {
    configurable: true,
    get: () => 0,
    set: () => queueMicrotask(() => (target?.click(), (target = null))),
}) && null"""


@pytest.fixture(
    scope="module", params=[0, pytest.param(0.2, marks=pytest.mark.slow)], ids=["direct", "delayed"]
)
def site(request, app):
    with servers.delaying_proxy(app.port, request.param) as url:
        yield url


def settle(page):
    page.wait_for_timeout(500)  # a round trip, so that an unwanted second step would have begun
    servers.settle(page)


def address(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def entries(page):
    return page.evaluate("history.length")


def curves(page):
    return page.locator(".js-plotly-plot").first.evaluate("p => p.data.map((t) => t.y ?? t.z)")


def click_point(page, name, index):
    page.mouse.move(*page.locator(".js-plotly-plot").first.evaluate(POINT, [name, index]))
    page.locator(".hovertext").wait_for()
    page.mouse.down()
    page.mouse.up()
    page.locator(".gnnlab-status").wait_for()


def choose(page, control, option):
    wanted = page.get_by_role("option", name=option, exact=True)
    for _ in range(5):  # a list closes if the sidebar is still unfolding under it
        page.get_by_role("combobox", name=control).click()
        with suppress(PlaywrightTimeoutError):
            return wanted.click(timeout=2000)
    raise AssertionError(f"{control} never offered {option}.")


@pytest.mark.slow
def test_back_from_a_point_is_the_same_sweep_and_other_studies_stay_shipped(site, page):
    page.goto(f"{site}/sweep?view=ablation")
    settle(page)
    before, count = curves(page), entries(page)
    click_point(page, "neither", 3)
    assert address(page).items() >= {"alpha": "0.0", "beta": "1.0", "depth": "16"}.items()
    assert entries(page) == count + 1
    page.go_back()
    page.get_by_text("Precomputed by").wait_for()
    settle(page)
    assert (page.url, curves(page)) == (f"{site}/sweep?view=ablation", before)

    choose(page, "View", "α × β")
    page.locator(".heatmaplayer image").wait_for()
    click_point(page, "heatmap", 0)
    assert address(page)["alpha"] == "0.0"
    page.go_back()
    page.get_by_text("Precomputed by").wait_for()
    choose(page, "View", "Depth")
    page.locator(".st-key-chart-thumbnails").wait_for()
    assert address(page) == {"view": "depth"}
    expect(page.get_by_text("Precomputed by")).to_be_visible()


def test_back_and_forward_visit_each_depth_while_runs_train(site, page):
    def at(depth):
        expect(page.locator(".gnnlab-status b")).to_contain_text(
            [f"depth {depth}"] * 2, timeout=60_000
        )
        page.wait_for_timeout(900)
        shown = [
            DEPTH.search(text)[1] for text in page.locator(".gnnlab-status b").all_inner_texts()
        ]
        slider = page.get_by_role("slider", name="Depth").input_value()
        assert {*shown, slider, address(page)["depth"]} == {str(depth)}

    page.goto(f"{site}/?graph=karate&depth=10&epochs=10000")
    at(10)
    count = entries(page)
    for depth in (11, 12, 13):
        page.get_by_role("slider", name="Depth").press("ArrowRight")
        at(depth)
    for depth in (12, 11, 10):
        page.go_back()
        at(depth)
    for _ in range(3):  # with no pause
        page.go_forward()
    at(13)
    assert entries(page) == count + 3


@pytest.mark.slow
def test_each_model_gets_its_own_recipe_and_reseed_holds_while_runs_train(site, page):
    page.goto(f"{site}/?graph=sbm&epochs=10000&below=export")
    page.get_by_text(re.compile(r"Epoch \d+ of 10000")).first.wait_for()
    count = entries(page)
    page.get_by_role("button", name="Re-seed").click()
    page.wait_for_url(re.compile("seed="))
    seed = address(page)["seed"]
    page.get_by_text("Training", exact=True).click()
    for recipe, depths, hidden in (("Paper", ["2", "64"], "16"), ("Classroom", ["32", "32"], "32")):
        choose(page, "Recipe", recipe)
        headings = page.locator(".gnnlab-status b")
        expect(headings).to_contain_text([f"depth {depth}" for depth in depths], timeout=60_000)
        page.wait_for_timeout(1_500)
        assert address(page) == {
            "graph": "sbm",
            "recipe": recipe.lower(),
            "seed": seed,
            "below": "export",
        }
        assert [DEPTH.search(text)[1] for text in headings.all_inner_texts()] == depths
        expect(page.get_by_role("spinbutton", name="Hidden width")).to_have_value(hidden)
    expect(page.get_by_role("spinbutton", name="Seed")).to_have_value(seed)
    assert entries(page) == count + 3


@pytest.mark.slow
def test_a_point_in_a_lesson_opens_that_run_and_back_returns_to_the_figure(site, page):
    page.goto(f"{site}/course?lesson=2")
    page.locator(".st-key-lesson-question button").first.click()
    page.locator(".js-plotly-plot").wait_for()
    settle(page)
    click_point(page, "Textbook GCN", 2)
    expect(page.locator(".gnnlab-status b")).to_contain_text(["GCN · depth 8"])
    page.go_back()
    page.get_by_text("Precomputed by").wait_for()
    assert page.url == f"{site}/course?lesson=2"


@pytest.mark.slow
def test_a_copied_address_has_the_scrubber_the_tsne_and_the_measurement(site, page):
    def scrub(name, key, parameter):
        page.locator(f".st-key-chart-{name}").get_by_role("slider").press(key)
        page.wait_for_url(re.compile(parameter))

    def shown(name):
        settle(page)
        chart = page.locator(f".st-key-chart-{name}")
        return chart.locator("output").inner_text(), chart.locator(".caption").inner_text()

    page.goto(f"{site}/receptive-field?graph=karate")
    settle(page)
    page.get_by_text("measured influence").click()
    scrub("fields", "ArrowRight", "k=4")
    page.reload()
    assert shown("fields")[0] == "k = 4"
    expect(page.locator(".st-key-chart-jacobian")).to_be_visible()
    page.go_back()
    assert shown("fields")[0] == "k = 3"

    page.get_by_role("link", name="Lab", exact=True).click()  # pages share the graph, and no more
    page.wait_for_url(f"{site}/?graph=karate")
    page.goto(f"{site}/?graph=karate&depth=4&versus=none")
    page.get_by_text("As t-SNE").click()
    page.get_by_text("t-SNE hides the scale").wait_for()
    scrub("layers", "End", "layer=4")
    before = shown("layers")
    page.reload()
    assert shown("layers") == before
    assert before[0] == "layer 4"


@pytest.mark.slow
def test_back_or_a_click_at_the_very_moment_of_a_redraw_is_not_lost(app, page):
    page.goto(f"{app.url}/?graph=karate&depth=2&epochs=10000&model=gat")
    status = page.locator(".gnnlab-status b").first
    expect(status).to_contain_text("depth 2", timeout=60_000)
    page.get_by_role("slider", name="Depth").press("End")
    expect(status).to_contain_text("depth 64", timeout=60_000)
    page.locator(".st-key-training summary").evaluate(CLICK_WITH_THE_NEXT_TICK)
    page.get_by_role("combobox", name="Recipe").wait_for(timeout=20_000)
    page.get_by_role("button", name="Re-seed").evaluate(CLICK_WITH_THE_NEXT_TICK)
    page.wait_for_url(re.compile("seed="), timeout=20_000)
    page.evaluate(WITH_THE_NEXT_TICK)
    page.go_back()
    expect(page.locator(".gnnlab-about").first).to_contain_text("seed 0", timeout=15_000)


@pytest.mark.slow
def test_back_as_the_next_pages_reply_arrives_ends_on_the_page_of_the_address(app, page):
    there_and_back = """(gap) => {
        document.querySelector("a[data-testid*=Nav][href*=spectrum]").click();
        setTimeout(() => history.back(), gap);
    }"""
    with servers.delaying_proxy(app.port, 0.15) as url:
        page.goto(f"{url}/graph?graph=karate")
        servers.settle(page)
        for gap in range(230, 350, 10):  # around the reply's own 300 ms
            page.evaluate(there_and_back, gap)
            page.wait_for_timeout(1_200)
            expect(page).to_have_title("Graph · gnnlab", timeout=10_000)
            servers.settle(page)
        page.goto("about:blank")

import re
from functools import partial

import psutil
import pytest
from playwright.sync_api import expect

import gnnlab
from tests.servers import NODE_ON_SCREEN, settle

SMALL = "/?graph=karate&model=gcn&versus=gcnii&depth=4"


def statuses(page):
    return page.locator(".gnnlab-status").all_inner_texts()


def test_it_opens_running_and_ends_with_a_collapse_beside_a_success(app, page):
    page.goto(app.url)
    page.get_by_text(re.compile(r"Epoch \d+ of 100")).first.wait_for()
    plot = page.locator(".js-plotly-plot").first.element_handle()
    settle(page)
    assert plot.evaluate("plot => plot.isConnected"), "the chart was remounted, which flickers"
    left, right = page.locator(".caption").all_inner_texts()[:2]
    assert re.match("Failed to train.*Collapsed", left)
    assert re.match("Healthy.*Not collapsed", right)
    assert f"{gnnlab.train('cora', model='gcnii', depth=32).test_accuracy:.1%}" in statuses(page)[1]
    for element in (page.locator(".caption").first, page.get_by_role("button", name="Re-seed")):
        expect(element).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_a_slider_retrains_and_the_url_reproduces_it(visit):
    page = visit(SMALL)
    page.get_by_role("slider", name="Depth").press("ArrowRight")
    page.wait_for_url(re.compile("depth=5"))
    settle(page)
    shown = statuses(page)
    assert all("depth 5" in status and "Test accuracy" in status for status in shown)
    page.reload()
    settle(page)
    assert statuses(page) == shown


@pytest.mark.parametrize(("second", "depth"), [("ArrowRight", 6), ("ArrowLeft", 4)])
@pytest.mark.slow
def test_on_a_slow_network_a_second_move_does_not_undo_the_first(page, visit, second, depth):
    on_the_way, slow = [], False

    def relay(socket):
        def pass_on(message):
            on_the_way.append(partial(socket.send, message))
            if not slow:
                deliver()

        socket.connect_to_server().on_message(pass_on)

    def deliver():
        while on_the_way:
            on_the_way.pop(0)()

    page.route_web_socket(re.compile("_stcore/stream"), relay)
    slider, slow = visit(SMALL).get_by_role("slider", name="Depth"), True
    for key in ("ArrowRight", second):
        slider.press(key)
        page.wait_for_timeout(1_000)
    slow = False
    deliver()
    settle(page)
    assert slider.input_value() == str(depth)
    assert f"depth={depth}&" in page.url
    assert all(f"depth {depth}" in status for status in statuses(page))


@pytest.mark.slow
def test_hover_names_the_node_its_class_and_its_prediction(visit):
    page = visit(SMALL)
    page.mouse.move(*page.locator(".js-plotly-plot").first.evaluate(NODE_ON_SCREEN))
    expect(page.locator(".hovertext")).to_have_text(re.compile(r"Node \d+class: .+predicted: .+"))


@pytest.mark.slow
def test_step_replay_and_pause_move_this_viewers_playhead(visit):
    page = visit(SMALL)
    for epoch in (0, 5):
        page.get_by_role("button", name="Step").click()
        page.get_by_text(f"Epoch {epoch} of 100").first.wait_for()
    page.get_by_role("button", name="Replay").click()
    page.get_by_text(re.compile(r"Epoch [1-4]\d of 100")).first.wait_for()
    page.get_by_role("button", name="Pause").click()
    settle(page)
    paused = statuses(page)
    page.wait_for_timeout(800)
    assert statuses(page) == paused
    assert "Epoch" in paused[0]


@pytest.mark.slow
def test_the_scrubber_plays_through_the_layers(visit):
    scrubber = visit(SMALL).locator(".st-key-chart-layers")
    scrubber.get_by_role("button", name="Play").click()
    expect(scrubber.locator("output")).to_have_text("layer 4", timeout=30_000)


def test_it_listens_on_loopback_only(app):
    listening = [c for c in app.process.net_connections() if c.status == psutil.CONN_LISTEN]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


@pytest.mark.slow
def test_saved_figures_stand_alone_and_the_html_plays_without_the_server(visit, tmp_path):
    page = visit("/?graph=karate&model=appnp&versus=none&depth=3")
    score = re.search(r"[\d.]+%", page.locator(".gnnlab-status").inner_text())[0]
    for kind, button in (("svg", ".svg"), ("html", ".scrub:not([hidden]) .html")):
        with page.expect_download() as download:
            page.locator(button).first.click()
        assert download.value.suggested_filename.startswith("appnp-depth-3-karate")
        download.value.save_as(tmp_path / f"saved.{kind}")
    facts = "APPNP · depth 3 · Karate", score, *gnnlab.load_graph("karate").class_names
    assert all(fact in (tmp_path / "saved.svg").read_text("utf-8") for fact in facts)
    page.goto((tmp_path / "saved.html").as_uri())
    page.get_by_role("button", name="Play").click()
    page.locator("output", has_text="layer 3").wait_for()
    assert all(fact in page.inner_text("body") for fact in facts)

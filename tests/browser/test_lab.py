import re

import psutil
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
    assert left.startswith("Collapsed")
    assert right.startswith("Not collapsed")
    assert f"{gnnlab.train('cora', model='gcnii', depth=32).test_accuracy:.1%}" in statuses(page)[1]
    for element in (page.locator(".caption").first, page.get_by_role("button", name="Re-seed")):
        expect(element).to_be_in_viewport(ratio=1)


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


def test_hover_names_the_node_its_class_and_its_prediction(visit):
    page = visit(SMALL)
    page.mouse.move(*page.locator(".js-plotly-plot").first.evaluate(NODE_ON_SCREEN))
    expect(page.locator(".hovertext")).to_have_text(re.compile(r"Node \d+class: .+predicted: .+"))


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


def test_the_scrubber_plays_through_the_layers(visit):
    scrubber = visit(SMALL).locator(".st-key-chart-layers")
    scrubber.get_by_role("button", name="Play").click()
    expect(scrubber.locator("output")).to_have_text("layer 4", timeout=30_000)


def test_it_listens_on_loopback_only(app):
    listening = [c for c in app.process.net_connections() if c.status == psutil.CONN_LISTEN]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}

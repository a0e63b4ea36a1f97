import re

import pytest
from playwright.sync_api import expect

from tests.servers import NODE_ON_SCREEN, new_page, settle


def click_a_node(page):
    page.mouse.move(*page.locator(".js-plotly-plot").first.evaluate(NODE_ON_SCREEN))
    page.locator(".hovertext").wait_for()
    page.mouse.down()
    page.mouse.up()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "last"), [("/spectrum", "k = 1024"), ("/receptive-field", "k = 64")]
)
def test_a_click_chooses_a_node_and_scrubbing_needs_no_server(visit, path, last):
    page = visit(f"{path}?graph=karate")
    click_a_node(page)
    page.wait_for_url(re.compile("node=0"))
    settle(page)
    page.context.set_offline(True)
    chart = page.locator(".gnnlab-chart").first
    chart.get_by_role("slider").press("End")
    expect(chart.locator("output")).to_have_text(last)
    expect(chart.get_by_role("slider")).to_have_attribute("aria-valuetext", last)
    expect(chart.locator(".caption")).to_be_in_viewport(ratio=1)
    page.context.set_offline(False)


@pytest.mark.slow
def test_on_a_phone_a_tap_is_one_click_and_a_swipe_is_none(app, browser):
    page = new_page(browser, 390, 600, has_touch=True, is_mobile=True)
    page.goto(f"{app.url}/receptive-field?graph=karate")
    settle(page)
    chart, touch = page.locator(".gnnlab-chart").first, page.context.new_cdp_session(page)
    expect(chart.locator(".caption")).to_contain_text("Scroll sideways")
    chart.evaluate("({ chart }) => { window.told = []; chart.tell = (...all) => told.push(all) }")
    for way in (-1, 1, -1, 1):
        x, y = chart.locator(".plot").evaluate(NODE_ON_SCREEN)
        for step, kind in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
            points = [{"x": x, "y": y + 8 * way * step}] * (kind != "touchEnd")
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            page.wait_for_timeout(60)
        page.wait_for_timeout(600)
    assert page.evaluate("told") == []
    page.touchscreen.tap(*chart.locator(".plot").evaluate(NODE_ON_SCREEN))
    page.wait_for_timeout(1000)
    assert page.evaluate("told") == [["click", 0]]
    page.context.close()

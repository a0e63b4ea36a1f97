import re

import pytest
from playwright.sync_api import expect

from tests.servers import NODE_ON_SCREEN, settle


def click_a_node(page):
    page.mouse.move(*page.locator(".js-plotly-plot").first.evaluate(NODE_ON_SCREEN))
    page.locator(".hovertext").wait_for()
    page.mouse.down()
    page.mouse.up()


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
    expect(chart.locator(".caption")).to_be_in_viewport(ratio=1)
    page.context.set_offline(False)

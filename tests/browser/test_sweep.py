import re

import pytest
from playwright.sync_api import expect

from tests.servers import settle

FIRST_MEAN = """(plot) => {
    const trace = plot.data[2], { xaxis, yaxis } = plot._fullLayout;
    const place = (axis, value) => axis._offset + axis.d2p(value);
    const box = plot.getBoundingClientRect();
    return [box.x + place(xaxis, trace.x[2]), box.y + place(yaxis, trace.y[2])];
}"""


@pytest.mark.slow
def test_a_click_on_a_point_opens_that_run_in_the_lab(visit):
    page = visit("/sweep")
    expect(page.locator(".st-key-chart-thumbnails .plot")).to_be_in_viewport(ratio=1)
    page.mouse.move(*page.locator(".js-plotly-plot").first.evaluate(FIRST_MEAN))
    page.locator(".hovertext").wait_for()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".gnnlab-status")).to_contain_text("GCN · depth 8", timeout=60_000)


@pytest.mark.slow
def test_a_live_sweep_shows_progress_and_can_be_cancelled_and_downloaded(app, page):
    page.goto(f"{app.url}/sweep?graph=sbm&seeds=10")
    page.get_by_text(re.compile(r"[1-9]\d* of 420 runs · about \d+ (s|min) left")).wait_for()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_text("cancelled").wait_for()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    header, *rows = download.value.path().read_text("utf-8-sig").splitlines()
    assert {"homophily", "weight_decay", "test_accuracy"} < set(header.split(","))
    assert 0 < len(rows) < 420

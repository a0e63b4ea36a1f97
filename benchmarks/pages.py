"""The real pages in headless Chromium, which shares the machine's cores with the server."""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from playwright.sync_api import Page

import gnnlab
from benchmarks.report import against, duration, seconds, table, within
from benchmarks.wide import write_files
from tests.servers import NODE_ON_SCREEN, Server, chromium, new_page, server, settle

GRAPHS = ("cora", "pubmed", "upload")
# With the chart whose nodes can be clicked.
TABS = {
    "Lab": "",
    "Spectrum": "blending",
    "Receptive field": "fields",
    "Long range": "",
    "Sweep": "",
    "Graph": "",
}

# Notes when each chart was painted, with its first title, its caption and the right run's status.
WATCH = """() => {
    const react = Plotly.react;
    window.painted = [];
    Plotly.react = async (plot, data, layout, config) => {
        await react(plot, data, layout, config);
        const title = layout.annotations?.[0]?.text, { name, caption, lead } = layout.meta;
        const status = document.querySelectorAll(".gnnlab-status")[1]?.textContent ?? "";
        painted.push({ at: Date.now() / 1000, name, title, caption, lead, status });
    };
}"""
FIRST_PICTURE = """() => [...document.querySelectorAll(".gnnlab-chart")]
    .some(({ chart }) => chart?.shown?.some((trace) => trace.hovertemplate?.includes("Node")))"""


def lab_rows(app: Server, page: Page) -> Iterator[list[str]]:
    settle(page)
    page.goto(f"{app.url}/?depth=31&seed=1")  # the first visit has computed seed 0
    settle(page)
    gnnlab.train(epochs=1)
    alone = seconds(lambda: gnnlab.train(model="gcnii", depth=32, seed=1))
    page.evaluate(WATCH)
    moved = time.time()
    page.get_by_role("slider", name="Depth").press("ArrowRight")
    settle(page)
    paints = [p for p in page.evaluate("painted") if p["name"].startswith("run-") and p["caption"]]
    right = [paint for paint in paints if paint["name"] == "run-1"]
    yield ["Lab: slider to both first frames", *within(right[0]["at"] - moved, 1)]
    yield ["Lab: between updates (median)", *within(_median_gap([p["at"] for p in right]), 0.5)]
    fresh = [new["at"] for old, new in pairwise(right) if new["title"] != old["title"]]
    yield ["Lab: between t-SNEs (median)", *within(_median_gap(fresh), 2)]
    yield [
        "Lab: the default pair, against GCNII-32 in Python",
        *against(paints[-1]["at"] - moved, alone, 2),
    ]
    done = next(paint for paint in right if "Test accuracy" in paint["status"])
    judged = next(paint for paint in right if paint.get("lead"))
    yield ["Lab: the finished run to its verdict", *within(judged["at"] - done["at"], 2)]
    size = app.memory() / 1e9
    yield [
        "Lab: server and workers",
        f"{size:.2f} GB",
        f"1.5 GB{' **missed**' if size > 1.5 else ''}",
    ]


def opening_rows(app: Server, page: Page, folder: Path) -> Iterator[list[str]]:
    """From a click on a page's tab to its first chart, and from a click on a node to the answer."""
    files = dict(islice(write_files(gnnlab.load_graph("sbm", size=20_000), folder), 2))
    page.goto(f"{app.url}/graph")
    page.locator("input[type=file]").set_input_files(files["Edge and node tables"])
    page.get_by_role("button", name="Use this graph").click()
    page.wait_for_url(re.compile("graph=upload"))
    for tab, clickable in TABS.items():
        opened, answered = [], []
        for graph in GRAPHS:
            start = "spectrum" if tab == "Lab" else ""
            page.goto(f"{app.url}/{start}?graph={graph}&depth=1&versus=none&largest=true")
            settle(page)
            page.evaluate(WATCH)
            clicked = time.time()
            page.get_by_role("link", name=tab, exact=True).click()
            opened.append(duration(_painted(page) - clicked))
            if clickable:
                settle(page)
                plot = page.locator(f".st-key-chart-{clickable} .plot")
                page.mouse.move(*plot.evaluate(NODE_ON_SCREEN))
                page.wait_for_timeout(300)
                page.evaluate("painted.length = 0")
                clicked = time.time()
                page.mouse.down()
                page.mouse.up()
                answered.append(duration(_painted(page, clickable) - clicked))
        yield [tab, *opened]
        yield from [["… answers a click", *answered]] if answered else []


def _painted(page: Page, name: str = "") -> float:
    first = "name => painted.find((p) => p.caption && p.name.startsWith(name))?.at"
    return float(page.wait_for_function(first, arg=name).json_value())


def _median_gap(times: list[float]) -> float:
    # Paints less than 0.2 s apart are steps of one glide, not new data.
    return statistics.median(b - a for a, b in pairwise(times) if b - a > 0.2)


def start_rows(app: Server, page: Page, started: float, imports: float) -> Iterator[list[str]]:
    page.goto(app.url)
    page.wait_for_function(FIRST_PICTURE, polling=50)  # a locator would look only twice a second
    taken = time.time() - started
    yield ["Command to first picture, against the imports", *against(taken, imports, 3)]
    yield from lab_rows(app, page)


def main() -> None:
    importing = [sys.executable, "-c", "import torch, streamlit"]
    imports = min(seconds(lambda: subprocess.run(importing, check=True)) for _ in range(2))
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        page, started = new_page(browser), time.time()
        with server(folder) as app:
            table("The lab", ["", "Measured", "Target"], start_rows(app, page, started, imports))
            table("Each page's first chart", ["", *GRAPHS], opening_rows(app, page, Path(folder)))

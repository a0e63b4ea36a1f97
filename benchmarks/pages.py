"""The real pages in headless Chromium, which shares the machine's cores with the server."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import pairwise

from playwright.sync_api import Page

import gnnlab
from benchmarks.report import against, seconds, table, within
from tests.servers import NODE_ON_SCREEN, Server, chromium, new_page, server, settle

# Notes when each chart was painted, with its first title and caption.
WATCH = """() => {
    const react = Plotly.react;
    window.painted = [];
    Plotly.react = async (plot, data, layout, config) => {
        await react(plot, data, layout, config);
        const title = layout.annotations?.[0]?.text, { name, caption, lead } = layout.meta;
        painted.push({ at: Date.now() / 1000, name, title, caption, lead });
    };
}"""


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
    done = next(
        paint for paint in right if paint["title"] == right[-1]["title"] or paint.get("lead")
    )
    judged = next(paint for paint in right if paint.get("lead"))
    yield ["Lab: the finished run to its verdict", *within(judged["at"] - done["at"], 2)]
    yield ["Lab: server and workers", f"{app.memory() / 1e9:.2f} GB", "1.5 GB"]


def opening_rows(app: Server, page: Page) -> Iterator[list[str]]:
    for path, name in (("spectrum", "blending"), ("receptive-field", "fields")):
        for graph, target in (("cora", 2), ("pubmed", 5)):
            page.goto(f"{app.url}/?graph={graph}&depth=1&versus=none")
            settle(page)
            page.evaluate(WATCH)
            clicked = time.time()
            page.get_by_role("link", name=path.replace("-", " ").capitalize()).click()
            yield [
                f"/{path}: first chart on {graph}, uncached",
                *within(_painted(page, name) - clicked, target),
            ]
            settle(page)
            page.mouse.move(*page.locator(f".st-key-chart-{name} .plot").evaluate(NODE_ON_SCREEN))
            page.wait_for_timeout(300)
            page.evaluate("painted.length = 0")
            clicked = time.time()
            page.mouse.down()
            page.mouse.up()
            yield [
                f"/{path} answers a click on {graph}",
                *within(_painted(page, name) - clicked, 0.5),
            ]


def _painted(page: Page, name: str) -> float:
    found = page.wait_for_function("name => painted.find((p) => p.name == name)?.at", arg=name)
    return float(found.json_value())


def _median_gap(times: list[float]) -> float:
    # Paints less than 0.2 s apart are steps of one glide, not new data.
    return statistics.median(b - a for a, b in pairwise(times) if b - a > 0.2)


def rows() -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as cache, chromium() as browser:
        importing = [sys.executable, "-c", "import torch, streamlit"]
        imports = min(seconds(lambda: subprocess.run(importing, check=True)) for _ in range(2))
        page, started = new_page(browser), time.time()
        with server(cache) as app:
            page.goto(app.url)
            page.locator(".caption", has_text="ollapsed").first.wait_for()
            yield [
                "Command to first picture, against the imports",
                *against(time.time() - started, imports, 3),
            ]
            yield from lab_rows(app, page)
            yield from opening_rows(app, page)


def main() -> None:
    table("Pages", ["What", "Measured", "Target"], rows())

"""The static site: the time to publish it, its size, and how it answers on a 10 Mbit/s line."""

import gzip
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.report import duration, seconds, table, within
from tests.servers import chromium, new_page

LINE = {"offline": False, "latency": 20, "downloadThroughput": 1.25e6, "uploadThroughput": 1e6}
FIRST_PAGES = ("index.html", "spectrum/index.html", "receptive-field/index.html")
FIRST_PICTURE = """(function look() {
    const drawn = document.querySelector(".panel[aria-busy=false] .js-plotly-plot");
    drawn ? (window.drawnAt = performance.now() / 1000) : requestAnimationFrame(look);
})()"""
# From a key on the slider until the right panel has drawn its new recording.
MOVE = """async ([id, by]) => {
    const input = document.getElementById(id);
    const plot = document.querySelector("[data-panel=lab-2] .plot");
    const began = performance.now(), title = plot.layout.meta.title;
    input.stepUp(by);
    input.dispatchEvent(new Event("input"));
    while (plot.layout.meta.title === title) await new Promise(requestAnimationFrame);
    return (performance.now() - began) / 1000;
}"""


@cache
def compressed(file: str) -> bytes:
    return gzip.compress(Path(file).read_bytes(), 6)


class Compressing(SimpleHTTPRequestHandler):
    """As GitHub Pages serves it."""

    def do_GET(self) -> None:
        body = compressed(file := self.translate_path(self.path))
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(file))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def visit(browser: Any, url: str) -> tuple[Any, float, int]:
    """A first visit: the page, the seconds to its first picture, and the bytes until then."""
    page, sizes = new_page(browser), []
    line = page.context.new_cdp_session(page)
    line.send("Network.enable")
    line.send("Network.emulateNetworkConditions", LINE)
    line.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    page.add_init_script(FIRST_PICTURE)
    page.goto(url, wait_until="commit")
    return page, page.wait_for_function("window.drawnAt").json_value(), sum(sizes)


def rows(folder: Path) -> Iterator[list[str]]:
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    yield ["The whole site", f"{size / 1e6:.0f} MB", "150 MB"]
    compressed(str(folder / "assets" / "plotly.min.js"))
    handler = partial(Compressing, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, chromium() as browser:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in reversed(FIRST_PAGES):
            page, took, loaded = visit(browser, f"http://127.0.0.1:{server.server_port}/{name}")
            yield [f"First picture of {name} ({loaded / 1e6:.1f} MB)", *within(took, 3)]
            if name != FIRST_PAGES[0]:
                page.context.close()
        times = []
        for move in [("depth", -1)] * 4 + [("alpha", 1), ("beta", -1)] * 2 + [("depth", 3)]:
            page.wait_for_timeout(1_500)  # in the middle of the last one's replay
            times.append(page.evaluate(MOVE, move))
        yield [f"A slider, median of {len(times)}", *within(median(times), 0.3)]
        yield ["… the slowest", *within(max(times), 0.3)]
        server.shutdown()


def main() -> None:
    with tempfile.TemporaryDirectory() as site, tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-m", "gnnlab", "publish", site]
        took = seconds(partial(subprocess.run, command, env=os.environ | {"GNNLAB_CACHE": empty}))
        published = ["Publishing, with an empty cache", duration(took), "about 600 s"]
        table("The static site", ["", "Measured", "Target"], [published, *rows(Path(site))])

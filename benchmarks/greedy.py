"""What one visitor can do to a room of two workers, whose host has 2.7 GB beside CUDA."""

import asyncio
import gzip
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

from benchmarks.report import table, within
from benchmarks.student import Student
from gnnlab.machine import CUDA_BYTES
from tests.servers import ROOT, Server, chromium, new_page, server

LIMIT_GB, NODES = round(2.7 + 3 * CUDA_BYTES / 1e9, 1), 200_000
UNSUPERVISED = "graph=pubmed&model=appnp&versus=sgc&depth=64&hidden=256&objective=unsupervised"
_seeds = count(1_000)


def write_files(folder: Path) -> None:
    rng = np.random.default_rng(0)
    edges = rng.integers(NODES, size=(1_999_000, 2))
    with gzip.open(folder / "g.graphml.gz", "wt", compresslevel=1) as file:
        file.write("<graphml><graph>" + "".join(f'<node id="{n}"/>' for n in range(NODES)))
        file.writelines(f'<edge source="{u}" target="{v}"/>' for u, v in edges.tolist())
        file.write("</graph></graphml>")
    pd.DataFrame(edges[:1_700_000], columns=["source", "target"]).to_csv(
        folder / "e.csv", index=False
    )
    nodes = pd.DataFrame(rng.normal(size=(NODES, 18)).round(3)).add_prefix("f")
    nodes.assign(label=np.arange(NODES) % 5).rename_axis("id").to_csv(folder / "n.csv")
    looping = "        while self.depth > 2:\n            pass\n        return self.classify"
    example = (ROOT / "data/examples/my_model.py").read_text("utf-8")
    (folder / "m.py").write_text(example.replace("        return self.classify", looping), "utf-8")


@contextmanager
def watched(app: Server) -> Iterator[tuple[list[int], list[float]]]:
    """The total memory, and the waits of ordinary visitors who keep arriving."""
    memory, waits, ended = [], [], threading.Event()

    async def first_frames() -> float:
        async with Student(app.port, f"seed={next(_seeds)}") as student:
            return await student.until("first frames")

    def measure() -> None:
        while not ended.wait(0.1):
            with suppress(psutil.Error):
                memory.append(app.memory())

    def visit() -> None:
        while not ended.wait(3):
            waits.append(asyncio.run(first_frames()))

    threads = [threading.Thread(target=work) for work in (measure, visit)]
    for thread in threads:
        thread.start()
    try:
        yield memory, waits
    finally:
        ended.set()
        for thread in threads:
            thread.join()


def cases(app: Server, browser: Any, folder: Path) -> dict[str, Callable[[], str]]:
    def uploading(names: list[str], students: int) -> list[Any]:
        pages = [new_page(browser) for _ in range(students)]
        for page in pages:
            page.set_default_timeout(400_000)
            page.goto(f"{app.url}/graph?graph=karate")
            page.locator("input[type=file]").wait_for(state="attached")
        for page in pages:
            own = [folder / f"{next(_seeds)}-{name}" for name in names]  # no two share a reading
            for name, copy in zip(names, own, strict=True):
                copy.hardlink_to(folder / name)
            page.locator("input[type=file]").set_input_files(own)
        return pages

    def told(pages: list[Any]) -> str:
        ends = "text=/Use this graph|no room|was stopped/ >> visible=true"
        words = [page.locator(ends).first.inner_text() for page in pages]
        for page in pages:
            page.context.close()
        return f"{sum('Use this' in text for text in words)} of {len(pages)} read"

    def opening(links: list[tuple[str, str]], seconds: float) -> str:
        async def stay(page: str, query: str) -> list[str]:
            async with Student(app.port, query, page) as student:
                with suppress(TimeoutError):
                    await asyncio.wait_for(student.until("everything"), seconds)
            return student.problems

        async def together() -> list[list[str]]:
            return await asyncio.gather(*(stay(*link) for link in links))

        with_error = sum(map(bool, in_thread(lambda: asyncio.run(together()))))
        return f"{with_error} of {len(links)} tabs told of a limit"

    def stopping() -> str:
        threading.Timer(2, app.workers()[-1].suspend).start()
        return opening([("", "seed=77")], 60)

    pages = "", "spectrum", "receptive-field", "graph"
    barbells = [(page, f"graph=barbell&size={NODES - 2 * n}") for n, page in enumerate(pages)]
    return {
        "A `.graphml.gz` of 2 million edges": lambda: told(uploading(["g.graphml.gz"], 1)),
        "Ten students upload 47 MB of CSV": lambda: told(uploading(["e.csv", "n.csv"], 10)),
        "Three do so in turn, and leave": lambda: [
            told(uploading(["e.csv", "n.csv"], 1)) for _ in range(3)
        ][-1],
        "Unsupervised APPNP-64 at width 256 on Pubmed": lambda: opening([("", UNSUPERVISED)], 40),
        "Four pages on barbells of 200,000 nodes": lambda: opening(barbells, 40),
        "An own model that loops": lambda: opening(
            [("", "model=damped&versus=damped&seed=1"), ("", "model=damped&seed=2")], 30
        ),
        "A stopped worker": stopping,
    }


def in_thread(work: Callable[[], Any]) -> Any:
    """Playwright has this thread's event loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


def rows(app: Server, folder: Path, only: str = "") -> Iterator[list[str]]:
    with chromium() as browser:
        for name, case in cases(app, browser, folder).items():
            if only not in name:
                continue
            with watched(app) as (memory, waits):
                outcome = case()
            time.sleep(25)
            sizes = (f"{size / 1e9:.2f} GB" for size in (max(memory), app.memory()))
            yield [name, outcome, *sizes, f"{np.median(waits):.1f} s", *within(max(waits), 3)]


def main(only: str = "") -> None:
    with tempfile.TemporaryDirectory() as name:
        write_files(folder := Path(name))
        start = [sys.executable, "-m", "gnnlab", "app", "--models", str(folder / "m.py")]
        with server(folder, start, GNNLAB_WORKERS="2", GNNLAB_MEMORY=str(LIMIT_GB)) as app:
            time.sleep(10)
            header = [
                "Case",
                "Outcome",
                "Peak",
                "25 s later",
                "Others' first frames",
                "Slowest",
                "Target",
            ]
            table(f"One greedy visitor, with {LIMIT_GB} GB", header, rows(app, folder, only))
            print(f"\nTracebacks in the server's log: {app.log().count('Traceback')}")

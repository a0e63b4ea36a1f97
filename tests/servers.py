"""A real gnnlab server on loopback, and real Chromium. The benchmarks use these too."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent
STREAMLIT = [sys.executable, "-m", "streamlit", "run", "app.py"]
SETTLED = """() =>
    document.querySelector("[data-testid=stApp]")?.dataset.testScriptState == "notRunning"
    && document.querySelector(".gnnlab-chart, [data-testid=stAlert], .st-key-lesson-question")
    && !document.querySelector("[data-gnnlab-busy=true]")
    && [...document.querySelectorAll(".gnnlab-chart")].every((chart) => chart.chart?.plot.data)"""

# Where the first node of a chart's first picture of nodes is.
NODE_ON_SCREEN = """(plot) => {
    const trace = plot._fullData.find((t) => t.hovertemplate?.includes("Node"));
    const axis = (id) => plot._fullLayout[`${id[0]}axis${id.slice(1)}`];
    const place = (id, value) => axis(id)._offset + axis(id).l2p(value);
    const box = plot.getBoundingClientRect();
    return [box.x + place(trace.xaxis, trace.x[0]), box.y + place(trace.yaxis, trace.y[0])];
}"""

BELOW_THE_EDGE = """(parts) => [...document.querySelectorAll(parts)]
    .filter((part) => part.getBoundingClientRect().bottom > innerHeight)
    .map((part) => `${part.className.slice(0, 30)} ${part.getBoundingClientRect().bottom}`)"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(url, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError), urllib.request.urlopen(url, timeout=2):
            return
        time.sleep(0.1)
    raise TimeoutError(f"{url} did not answer")


class Server:
    def __init__(self, process, port, log):
        self.process, self.port, self._log = psutil.Process(process.pid), port, log
        self.url = f"http://127.0.0.1:{port}"

    def log(self):
        return Path(self._log.name).read_text()

    def workers(self):
        return [p for p in self.process.children(True) if "popen_loky" in " ".join(p.cmdline())]

    def memory(self):
        """Bytes, with shared libraries counted once."""
        return sum(p.memory_full_info().pss for p in [self.process, *self.process.children(True)])


@contextmanager
def server(cache, start=STREAMLIT, cwd=ROOT, path="", **environment):
    port = free_port()
    settings = {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"}
    settings |= {"STREAMLIT_SERVER_BASE_URL_PATH": path, "GNNLAB_CACHE": str(cache)}
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(
            start, cwd=cwd, env=os.environ | settings | environment, stdout=log, stderr=log
        )
        try:
            wait_for(f"http://127.0.0.1:{port}{path}/_stcore/health")
            yield Server(process, port, log)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(20)
            process.kill()


@contextmanager
def chromium():
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=next(filter(None, found), None),
            args=[*quiet, "--enable-unsafe-swiftshader"],
        )
        yield browser
        browser.close()


def new_page(browser, width=1280, height=720, **options):
    page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
    page.set_default_timeout(300_000)  # the opening pair, on an old processor beside other tests
    return page


def settle(page):
    """Wait until nothing is being computed or drawn, and stays so."""
    for _ in range(2):
        page.wait_for_timeout(350)
        page.wait_for_function(SETTLED, polling=100)  # on every frame, it would keep a core busy


@contextmanager
def delaying_proxy(port, seconds):
    """Yields the URL of a proxy to that loopback port, which holds back all bytes both ways."""

    async def carry(reader, writer):
        on_the_way = asyncio.Queue()

        async def deliver():
            with suppress(OSError), closing(writer):
                while (parcel := await on_the_way.get())[1]:
                    await asyncio.sleep(parcel[0] - time.monotonic())
                    writer.write(parcel[1])

        delivering = asyncio.create_task(deliver())
        with suppress(OSError):
            while data := await reader.read(1 << 20):
                on_the_way.put_nowait((time.monotonic() + seconds, data))
        on_the_way.put_nowait((0, b""))
        await delivering

    async def connect(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    async def serve():
        async with await asyncio.start_server(connect, sock=listening):
            await asyncio.to_thread(ended.wait)

    listening, ended = socket.create_server(("127.0.0.1", 0)), threading.Event()
    url = f"http://127.0.0.1:{listening.getsockname()[1]}"
    threading.Thread(target=lambda: asyncio.run(serve()), daemon=True).start()
    try:
        yield url
    finally:
        ended.set()

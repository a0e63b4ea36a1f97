"""gnnlab's dashboard. Start it with `streamlit run app.py`."""

import gc
from asyncio import create_task, to_thread
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from copy import copy
from functools import cache
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from gnnlab.jobs.worker import load
from gnnlab.ui.server import engine
from gnnlab.ui.server.delivery import deliver_ended_runs
from gnnlab.ui.server.gate import UploadGate
from gnnlab.ui.server.page_paths import PagePaths
from gnnlab.ui.server.scripts import load_plotly
from gnnlab.ui.server.welcome import welcome

# No Material icons here: as a tab's favicon, they are fetched from Google.
PAGES = {
    "lab": "Lab",
    "spectrum": "Spectrum",
    "receptive-field": "Receptive field",
    "long-range": "Long range",
    "sweep": "Sweep",
    "graph": "Graph",
    "course": "Course",
}


def main() -> None:
    load_plotly()  # while a new server still imports torch
    from gnnlab.ui.shell import run_page

    run_page({name: copy(page_named(name)) for name in PAGES})  # a run marks the one that it shows


@cache
def page_named(name: str) -> st.Page:
    file = Path(__file__).parent / "pages" / f"{name.replace('-', '_')}.py"
    return st.Page(file, title=PAGES[name], url_path=name)


@asynccontextmanager
async def with_workers(_: st.App) -> AsyncIterator[None]:
    gc.set_threshold(20_000)  # rarely: the scheduler collects garbage whenever memory has grown
    await to_thread(engine.scheduler)  # first, so that workers import torch while the server does
    loading = create_task(to_thread(load, "gnnlab.ui.shell"))  # and the browser its scripts
    welcome()
    tidying = create_task(engine.keep_tidy())
    yield
    tidying.cancel()
    await loading
    await to_thread(engine.stop)


deliver_ended_runs()
app = st.App(
    main,
    lifespan=with_workers,
    middleware=[Middleware(PagePaths, list(PAGES)), Middleware(UploadGate)],
)

if __name__ == "__main__" and st.runtime.exists():  # a host that runs this as a plain script
    main()

"""Parts of a page that redraw themselves for as long as they wait for a worker."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import streamlit as st

from gnnlab.errors import InputError
from gnnlab.jobs.job import Job, Result
from gnnlab.jobs.scheduler import AnyJob
from gnnlab.ui.engine import scheduler, viewer
from gnnlab.ui.text import verbatim

TICK_SECONDS = 0.25
TICK_SECONDS_PER_VIEWER = 0.045  # a full room redraws less often, which leaves the cores to train
BRIEF_WAIT_SECONDS = 0.25

_unfinished: ContextVar[list[float]] = ContextVar("unfinished")


class _NotYetError(Exception):
    pass


def live(name: str, draw: Callable[[], object], slowdown: float = 1) -> None:
    """Call `draw` now, and again until every job that it asks for is done."""

    @st.fragment
    def part() -> None:
        delays: list[float] = []
        _unfinished.set(delays)
        with st.container(gap="small"), explained():
            draw()
        pace = slowdown * max(TICK_SECONDS, TICK_SECONDS_PER_VIEWER * scheduler().audience())
        data = {"ms": 1000 * min(delays) * pace, "at": time.time()} if delays else {"ms": 0}
        _ticker()(key=f"tick-{name}", data=data, on_tick_change=lambda: None)

    part()


def want(job: AnyJob) -> AnyJob:
    """Ask for a job, inside `live`. Returns the shared one, done or not."""
    shared = scheduler().want(viewer(), job)
    if not shared.done:
        redraw_soon(ticks=1 if shared.after is None or shared.after.done else 3)
    return shared


def need(job: Job[Result], message: str, height: int = 300) -> Result:
    """The job's result. Until there is one, `message` stands in for the rest of this part."""
    shared = scheduler().want(viewer(), job)
    # A quick job is not worth a blank screen; one that has already taken long is no quick job.
    if not shared.deferred and time.monotonic() - shared.created_at < BRIEF_WAIT_SECONDS:
        scheduler().wait(lambda: shared.done, BRIEF_WAIT_SECONDS)
    shared = want(shared)
    if shared.error is not None:
        raise InputError(shared.error)
    if shared.result is None:
        raise _NotYetError(message, height)
    return shared.result


def redraw_soon(ticks: float = 1) -> None:
    _unfinished.get([]).append(ticks)


def queue_note() -> str:
    ahead = scheduler().place(viewer())
    return f"Number {ahead + 1} in the queue." if ahead else ""


@contextmanager
def explained() -> Iterator[None]:
    """End the block with a message if its input is bad, or if what it needs is not there yet."""
    try:
        yield
    except InputError as error:
        st.error(verbatim(error))
    except _NotYetError as waiting:
        message, height = waiting.args
        with st.container(height=height, border=False, vertical_alignment="center"):
            st.caption(f"{message} {queue_note()}", text_alignment="center")


@st.cache_resource(show_spinner=False)
def _ticker() -> Callable[..., Any]:
    script = Path(__file__).with_name("ticker.js").read_text(encoding="utf-8")
    return st.components.v2.component("gnnlab_ticker", js=script, isolate_styles=False)

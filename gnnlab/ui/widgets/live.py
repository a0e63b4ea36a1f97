"""Parts of a page that redraw themselves for as long as they wait for a worker."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from gnnlab.errors import InputError, NothingToShowError
from gnnlab.jobs.job import Job, Priority, Result, Snapshot, jobs_in, with_results
from gnnlab.ui.server.address import tab
from gnnlab.ui.server.engine import scheduler, viewer
from gnnlab.ui.server.scripts import component
from gnnlab.ui.widgets.safe import st

TICK_SECONDS = 0.25
TICK_SECONDS_PER_VIEWER = 0.045  # a full room redraws less often, which leaves the cores to train
BRIEF_WAIT_SECONDS = 0.25

_unfinished: ContextVar[list[float]] = ContextVar("unfinished")


class _NotYetError(Exception):
    pass


def live(name: str, draw: Callable[[], object], slowdown: float = 1) -> None:
    """Call `draw` now, and again until every job that it asks for is done."""
    drawn_for = tab().visit

    @st.fragment
    def part() -> None:
        if tab().visit != drawn_for:  # a Back that came in one message with this part's tick
            st.rerun()
        delays: list[float] = []
        _unfinished.set(delays)
        with st.container(gap="small"), explained():
            draw()
        pace = slowdown * max(TICK_SECONDS, TICK_SECONDS_PER_VIEWER * scheduler().audience())
        data = {"ms": 1000 * min(delays) * pace, "at": time.time()} if delays else {"ms": 0}
        ticker = component(Path(__file__).with_name("ticker.js"))
        ticker(key=f"tick-{name}", data=data, on_tick_change=lambda: None)

    part()


def want(job: Job[Result]) -> Snapshot[Result]:
    """Ask for a job, inside `live`."""
    snapshot = scheduler().want(viewer(), job)
    if not snapshot.done:
        redraw_soon()
    return snapshot


def need(inputs: Any, message: str, height: int = 300) -> Any:
    """With each job replaced by its result. Until then, `message` stands in for this block."""
    jobs = jobs_in(inputs)
    pending = [s for job in jobs if not (s := scheduler().want(viewer(), job)).done]
    # A quick job is not worth a blank screen; one that has already taken long is no quick job.
    fresh = all(time.monotonic() - one.asked_at < BRIEF_WAIT_SECONDS for one in pending)
    if fresh and all(one.job.priority < Priority.LATER for one in pending):
        scheduler().wait(lambda: scheduler().are_done(jobs), BRIEF_WAIT_SECONDS)
    snapshots = {job.key: want(job) for job in jobs}
    if failed := next((one for one in snapshots.values() if one.error), None):
        raise InputError(failed.error)
    if not all(one.done for one in snapshots.values()):
        raise _NotYetError(message, height)
    return with_results(inputs, lambda job: snapshots[job.key].result)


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
    except NothingToShowError as reason:
        st.caption(str(reason))
    except InputError as error:
        st.error(str(error))
    except _NotYetError as waiting:
        message, height = waiting.args
        with st.container(height=height, border=False, vertical_alignment="center"):
            st.caption(f"{message} {queue_note()}", text_alignment="center")

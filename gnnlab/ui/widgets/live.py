"""Parts of a page that redraw themselves for as long as they wait for a worker."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from gnnlab.errors import InputError, NothingToShowError
from gnnlab.jobs.job import Job, Priority, Snapshot, jobs_in, with_results
from gnnlab.ui.server.address import tab
from gnnlab.ui.server.engine import scheduler, viewer
from gnnlab.ui.server.scripts import component
from gnnlab.ui.widgets.safe import st

TICK_SECONDS = 0.25
TICK_SECONDS_PER_VIEWER = 0.045  # a full room redraws less often, which leaves the cores to train
BRIEF_WAIT_SECONDS = 0.25
FIRST_TICK_SECONDS, SLOWER_BELOW = 0.2, 3
UNSEEN_SECONDS_PER_VIEWER = 0.2  # so what nobody looks at takes a small share of the server

_unfinished: ContextVar[list[float]] = ContextVar("unfinished")
_part: ContextVar[str] = ContextVar("part", default="")


class _NotYetError(Exception):
    pass


def live(name: str, draw: Callable[[], object], below: bool = False) -> None:
    """Call `draw` now, and again until every job that it asks for is done.

    A part `below` the fold gives way to the others until it is scrolled to. That goes for its first
    drawing too, so a room that arrives together gets its main pictures first.
    """
    drawn_for, begun = tab().place, st.session_state.setdefault("begun", set())
    is_put_off = below and name not in begun

    @st.fragment
    def part() -> None:
        if tab().place != drawn_for:  # an action that came in one message with this part's tick
            st.rerun()
        delays: list[float] = []
        _unfinished.set(delays)
        _part.set(name)
        st.session_state.errors.pop(name, None)
        with st.container(gap="small", key=f"live-{name}"):
            with st.container(gap="small"), explained():
                if is_put_off:
                    st.space(400)
                else:
                    begun.add(name)
                    draw()
            _tick(name, FIRST_TICK_SECONDS if is_put_off else _pause(delays, below), below)

    part()
    is_put_off = False  # for when its tick comes


def _pause(delays: list[float], below: bool) -> float:
    pace = max(TICK_SECONDS, TICK_SECONDS_PER_VIEWER * scheduler().audience()) if delays else 0
    return min(delays, default=0) * pace * (SLOWER_BELOW if below else 1)


def _tick(name: str, seconds: float, below: bool) -> None:
    data: dict[str, Any] = {"ms": 1000 * seconds}
    if seconds:
        unseen = {"ms": 1000 * UNSEEN_SECONDS_PER_VIEWER * scheduler().viewers()}
        data |= {"at": time.time(), "below": unseen if below else None}
    ticker = component(Path(__file__).with_name("ticker.js"))
    ticker(key=f"tick-{name}", data=data, on_tick_change=lambda: None)


def want[Result](job: Job[Result]) -> Snapshot[Result]:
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
        told: dict[str, set[str]] = st.session_state.errors  # by live part
        if any(str(error) in messages for messages in told.values()):
            st.caption("The same problem stops this figure.")
        else:
            told.setdefault(_part.get(), set()).add(str(error))
            st.error(str(error))
    except _NotYetError as waiting:
        message, height = waiting.args
        with st.container(height=height, border=False, vertical_alignment="center"):
            st.caption(f"{message} {queue_note()}", text_alignment="center")

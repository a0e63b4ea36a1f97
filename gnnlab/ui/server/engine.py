"""The server's one scheduler and one room, and this browser tab's place at them."""

import asyncio
import os
import threading
from functools import cache, partial

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gnnlab.jobs.scheduler import Scheduler
from gnnlab.jobs.viewer import Viewer
from gnnlab.machine import SERVER_BYTES, give_back_memory, memory_bytes
from gnnlab.ui.server.room import Room

MOST_WORKERS = 4  # unless asked for more: each holds its own copy of torch
ROOM_SHARE = 0.2  # of the memory that the server itself leaves
TIDY_SECONDS = 10

_scheduler: Scheduler | None = None
_starting = threading.Lock()


def scheduler() -> Scheduler:
    global _scheduler
    with _starting:
        if _scheduler is None:
            workers = int(os.environ.get("GNNLAB_WORKERS") or 0) or None
            _scheduler = Scheduler.start(
                workers, os.environ.get("GNNLAB_SCHEDULER"), MOST_WORKERS, shared=True
            )
        return _scheduler


def stop() -> None:
    global _scheduler
    with _starting:
        if _scheduler is not None:
            _scheduler.close()
        _scheduler = None


@cache
def room() -> Room:
    return Room(max(int(ROOM_SHARE * (memory_bytes() - SERVER_BYTES)), 30_000_000), is_present)


async def keep_tidy() -> None:
    """Streamlit would keep a departed tab's session, and all that it refers to, for much longer."""
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        if left := room().tidy():
            for departed in left:
                runtime.get_instance().close_session(departed)
            await asyncio.sleep(TIDY_SECONDS)  # until the scheduler has let go of it too
            await asyncio.to_thread(give_back_memory)


def is_present(session: str) -> bool:
    return not runtime.exists() or runtime.get_instance().is_active_session(session)


def session() -> str:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_id


def drop_uploaded_files() -> None:
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def viewer() -> Viewer:
    if "viewer" not in st.session_state:
        st.session_state.viewer = Viewer(partial(is_present, session()))
    tab: Viewer = st.session_state.viewer
    return tab

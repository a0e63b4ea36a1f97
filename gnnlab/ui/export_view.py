"""Take a run home."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from gnnlab.errors import InputError
from gnnlab.jobs.export import csv_bytes, embeddings_csv
from gnnlab.jobs.runs import Inspection, Training
from gnnlab.jobs.scheduler import Viewer
from gnnlab.training.history import history_table
from gnnlab.training.record import python_snippet, record, shell_command
from gnnlab.ui.engine import scheduler
from gnnlab.ui.live import explained, need
from gnnlab.ui.text import verbatim


def export_view(runs: Sequence[tuple[str, Training]]) -> None:
    """Call it inside `live`."""
    st.caption("For slides: point at any figure, or tab to it, for its PNG and SVG buttons.")
    for index, place in enumerate(st.columns(len(runs), gap="medium")):
        with place, explained():
            _exports(index, *runs[index])


def _exports(index: int, title: str, run: Training) -> None:
    outcome = need(run, "The files come when training ends.", height=200).outcome
    files: dict[str, tuple[str, Callable[[], Any]]] = {
        "Curves": ("curves.csv", lambda: csv_bytes(history_table(outcome.history))),
        "Embeddings": ("embeddings.csv", lambda: _embeddings(run)),
        "Run record": (
            "run.json",
            lambda: json.dumps(record(run.graph, run.plan, outcome), indent=2),
        ),
    }
    st.markdown(f"**{verbatim(title)}**")
    with st.container(horizontal=True):
        for label, (name, make) in files.items():
            st.download_button(
                label,
                make,
                name,
                key=f"{name}-{index}",
                on_click="ignore",
                icon=":material/download:",
            )
    st.code(shell_command(run.plan), language="bash")
    st.code(python_snippet(run.plan), language="python")
    if run.graph.private:
        st.caption("Both need your graph's files in the same folder.")


def _embeddings(run: Training) -> bytes:
    """Made by a worker when the button is pressed, since it can be large."""
    job, asker = Inspection(embeddings_csv, run), Viewer()
    job.stored = False
    job = scheduler().want(asker, job)
    scheduler().wait(lambda: job.done, timeout=120)
    asker.is_present = lambda: False
    if job.result is None:
        raise InputError(job.error or "The workers are too busy to make the file now.")
    return job.result.tobytes()

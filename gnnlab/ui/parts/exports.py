"""Take a run home."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from gnnlab.errors import InputError
from gnnlab.experiments.run_jobs import Training
from gnnlab.figures.run_panel import Shown
from gnnlab.inspection.export import csv_bytes, embeddings_csv
from gnnlab.training.history import history_table
from gnnlab.training.naming import file_stem, full_name
from gnnlab.training.record import python_snippet, record, shell_command
from gnnlab.ui.server.engine import scheduler
from gnnlab.ui.widgets.live import explained, need
from gnnlab.ui.widgets.safe import markdown, st
from gnnlab.ui.widgets.text import download


def show_exports(runs: Sequence[Shown]) -> None:
    """Call it inside `live`."""
    st.caption("For slides: point at any figure, or tab to it, to save it as PNG, SVG or HTML.")
    for index, place in enumerate(st.columns(len(runs), gap="medium")):
        with place, explained():
            _exports(index, runs[index].recording)


def _exports(index: int, run: Training) -> None:
    outcome = need(run, "The files come when training ends.", height=200).outcome
    stem = file_stem(full_name(run.plan))
    stored = record(run.graph, run.plan, outcome)
    files: dict[str, tuple[str, Callable[[], Any]]] = {
        "Curves": (f"{stem}-curves.csv", lambda: csv_bytes(history_table(outcome.history))),
        "Embeddings": (f"{stem}-embeddings.csv", lambda: _embeddings(run)),
        "Run record": (f"{stem}.json", lambda: json.dumps(stored, indent=2)),
    }
    st.markdown(markdown("**{}**", full_name(run.plan)))
    with st.container(horizontal=True):
        for label, (name, make) in files.items():
            download(label, make, name, key=f"{name}-{index}")
    st.code(shell_command(run.plan, f"{stem}.json"), language="bash")
    st.code(python_snippet(run.plan), language="python")
    if run.graph.private:
        st.caption("Both need your graph's files in the same folder.")


def _embeddings(run: Training) -> bytes:
    """Made by a worker when the button is pressed, since it can be large."""
    *_, (made,) = scheduler().follow([run.then(embeddings_csv, stored=False)])
    if made.result is None:
        raise InputError(made.error)
    return made.result.tobytes()

"""Why did it fail?"""

from collections.abc import Sequence

import streamlit as st

from gnnlab.analysis.diagnosis import HEALTHY
from gnnlab.figures.diagnosis import QUANTITIES, evidence_figure
from gnnlab.jobs.runs import Inspection, Training
from gnnlab.jobs.verdicts import controls, verdict
from gnnlab.training.diagnostics import diagnostics
from gnnlab.ui.chart import chart
from gnnlab.ui.live import need, want
from gnnlab.ui.text import verbatim

_WAITING = "The diagnosis comes when training ends."


def verdicts(runs: Sequence[tuple[str, Training]], with_controls: bool) -> None:
    """Call it inside `live`."""
    jobs = [want(Inspection(diagnostics, run)) for _, run in runs]
    extra = [[want(job) for job in controls(run) if with_controls] for _, run in runs]
    found = [need(job, _WAITING, height=120) for job in jobs]
    rows = [[need(job, "Training the controls…", height=120) for job in own] for own in extra]
    for index, place in enumerate(st.columns(len(runs), gap="medium")):
        judged = verdict(found[index], rows[index])
        show = place.success if judged.findings == (HEALTHY,) else place.warning
        show(f"**{verbatim(runs[index][0])}.** {verbatim(judged.sentence)}")


def evidence(
    runs: Sequence[tuple[str, Training]], quantities: Sequence[str] = tuple(QUANTITIES)
) -> None:
    """Call it inside `live`."""
    found = [
        (title, run.plan.settings.model, need(Inspection(diagnostics, run), _WAITING))
        for title, run in runs
    ]
    places = [place for _ in quantities[::2] for place in st.columns(2, gap="medium")]
    for quantity, place in zip(quantities, places, strict=False):
        with place:
            chart(f"evidence-{quantity}", evidence_figure, found, quantity)

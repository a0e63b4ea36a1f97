"""Finished runs, through their layers."""

from collections.abc import Sequence

import streamlit as st

from gnnlab.figures.attention import attention_figure
from gnnlab.figures.layers import Layered, by_layer, layer_walk
from gnnlab.graphs.graph import Array
from gnnlab.jobs.runs import Inspection, Training
from gnnlab.links.requests import chosen_node
from gnnlab.training.attribution import attention_at
from gnnlab.training.inspection import final_tsne, layer_report
from gnnlab.ui import state
from gnnlab.ui.chart import chart
from gnnlab.ui.live import explained, need, want
from gnnlab.ui.node_picker import node_picker
from gnnlab.ui.text import verbatim

TSNE_LAYERS = (0, 1, 2, 4, 8, 16, 32)


def layered(runs: Sequence[tuple[str, Training]]) -> list[Layered]:
    reports = [want(Inspection(layer_report, run)) for _, run in runs]
    found = []
    for (title, run), job in zip(runs, reports, strict=True):
        report = need(job, "The layers are measured when training ends.", height=420)
        outcome = need(
            run, "Training…", height=420
        ).outcome  # the cache may hold one without the other
        found.append(Layered(title, run.graph, run.plan, outcome, report))
    return found


def layer_view(runs: Sequence[tuple[str, Training]]) -> None:
    finished = layered(runs)
    keys = tuple((title, run.key) for title, run in runs)
    tsnes = None
    if st.toggle(
        "As t-SNE", key="layers-as-tsne", help="Drawn at layers 0, 1, 2, 4, 8, … and the last."
    ):
        tsnes = _tsnes([run for _, run in runs], finished)
    chart("layers", layer_walk, finished, tsnes, same=(keys, tsnes is None))
    shared = ("smv", "dirichlet", "rank")
    for measure, place in zip(shared, st.columns(len(shared)), strict=True):
        with place:
            chart(measure, by_layer, finished, measure, same=keys)
    for measure in ("gate", "energy"):
        if having := [run for run in finished if measure in run.report.measures]:
            chart(measure, by_layer, having, measure, same=keys)
    if attending := [(title, run) for title, run in runs if "attention" in run.plan.model.plots]:
        _attention(attending)


def _attention(runs: Sequence[tuple[str, Training]]) -> None:
    with st.container(width=420):
        node_picker(runs[0][1].graph, "node", "Attention on the edges of node")
    for index, place in enumerate(st.columns(len(runs), gap="medium")):
        title, run = runs[index]
        with place, explained():
            st.markdown(f"**{verbatim(title)}**")
            node = chosen_node(run.graph, state.options())
            job = Inspection(attention_at, run, node)
            found = need(job, "Reading the attention…", height=400)
            arguments = run.graph, node, run.plan.settings.model, found
            chart(f"attention-{index}", attention_figure, *arguments, same=job.key)


def _tsnes(runs: Sequence[Training], finished: Sequence[Layered]) -> list[dict[int, Array]]:
    jobs = []
    for run, known in zip(runs, finished, strict=True):
        last = len(known.report.true_scale) - 1
        layers = sorted({last, *(layer for layer in TSNE_LAYERS if layer < last)})
        jobs.append({layer: want(Inspection(final_tsne, run, layer)) for layer in layers})
    done = [job.done for own in jobs for job in own.values()]
    message = f"Drawing t-SNE {sum(done) + 1} of {len(done)}…"
    return [{layer: need(job, message, height=420) for layer, job in own.items()} for own in jobs]

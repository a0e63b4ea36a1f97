"""The lab's runs: as they end, through their layers, and why they failed."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from gnnlab.errors import InputError, NothingToShowError
from gnnlab.experiments.diagnosis import diagnose, diagnosis_inputs, signal_jobs
from gnnlab.experiments.run_jobs import Training
from gnnlab.figures import diagnosis, layers
from gnnlab.figures.attention import attention_figure
from gnnlab.figures.run_panel import Shown, finished_panel
from gnnlab.figures.style import Figure
from gnnlab.inspection.attribution import attention_at
from gnnlab.inspection.layers import layer_report, layer_tsne
from gnnlab.inspection.signals import contraction
from gnnlab.settings import MAX_DEPTH
from gnnlab.training.naming import legend_names
from gnnlab.training.plan import resolve
from gnnlab.views.graph import chosen_node
from gnnlab.views.link import Link
from gnnlab.views.view import EVERY_SETTING, View

TSNE_LAYERS = (0, 1, 2, 4, 8, 16, 32)


def shown_runs(link: Link) -> list[Shown]:
    """Those that the link's `sides` name, each with its training in the place of its recording."""
    runs = {side: Training(*run) for side, run in enumerate(link.finished)}
    for side, settings in enumerate([] if runs else link.runs()):
        with nullcontext() if side in link.sides else suppress(InputError):
            runs[side] = Training(graph := link.graph_on(side), resolve(graph, settings))
    titles = legend_names([run.plan for run in runs.values()])
    named = zip(runs.items(), titles, strict=True)
    return [
        Shown(title, run.graph, run.plan, run) for (side, run), title in named if side in link.sides
    ]


def _each(link: Link, function: Callable[..., Any]) -> list[tuple[Shown, Any]]:
    return [(run, run.recording.then(function)) for run in shown_runs(link)]


def _finished(link: Link) -> tuple[Any, ...]:
    (run,) = shown_runs(link)
    evidence = diagnosis_inputs(run.recording) if link.options.verdict else None
    return run, run.recording.final_picture(), evidence


def _layers(link: Link) -> tuple[Any, ...]:
    def tsnes(run: Shown) -> list[Any]:
        earlier = [layer for layer in TSNE_LAYERS if layer < run.plan.settings.depth]
        return [run.recording.then(layer_tsne, layer) for layer in (*earlier, 10 * MAX_DEPTH)]

    runs = _each(link, layer_report)
    return runs, [tsnes(run) for run, _ in runs] if link.options.tsne else None


def _attention(link: Link) -> tuple[Any, ...]:
    (run,) = shown_runs(link)
    if "attention" not in run.plan.model.plots:
        seen = " that gnnlab can read" if run.plan.model.wrapped else ""
        raise NothingToShowError(f"{run.title} has no attention{seen}.")
    node = chosen_node(link, graph=run.graph)
    return run, node, run.recording.then(attention_at, node)


def _diagnosis(link: Link) -> tuple[Any, ...]:
    (run,) = shown_runs(link)
    return link.options.verdict, *diagnosis_inputs(run.recording)


def _points(with_verdict: bool, *results: Any) -> Figure:
    return diagnosis.points_figure(diagnose(*results), with_verdict)


def _evidence(link: Link) -> tuple[Any, ...]:
    return ([(run, *signal_jobs(run.recording), bound) for run, bound in _each(link, contraction)],)


def _reports(link: Link) -> tuple[Any, ...]:
    return (_each(link, layer_report),)


_RUNS = (EVERY_SETTING, "versus", "pinned", "pinned_on", "verdict")
_WHY = {"below": "diagnosis"}
_view = partial(View, page="lab", waiting="This comes when training ends.", scrubber="layer")
_each_run = partial(_view, each_run=True)
VIEWS = [
    _each_run("lab", "A run", _RUNS, _finished, finished_panel),
    _each_run(
        "beta", "β by layer", _RUNS, lambda link: (shown_runs(link)[0].plan,), layers.beta_by_layer
    ),
    _each_run("attention", "Attention", (*_RUNS, "node"), _attention, attention_figure),
    _each_run("diagnosis", "Where the points went", _RUNS, _diagnosis, _points, shown_with=_WHY),
    _view("layers", "Through the layers", (*_RUNS, "tsne"), _layers, layers.layer_walk, height=420),
    *(
        _view(n, measure.title, _RUNS, _reports, partial(layers.by_layer, n))
        for n, measure in layers.BY_LAYER.items()
    ),
    *(
        _view(
            f"evidence-{n}",
            title,
            _RUNS,
            _evidence,
            partial(diagnosis.evidence_figure, n),
            shown_with=_WHY,
        )
        for n, title in diagnosis.QUANTITIES.items()
    ),
]

"""Over-smoothing in frequency."""

from functools import partial
from typing import Any

import numpy as np

from gnnlab.analysis.diffusion import STEPS, Diffusion, Variant, also, propagated_matrices
from gnnlab.analysis.influence import hub
from gnnlab.analysis.probe import probe_by_step
from gnnlab.analysis.signals import Blending, Signal, blend, blend_eigenvector
from gnnlab.analysis.spectrum import Spectrum, spectrum
from gnnlab.errors import NothingToShowError
from gnnlab.experiments.run_jobs import Training
from gnnlab.figures import blending, decay, passing
from gnnlab.graphs.graph import Array, Graph, per_graph
from gnnlab.inspection.attribution import learned_hop_weights
from gnnlab.jobs.job import Job, Priority
from gnnlab.settings import Settings
from gnnlab.training.plan import resolve
from gnnlab.views.graph import chosen_node, drawn
from gnnlab.views.link import Link
from gnnlab.views.view import View

MOST_MATRIX_NODES = 300
CONSEQUENCES = ("decay", "limit", "by-degree", "probe", "matrix")
_VARIANT = ("self_loops", "norm", "largest")
_SIGNAL = (*_VARIANT, "signal", "node", "eigenvector", "k")


def _variant(link: Link) -> Variant:
    return Variant(link.options.self_loops, link.options.norm == "walk", link.options.largest)


def with_signal(link: Link) -> Link:
    """Where a signal can flip for ever, the page opens on one that does."""
    if link.options.self_loops or "signal" in link.options.given():
        return link
    return link.but(signal="impulse") if _can_flip(link.graph()) else link


@per_graph
def _can_flip(graph: Graph) -> bool:
    impulse = np.arange(graph.num_nodes)[:, None] == hub(graph)
    return bool(Diffusion(graph, Variant(self_loops=False)).flipping(impulse).any())


def _spectrum(link: Link) -> Job[Spectrum]:
    return Job(spectrum, link.graph(), link.options.self_loops, link.options.largest)


def _blending(link: Link) -> Job[Blending]:
    graph, options = link.graph(), with_signal(link).options
    steps = also(STEPS, options.k)
    if options.signal == "eigenvector":
        return Job(
            blend_eigenvector, graph, _variant(link), _spectrum(link), options.eigenvector, steps
        )
    impulse = chosen_node(link) if options.signal == "impulse" else None
    return Job(blend, graph, _variant(link), Signal(impulse), steps)


def _hop_weights(link: Link) -> Job[Array]:
    settings = Settings(model="gprgnn", depth=link.settings.depth, alpha=link.settings.alpha)
    return Training(link.graph(), resolve(link.graph(), settings)).then(learned_hop_weights)


def _filters(link: Link) -> tuple[Any, ...]:
    settings, options = link.settings, link.options
    learned = _hop_weights(link) if options.learned else None
    return _spectrum(link), settings.depth, settings.alpha, options.axis == "frequency", learned


def _passing(link: Link) -> tuple[Any, ...]:
    if link.graph().num_nodes > passing.MOST_NODES:
        raise NothingToShowError(f"Worked for graphs of up to {passing.MOST_NODES} nodes.")
    return *drawn(link), chosen_node(link), _variant(link), link.options.k


def _probe(link: Link) -> tuple[Any, ...]:
    if link.graph().num_classes == 0:
        raise NothingToShowError("The probe needs classes, and this graph has none.")
    return (Job(probe_by_step, link.graph(), _variant(link), priority=Priority.LATER),)


def _matrix(link: Link) -> tuple[Any, ...]:
    if (graph := link.graph()).num_nodes > MOST_MATRIX_NODES:
        raise NothingToShowError(
            f"Drawn for graphs of up to {MOST_MATRIX_NODES} nodes: try the karate club."
        )
    return graph, Job(
        propagated_matrices,
        graph,
        _variant(link),
        also(STEPS, link.options.k),
        priority=Priority.LATER,
    )


def _main(link: Link) -> tuple[Any, ...]:
    return *drawn(link), _spectrum(link), _blending(link), link.options.axis == "frequency"


def _clicked(link: Link, value: int) -> dict[str, Any]:
    if value < 0:
        return {"signal": "eigenvector", "eigenvector": -value}
    return {"signal": "impulse", "node": link.graph().node_names[value]}


_view = partial(View, page="spectrum", waiting="Computing…", height=330, scrubber="k")
_FILTER = ("depth", "alpha", "axis", "learned", *_VARIANT)
VIEWS = [
    _view(
        "passing",
        "One step of message passing",
        ("node", "k", *_VARIANT),
        _passing,
        passing.passing_figure,
    ),
    _view(
        "blending",
        "The spectrum of Âᵏ",
        (*_SIGNAL, "axis"),
        _main,
        blending.blending_figure,
        height=500,
        click=_clicked,
        question=decay.halving_question,
    ),
    _view("filters", "What each model lets through", _FILTER, _filters, decay.filter_figure),
    _view(
        "hop-weights",
        "GPR-GNN's hop weights",
        _FILTER,
        lambda link: (_hop_weights(link), link.settings.alpha),
        decay.hop_weights_figure,
        waiting="Training GPR-GNN…",
        shown_with={"learned": True},
    ),
    _view(
        "decay",
        "The decay, predicted and measured",
        _SIGNAL,
        lambda link: (_spectrum(link), _blending(link)),
        decay.decay_figure,
    ),
    _view(
        "limit",
        "The true limit",
        _SIGNAL,
        lambda link: (link.graph(), _variant(link), _blending(link)),
        blending.limit_figure,
    ),
    _view(
        "by-degree",
        "Convergence by degree",
        _SIGNAL,
        lambda link: (_blending(link),),
        decay.convergence_figure,
    ),
    _view("probe", "How much of the class survives", _VARIANT, _probe, decay.probe_figure),
    _view("matrix", "The matrix Âᵏ", ("k", *_VARIANT), _matrix, blending.matrix_figure),
]

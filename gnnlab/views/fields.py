"""Over-smoothing in space: receptive fields, after Xu et al. 2018."""

from functools import partial
from typing import Any

from gnnlab.analysis.diffusion import also
from gnnlab.analysis.influence import HOPS, coverage_band, receptive_fields
from gnnlab.experiments.run_jobs import Training
from gnnlab.experiments.sampling_study import sampling_study
from gnnlab.figures.fields import fields_figure, jacobian_figure, layer_use_figure, reach_question
from gnnlab.figures.sampling import sampling_figure
from gnnlab.inspection.attribution import layer_use, measured_influence
from gnnlab.jobs.job import Job
from gnnlab.training.plan import resolve
from gnnlab.views.graph import chosen_node, drawn
from gnnlab.views.link import Link
from gnnlab.views.view import View

_MODEL_OF_WALK = {"plain": "gcn", "lazy": "resgcn", "teleport": "appnp"}


def _training(link: Link, model: str) -> Training:
    settings = link.settings.but(model=model, depth=link.options.layers)
    return Training(link.graph(), resolve(link.graph(), settings))


def _fields(link: Link) -> tuple[Any, ...]:
    chosen, walk = (chosen_node(link), chosen_node(link, "other")), link.options.walk
    hops = also(HOPS, link.options.k)
    fields = Job[Any](receptive_fields, link.graph(), chosen, walk, link.settings.alpha, hops)
    return *drawn(link), chosen, walk, fields, Job(coverage_band, link.graph())


def _jacobian(link: Link) -> tuple[Any, ...]:
    node, walk = chosen_node(link), link.options.walk
    training = _training(link, _MODEL_OF_WALK.get(walk, link.options.jump))
    return *drawn(link), node, training.plan, training.then(measured_influence, node, walk)


def _layer_use(link: Link) -> tuple[Any, ...]:
    training = _training(link, link.options.jump)
    return *drawn(link), training.plan, training.then(layer_use)


def _sampling(link: Link) -> tuple[Any, ...]:
    node = chosen_node(link)
    return *drawn(link), node, link.options.sampled, Job(sampling_study, link.graph(), node)


def _clicked(link: Link, value: int) -> dict[str, Any]:
    row, node = divmod(value, link.graph().num_nodes)
    return {"other" if row else "node": link.graph().node_names[node]}


_view = partial(View, page="receptive-field", waiting="Measuring…", height=400)
_TRAINED = ("node", "walk", "jump", "layers", "alpha", "seed")
VIEWS = [
    _view(
        "fields",
        "Receptive fields",
        ("node", "other", "walk", "alpha", "k"),
        _fields,
        fields_figure,
        height=590,
        waiting="Walking the graph…",
        scrubber="k",
        click=_clicked,
        question=reach_question,
    ),
    _view(
        "jacobian",
        "Measured influence",
        _TRAINED,
        _jacobian,
        jacobian_figure,
        shown_with={"jacobian": True},
    ),
    _view(
        "layer-use",
        "Layers drawn on",
        _TRAINED,
        _layer_use,
        layer_use_figure,
        shown_with={"layer_use": True},
    ),
    _view(
        "sampling",
        "A sampled receptive field",
        ("node", "sampled"),
        _sampling,
        sampling_figure,
        scrubber="sample",
        shown_with={"sampling": True},
    ),
]

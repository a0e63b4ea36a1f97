"""What a link's options ask for: nodes, signals, studies and jobs. Pages and `warm` share these."""

from dataclasses import replace

import numpy as np

from gnnlab.analysis.diffusion import Variant
from gnnlab.analysis.influence import Fields, fringe, hub, receptive_fields
from gnnlab.analysis.signals import Blending, Signal, blend
from gnnlab.analysis.spectrum import EXTREMES, Spectrum, spectrum
from gnnlab.errors import InputError
from gnnlab.graphs.graph import Graph, per_graph
from gnnlab.jobs.job import Job
from gnnlab.jobs.studies import MLP_BASELINE, STUDIES, Study, of_models
from gnnlab.links.options import Options
from gnnlab.models.registry import HEADLINE, model_class
from gnnlab.settings import Settings

OWN = "own"
VIEWS = {name: study.title for name, study in STUDIES.items()} | {OWN: "Your own sweep"}


@per_graph
def nodes_by_role(graph: Graph) -> dict[str, int]:
    return {"Hub": hub(graph), "Fringe": fringe(graph)}


def chosen_node(graph: Graph, options: Options, option: str = "node") -> int:
    """The node that `option` ("node" or "other") names; by default the hub, or a fringe node."""
    name = getattr(options, option)
    if name is None:
        return nodes_by_role(graph)["Hub" if option == "node" else "Fringe"]
    for names in (graph.node_names, graph.display_names):
        if names is not None and len(found := np.flatnonzero(names == name)):
            return int(found[0])
    raise InputError(
        f"This graph has no node {name[:60]!r}. Its first id is {graph.node_names[0]!r}."
    )


def chosen_pair(graph: Graph, options: Options) -> tuple[int, int]:
    return chosen_node(graph, options), chosen_node(graph, options, "other")


def fields_job(graph: Graph, options: Options, alpha: float) -> Job[Fields]:
    return Job(receptive_fields, graph, chosen_pair(graph, options), options.walk, alpha)


def variant_of(options: Options) -> Variant:
    return Variant(options.self_loops, options.norm == "walk", options.largest)


def spectrum_job(graph: Graph, options: Options) -> Job[Spectrum]:
    return Job(spectrum, graph, options.self_loops, options.largest)


def signal_of(graph: Graph, options: Options, found: Spectrum | None) -> Signal:
    """Only an eigenvector needs the spectrum."""
    if options.signal != "eigenvector" or found is None:
        return Signal(chosen_node(graph, options) if options.signal == "impulse" else None)
    known = len(found.eigenvalues) if found.exact else found.components + EXTREMES
    index = min(options.eigenvector or found.components + 1, known) - 1
    return Signal(eigen=(index, float(found.eigenvalues[index])))


def blend_job(graph: Graph, options: Options, signal: Signal) -> Job[Blending]:
    return Job(blend, graph, variant_of(options), signal)


def chosen_study(options: Options) -> Study:
    if options.view == OWN:
        series = of_models(chosen_models(options))
        if options.by != "nothing":
            series = {
                f"{title}, {options.by} {value}": own | {options.by: value}
                for title, own in series.items()
                for value in _values(options.by, options.by_values)
            }
        study = Study(VIEWS[OWN], options.along, _values(options.along, options.values), series)
    elif options.view == "depth":
        study = replace(STUDIES["depth"], series=of_models(chosen_models(options)) | MLP_BASELINE)
    else:
        study = STUDIES[options.view]
    return replace(study, seeds=options.given().get("seeds", study.seeds))


def chosen_models(options: Options) -> list[str]:
    names = HEADLINE if options.models is None else options.models.lower().split(",")
    return list(dict.fromkeys(model_class(name.strip()).name for name in names))


def _values(name: str, typed: str) -> list[object]:
    parts = typed.replace(",", " ").replace(";", " ").split()
    if not parts:
        raise InputError(f"Give some values of {name}, separated by commas.")
    return sorted({getattr(Settings.of(**{name: part}), name) for part in parts})

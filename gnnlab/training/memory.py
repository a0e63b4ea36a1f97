"""Refuse a run that would not fit in memory, before any is spent."""

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Graph
from gnnlab.models.base import OWN, Model
from gnnlab.settings import NORMS
from gnnlab.training.plan import Plan, uses

_FLOAT = 4
_HEAVY = 400_000_000
_COPIES_OF_WEIGHTS = 10  # gradient, Adam's moments, the best so far, and those in transit
_WORKING_ARRAYS = 16
# Hidden-width arrays that a layer holds for the backward pass: per node, and per edge.
_USUAL_FOOTPRINT = (4, 0)
_WRAPPED_FOOTPRINT = (6, 1.5)  # PyG makes a message for each edge
_FOOTPRINTS = {
    **dict.fromkeys(("sgc", "appnp", "ppnp"), (0, 0)),  # propagation is linear, and keeps nothing
    **dict.fromkeys(("gat", "gat-res"), (8, 1.5)),
    **dict.fromkeys(("rgcn-lstm", "rgcn-gru"), (20, 0)),
    **dict.fromkeys(("rgat-lstm", "rgat-gru"), (22, 1.5)),
    **dict.fromkeys(("geniepath", "geniepath-lazy"), (20, 2)),
    "gprgnn": (1, 0), "gcnii-star": (5, 0), "egnn": (6, 0), "jknet-concat": (10, 0),
    "jknet-lstm": (36, 0), "sage-pool": (8, 0), "sage-lstm": (6, 10),
}  # fmt: skip


def _footprint(model: type[Model]) -> tuple[float, float]:
    """A user's subclass may keep more than its parent does, but hardly less."""
    if model.wrapped:
        return _WRAPPED_FOOTPRINT
    names = [getattr(kind, "name", "") for kind in model.__mro__]
    found = next((_FOOTPRINTS[name] for name in names if name in _FOOTPRINTS), _USUAL_FOOTPRINT)
    return max(found, _USUAL_FOOTPRINT) if model.family == OWN else found


def estimated_bytes(graph: Graph, plan: Plan, depth: int, hidden: int) -> int:
    per_node, per_edge = _footprint(plan.model)
    per_node += 3 * sum(getattr(plan.settings, name) for name in NORMS)
    if plan.settings.sampler == "vrgcn":
        per_node += 5  # its history, here and in transit
    nodes, edges = graph.num_nodes, 2 * graph.num_edges + graph.num_nodes
    edges += int(2 * plan.settings.rewire * graph.num_edges)
    if plan.settings.virtual_node:
        nodes, edges = nodes + graph.num_components, edges + 2 * nodes + graph.num_components
    layers = depth * (per_node * nodes + per_edge * edges) * hidden
    working = (_WORKING_ARRAYS * nodes + 2 * per_edge * edges) * max(hidden, graph.num_classes)
    weights = ((graph.num_features or nodes) + depth * hidden * per_node / 2) * hidden
    inputs = 4 * graph.features.size + 12 * edges
    if plan.model.wrapped:
        inputs += (3 * nodes + edges) * (graph.num_features or nodes)
    return int(_FLOAT * (layers + working + _COPIES_OF_WEIGHTS * weights + inputs))


def is_heavy(graph: Graph, plan: Plan) -> bool:
    """Whether an epoch may take a second or more: time follows the memory that is touched."""
    if plan.model.family == OWN:  # nothing is known of its code
        return True
    settings = plan.settings
    touched = _FLOAT * graph.num_nodes * settings.depth * settings.hidden
    return max(estimated_bytes(graph, plan, settings.depth, settings.hidden), 4 * touched) > _HEAVY


def check_fits(graph: Graph, plan: Plan, budget: int) -> None:
    depth, hidden = plan.settings.depth, plan.settings.hidden
    needed = estimated_bytes(graph, plan, depth, hidden)
    if needed <= budget:
        return
    depths = [d for d in range(1, depth) if estimated_bytes(graph, plan, d, hidden) <= budget]
    widths = [h for h in range(1, hidden) if estimated_bytes(graph, plan, depth, h) <= budget]
    options = [f"depth {d}" for d in depths[-1:] if uses(plan.model, "depth")]
    options += [f"hidden width {h}" for h in widths[-1:] if "hidden" in plan.settings.given()]
    raise InputError(
        f"This run needs about {needed / 1e9:.2f} GB, and a run may take {budget / 1e9:.2f} GB "
        f"here. It would fit with {' or '.join(options) or 'a smaller graph'}."
    )

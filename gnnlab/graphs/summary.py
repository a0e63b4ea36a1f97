"""A graph in numbers, for `gnnlab inspect` and the graph page."""

import math
from typing import Any

import numpy as np

from gnnlab.graphs.graph import UNLABELLED, Graph


def summary(graph: Graph) -> dict[str, Any]:
    sizes = np.bincount(graph.labels[graph.labels != UNLABELLED], minlength=graph.num_classes)
    return {
        "name": graph.name,
        "nodes": graph.num_nodes,
        "edges": graph.num_edges,
        "components": graph.num_components,
        "classes": graph.num_classes or None,
        "features": graph.num_features,
        "homophily": None if math.isnan(graph.homophily) else round(graph.homophily, 4),
        "class_sizes": dict(zip(graph.class_names, sizes.tolist(), strict=True)),
        "split": {part: len(nodes) for part, nodes in graph.split._asdict().items()},
        "notes": list(graph.notes),
    }

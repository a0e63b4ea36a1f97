"""A graph in numbers, for `gnnlab inspect` and the graph page."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gnnlab.graphs.graph import UNLABELLED, Graph

MOST_LISTED = 60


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
        "class_column": graph.reading.label,
        "feature_columns": list(graph.reading.features),
        "left_out": dict(graph.reading.left_out),
        "tables": list(graph.reading.tables),
        "notes": [*graph.notes, *filter(None, [graph.reading.question])],
    }


def columns_in_words(graph: Graph) -> list[str]:
    """What became of a user's columns."""
    label, features, left_out, *_ = graph.reading
    reasons = [f"{name} ({reason})" for name, reason in left_out.items()]
    lines = {"Class": [label] if label else [], "Features": features, "Left out": reasons}
    return [f"{title}: {listed(names)}." for title, names in lines.items() if names]


def table_in_words(table: Mapping[str, Any]) -> str:
    header = {None: "header in doubt", 0: "no header"}.get(
        table["header"], f"header in row {table['header']}"
    )
    mark = {".": "decimal point", ",": "decimal comma", None: ""}[table["decimal"]]
    facts = [
        table["encoding"],
        table["separator"] and f"{table['separator']}-separated",
        header,
        mark,
    ]
    for role in ("end", "id", "split"):
        if names := [name for name, own in table["roles"].items() if own == role]:
            facts.append(f"{role}{'s' * (role != 'split')} from {' and '.join(map(repr, names))}")
    if table["holds"] == "edges" and (
        rest := [n for n, r in table["roles"].items() if r == "left out"]
    ):
        facts.append(f"left out {listed(rest)}")
    return f"{table['name']} holds {table['holds']}: {', '.join(filter(None, facts))}."


def listed(names: Sequence[str]) -> str:
    if len(names) <= MOST_LISTED:
        return ", ".join(names)
    return f"{', '.join(names[:5])}, …, {names[-1]} ({len(names):,} in all)"

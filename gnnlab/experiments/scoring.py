"""A run boiled down to one row of a sweep."""

from dataclasses import asdict
from typing import Any

import numpy as np

from gnnlab.analysis.measures import MEASURES, Measure
from gnnlab.experiments.run_jobs import Sliced
from gnnlab.graphs.graph import Graph
from gnnlab.inspection.layers import measured
from gnnlab.inspection.look import look
from gnnlab.jobs.job import Priority
from gnnlab.training.loop import Checkpoint, advance
from gnnlab.training.plan import Plan

# What a sweep can draw.
SCORES = {
    "test_accuracy": Measure("Test accuracy", percent=True),
    "val_accuracy": Measure("Validation accuracy", percent=True),
    "train_accuracy": Measure("Training accuracy", percent=True),
    **MEASURES,
}
# Test accuracy among the nodes of these degrees.
DEGREE_COLUMNS = {
    "test_degree_0_1": (0, 1),
    "test_degree_2": (2, 2),
    "test_degree_3_4": (3, 4),
    "test_degree_5_8": (5, 8),
    "test_degree_9_up": (9, np.inf),
}
SCORE_COLUMNS = (
    "test_accuracy", "val_accuracy", "train_accuracy", "majority", *MEASURES,
    "best_epoch", "last_epoch", "diverged_at", *DEGREE_COLUMNS,
)  # fmt: skip


def scoring(graph: Graph, plan: Plan) -> Sliced[dict[str, Any]]:
    return Sliced(advance_to_row, graph, plan, Priority.BACKGROUND)


def advance_to_row(
    graph: Graph, plan: Plan, checkpoint: Checkpoint, budget: float
) -> Checkpoint | dict[str, Any]:
    checkpoint, _ = advance(graph, plan, checkpoint, budget, draw=False)
    if (outcome := checkpoint.outcome) is None:
        return checkpoint
    seen, test = look(graph, plan, outcome), graph.split.test
    right = seen.evaluation.logits.numpy()[test].argmax(axis=1) == graph.labels[test]
    row = {name: getattr(outcome, name) for name in SCORE_COLUMNS if hasattr(outcome, name)}
    row |= asdict(measured(seen.evaluation.representation, seen.network.full))
    row |= {"majority": graph.majority_share(test), "last_epoch": checkpoint.epoch}
    for name, (low, high) in DEGREE_COLUMNS.items():
        among = (graph.degrees[test] >= low) & (graph.degrees[test] <= high)
        row[name] = float(right[among].mean()) if among.any() else None
    return row

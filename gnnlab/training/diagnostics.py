"""The evidence for a diagnosis, layer by layer, before and after training."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F  # noqa: N812
from torch import Tensor

from gnnlab.analysis.diagnosis import Evidence, Result
from gnnlab.analysis.diffusion import Diffusion
from gnnlab.analysis.rows import is_finite, rescaled, row_lengths
from gnnlab.analysis.smoothness import smv
from gnnlab.analysis.spectrum import fading_rate
from gnnlab.graphs.graph import Array, Graph, Matrix
from gnnlab.training.attribution import trace
from gnnlab.training.compute import one_core
from gnnlab.training.history import column
from gnnlab.training.inspection import as_array
from gnnlab.training.loop import Outcome
from gnnlab.training.plan import Plan
from gnnlab.training.trainer import Trainer


@dataclass(frozen=True)
class Diagnostics:
    before: dict[str, Array]  # "norm", "gradient", "distance" and "smv", by layer
    after: dict[str, Array]
    bound: Array | None  # Oono and Suzuki's, on `after["distance"]`
    evidence: Evidence


def diagnostics(graph: Graph, plan: Plan, outcome: Outcome) -> Diagnostics:
    with one_core():
        before = _by_layer(Trainer(graph, plan))
        trained = Trainer(graph, plan, outcome.weights)
        after, gains = _by_layer(trained), trained.model.gains()
    bound = None
    if gains is not None and not plan.settings.pair_norm:
        rate = fading_rate(trained.full.graph)
        bound = after["distance"][0] * np.cumprod([1.0, *(gain * rate for gain in gains)])
    train_labels = graph.labels[graph.split.train]
    evidence = Evidence(
        # The chosen epoch may come early; whether it can fit at all shows in the best of any.
        Result(
            column(outcome.history, "train_accuracy").max(), outcome.val_accuracy, outcome.frame.smv
        ),
        guessing=np.bincount(train_labels).max() / len(train_labels),
        gradient_shares=[_first_over_last(one["gradient"]) for one in (before, after)],
        uses_graph=plan.model.reads != "nothing",
        diverged=outcome.diverged_at is not None,
    )
    return Diagnostics(before, after, bound, evidence)


def _by_layer(trainer: Trainer) -> dict[str, Array]:
    task, shown = trainer.full, trace(trainer, trainer.full.x)
    logits = trainer.logits(shown["output"][0])
    loss = F.cross_entropy(logits[task.train], task.labels[task.train])
    learned = [h for h in shown["layer"] if isinstance(h, Tensor) and h.requires_grad]
    slopes = torch.autograd.grad(loss, learned, materialize_grads=True) if learned else ()
    gradients = {id(h): float(g.double().norm()) for h, g in zip(learned, slopes, strict=True)}
    diffusion, rows = Diffusion(task.graph), []
    for h in shown["layer"]:
        layer = as_array(h)
        sizes = _sizes(layer, diffusion) if is_finite(layer) else (np.nan,) * 3
        rows.append((*sizes, gradients.get(id(h), np.nan)))
    return dict(zip(("norm", "distance", "smv", "gradient"), np.array(rows).T, strict=True))


def _sizes(layer: Matrix, diffusion: Diffusion) -> tuple[float, float, float]:
    """‖H‖, its distance to the subspace that propagation collapses onto, and its SMV."""
    x, peak = rescaled(layer)
    norm = float(np.linalg.norm(row_lengths(x)))
    if sp.issparse(x):
        distance = np.sqrt(max(norm**2 - (diffusion.fixed.T @ x).power(2).sum(), 0))
    else:
        distance = np.linalg.norm(x - diffusion.limit(x))
    return peak * norm, peak * float(distance), smv(layer)


def _first_over_last(gradients: Array) -> float:
    known = gradients[np.isfinite(gradients)]
    return float(known[0] / known[-1]) if len(known) and known[-1] else 1.0

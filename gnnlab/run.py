"""`gnnlab.train` and `gnnlab.examine`: one run in the calling process."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import nn

from gnnlab.analysis.measures import MEASURES
from gnnlab.compute import one_core
from gnnlab.errors import InputError
from gnnlab.experiments.diagnosis import Diagnosis, diagnose, diagnosis_inputs
from gnnlab.experiments.requests import Chooser, Request, refuse_unused
from gnnlab.experiments.run_jobs import Recording, Training
from gnnlab.figures.run_panel import observation
from gnnlab.graphs.features import dense
from gnnlab.graphs.given import as_examined, load_as_given
from gnnlab.graphs.graph import Array, Graph
from gnnlab.inspection.adoption import model_for
from gnnlab.inspection.layers import OF_SOME_MODELS, embeddings, layer_report
from gnnlab.jobs.here import done_here
from gnnlab.machine import run_budget_bytes
from gnnlab.models.base import Model
from gnnlab.models.wrapped.calling import as_record
from gnnlab.models.wrapped.wrapper import Wrapper
from gnnlab.progress import progress_bar
from gnnlab.settings import GRAPH_SETTINGS, Settings
from gnnlab.training.history import history_table
from gnnlab.training.loop import Checkpoint, Outcome, advance, as_it_stands
from gnnlab.training.memory import check_fits
from gnnlab.training.naming import full_name, in_words
from gnnlab.training.network import Network
from gnnlab.training.plan import Plan, resolve
from gnnlab.training.recipes import Recipe
from gnnlab.training.task import tasks_for

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Run:
    """A finished run. Accuracies are from 0 to 1, at the epoch chosen on validation."""

    graph: Graph
    plan: Plan
    outcome: Outcome

    def __repr__(self) -> str:
        return (
            f"Run({self.plan.model.title}, depth={self.plan.depth}, "
            f"graph={self.graph.name!r}, test_accuracy={self.test_accuracy:.3f})"
        )

    def _repr_html_(self) -> str:
        accuracies = (
            f"Test accuracy <b>{self.test_accuracy:.1%}</b>, validation {self.val_accuracy:.1%}, "
            f"training {self.train_accuracy:.1%}"
        )
        when = f", at epoch {self.outcome.best_epoch}" if self.plan.trains else ""
        seen = observation(self.graph, self.plan, self.outcome.frame)
        lines = [f"<b>{escape(full_name(self.plan))}</b>", f"{accuracies}{when}. {escape(seen)}"]
        return f"<p>{'<br>'.join(lines)}<br><small>{escape(' '.join(self.notes))}</small></p>"

    @property
    def settings(self) -> Settings:
        """Every setting that the run used."""
        return self.plan.settings

    @property
    def test_accuracy(self) -> float:
        """The share of the test nodes that it classifies rightly."""
        return self.outcome.test_accuracy

    @property
    def val_accuracy(self) -> float:
        """The share of the validation nodes that it classifies rightly."""
        return self.outcome.val_accuracy

    @property
    def train_accuracy(self) -> float:
        """The share of the training nodes that it classifies rightly."""
        return self.outcome.train_accuracy

    @property
    def model(self) -> nn.Module:
        """The torch module, with the chosen epoch's weights, in evaluation mode."""
        return self._model.module if isinstance(self._model, Wrapper) else self._model

    @property
    def layer_names(self) -> tuple[str, ...]:
        """The submodules that were taken as the layers of a module of your own, in order."""
        return self._model.layout.layers if isinstance(self._model, Wrapper) else ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed: of the graph, the recipe, and a module of your own."""
        own = self._model.notes() if isinstance(self._model, Wrapper) else ()
        return tuple(filter(None, (*own, *self.graph.notes, self.plan.recipe.note)))

    @cached_property
    def _model(self) -> Model:
        with one_core():
            return Network(self.graph, self.plan, self.outcome.weights).model.eval()

    @cached_property
    def history(self) -> pd.DataFrame:
        """Accuracy and loss on the training and validation nodes, one row per evaluation."""
        return history_table(self.outcome.history)

    @cached_property
    def layers(self) -> pd.DataFrame:
        """SMV, Dirichlet energy, effective rank and dead rows, one row per layer from 0."""
        import pandas as pd

        report = layer_report(self.graph, self.plan, self.outcome)
        names = [*MEASURES, *(name for name in OF_SOME_MODELS if name in self.plan.model.plots)]
        columns = {name: report.along(name) for name in names}
        if len(self.layer_names) == len(report.true_scale) - 1:
            columns["module"] = np.array(["", *self.layer_names])
        return pd.DataFrame({"layer": np.arange(len(report.true_scale)), **columns})

    def diagnose(self) -> Diagnosis:
        """Why it scores what it does, from controls that are run now."""
        return diagnose(*done_here(diagnosis_inputs(Training(self.graph, self.plan)), self.results))

    @cached_property
    def results(self) -> dict[str, Any]:
        """By job: its training, and whatever has been asked of it since."""
        return {Training(self.graph, self.plan).key: Recording(Checkpoint(outcome=self.outcome))}

    def embeddings(self, layer: int | None = None) -> Array:
        """The output of a graph layer (0 is what enters the first), or the last representation."""
        found = embeddings(self.graph, self.plan, self.outcome, layer)
        if 4 * found.shape[0] * found.shape[1] > run_budget_bytes():
            raise InputError(
                f"This layer is the sparse input, and {found.shape} is too large to fill in."
            )
        return dense(found)


def train(
    graph: Any = "cora",
    *,
    layers: Iterable[str | nn.Module] | None = None,
    progress: Callable[[int, int], object] | None = None,
    **settings: Any,
) -> Run:
    """Train one model on a graph, or on anything that `load_graph` takes.

    The keywords are those of `Settings`. `model` is a name; or a torch module, of which a copy
    trains; or a class or function that takes PyG's `in_channels`, `hidden_channels`, `num_layers`
    and `out_channels`, to which any further keywords go. `layers` names its layers, where hooks
    would find others. `progress` is called with the epoch and the most epochs, in place of a bar.
    """
    graph, asked, model = Chooser(graph, layers).chosen(Request.of(settings))
    plan = resolve(graph, asked, model)
    refuse_unused([(plan, asked)])
    check_fits(graph, plan, run_budget_bytes())
    with progress_bar("Training") as report:
        state, _ = advance(graph, plan, Checkpoint(), math.inf, False, progress or report)
    assert state.outcome is not None
    return Run(graph, plan, state.outcome)


def examine(
    net: nn.Module, data: Any, *, layers: Iterable[str | nn.Module] | None = None, split: int = 0
) -> Run:
    """Measure a module that is already trained, on a copy, with `data` exactly as it is.

    `data` is a PyG Data, or any object or dict with `x`, `edge_index`, `y` and the masks that the
    module was trained with. `layers` names its layers, where hooks would find others, and `split`
    the column of masks that have several.
    """
    if not isinstance(net, nn.Module):
        raise InputError("examine takes a trained torch module. To train one, use gnnlab.train.")
    graph = as_examined(data, split)
    plan = resolve(graph, Settings(), model_for(net, graph, layers))
    kept = plan.settings.only((*GRAPH_SETTINGS, "model", *plan.model.fixed))
    plan = Plan(plan.model, kept, Recipe(), trains=False)
    return Run(graph, plan, as_it_stands(graph, plan))


def as_data(graph: Any = "cora") -> Any:
    """A graph as the tensors that a module of your own is given, with its classes and masks.

    It is a PyG Data once PyG is imported, and otherwise a plain object with the same attributes.
    """
    graph = load_as_given(graph)
    task = tasks_for(graph, Settings(), wrapped=True)[1]
    tensors = {"x": task.x, "edge_index": task.adj.edge_index, "y": task.labels, **graph.given}
    for name, nodes in graph.split._asdict().items():
        tensors[f"{name}_mask"] = torch.from_numpy(np.isin(np.arange(graph.num_nodes), nodes))
    about = {"name": in_words("graph", graph.name), "class_names": list(graph.class_names)}
    copies = {n: one.clone() for n, one in tensors.items() if isinstance(one, torch.Tensor)}
    return as_record(tensors | copies | about)

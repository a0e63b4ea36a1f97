"""One model with its optimiser: a training step, an evaluation pass, and their state as arrays."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F  # noqa: N812
from torch import Tensor
from torch.optim.adam import adam

from gnnlab.analysis.probe import fit_probe
from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array, Graph
from gnnlab.models.adjacency import Adjacency
from gnnlab.models.randomness import generator, reseed
from gnnlab.training.objectives import supervised_steps, unsupervised_steps
from gnnlab.training.plan import Plan
from gnnlab.training.samplers import sample_batch
from gnnlab.training.task import as_features, tasks_for


@dataclass(frozen=True)
class Evaluation:
    logits: Tensor
    representation: Tensor


class Trainer:
    """Use it inside `compute.one_core`."""

    def __init__(self, graph: Graph, plan: Plan, weights: list[Array] | None = None) -> None:
        self.settings = plan.settings
        self.seen, self.full = tasks_for(graph, plan.settings)
        reseed(plan.settings.seed, 0)
        supervised = plan.settings.objective == "supervised"
        outputs = graph.num_classes if supervised else plan.settings.hidden
        self.model = plan.model(
            self.full.inputs.shape[1], outputs, plan.settings, plan.recipe.extras
        )
        self.shape = graph.num_nodes, outputs
        self.history: list[Array] = []  # VR-GCN's, by layer
        named = {n: p for n, p in self.model.named_parameters() if p.requires_grad}
        self.parameters = list(named.values())
        self.decays = [self.model.weight_decay(name) for name in named]
        # Adam's two moments and its step count, for each parameter.
        self.moments = [
            [torch.zeros_like(p), torch.zeros_like(p), torch.zeros(())] for p in self.parameters
        ]
        if weights is not None:
            _fill(list(self.model.state_dict().values()), weights)

    def weights(self) -> list[Array]:
        return [value.numpy().copy() for value in self.model.state_dict().values()]

    def optimiser_state(self) -> list[Array]:
        return [*(part.numpy() for parts in self.moments for part in parts), *self.history]

    def restore_optimiser(self, state: list[Array]) -> None:
        tensors = [part for parts in self.moments for part in parts]
        _fill(tensors, state[: len(tensors)])
        self.history = [array.copy() for array in state[len(tensors) :]]

    def train_epoch(self, epoch: int) -> bool:
        """Take the epoch's steps. False means that a loss was not finite."""
        settings, graph, adj = self.settings, self.seen.graph, self.seen.adj
        reseed(settings.seed, epoch)
        self._set_training(True)
        if settings.drop_edge:  # one draw serves all layers, and Â is normalised afresh
            kept = generator().random(graph.num_edges) >= settings.drop_edge
            graph = replace(graph, edges=graph.edges[kept])
            adj = Adjacency(graph.adjacency)
        steps = supervised_steps if settings.objective == "supervised" else unsupervised_steps
        for step in steps(self.seen.graph, generator(), batched=settings.sampler != "full"):
            with torch.enable_grad():
                loss = step.loss(self._output_at(step.nodes, graph, adj))
                if (penalty := self.model.penalty()) is not None:
                    loss = loss + penalty
            if not math.isfinite(loss.item()):
                return False
            self._step(loss)
        return True

    def logits(self, output: Tensor) -> Tensor:
        """The output; or, if it was learned without labels, a linear classifier's on it."""
        if self.settings.objective == "supervised" or not output.isfinite().all():
            return output
        seen, known = self.seen, output.detach()
        if seen is not self.full:  # the classifier must not see the hidden nodes either
            with torch.no_grad():
                known = self.model(seen.x, seen.adj)
        fitted = fit_probe(
            known[seen.train].numpy(), seen.labels[seen.train].numpy(), seen.graph.num_classes
        )
        weights, biases = (torch.from_numpy(part) for part in fitted)
        return (output.double() @ weights + biases).float()

    def evaluate(self, watcher: Callable[[str, Any], None] | None = None) -> Evaluation:
        """A pass over the whole graph without dropout. `watcher` sees what the model shows."""
        shown: dict[str, Tensor] = {}

        def watch(name: str, value: Any) -> None:
            if name == "representation":
                shown[name] = value
            elif watcher is not None:
                watcher(name, value)

        self._set_training(False)
        self.model.watcher = watch
        try:
            with torch.no_grad():
                output = self.model(self.full.x, self.full.adj)
        finally:
            self.model.watcher = None
        if output.shape != self.shape:
            raise InputError(
                f"The model must return shape {self.shape}, not {tuple(output.shape)}."
            )
        if self.settings.objective == "unsupervised":
            shown.clear()
        return Evaluation(self.logits(output), shown.get("representation", output))

    def score(self, evaluation: Evaluation, nodes: Tensor) -> tuple[float, float]:
        """Accuracy and loss on some nodes."""
        logits, labels = evaluation.logits.index_select(0, nodes), self.full.labels[nodes]
        right = int((logits.numpy().argmax(axis=1) == labels.numpy()).sum())
        return right / len(nodes), float(F.cross_entropy(logits, labels))

    def l2_term(self) -> float:
        pairs = zip(self.decays, self.parameters, strict=True)
        return sum(decay / 2 * float(p.detach().square().sum()) for decay, p in pairs if decay)

    def _output_at(self, targets: Array, graph: Graph, adj: Adjacency) -> Tensor:
        x, settings = self.seen.x, self.settings
        if settings.sampler != "full":
            nodes, adj = sample_batch(
                settings.sampler, graph, targets, settings.depth, generator(), self.history
            )
            x, targets = as_features(self.seen.inputs[nodes]), np.searchsorted(nodes, targets)
        return self.model(x, adj).index_select(0, torch.from_numpy(targets))

    def _set_training(self, training: bool) -> None:
        if self.model.training != training:
            self.model.train(training)

    def _step(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self.parameters, allow_unused=True)
        if (clip := self.model.clip) is not None:
            gradients = tuple(
                g if g is None else g.nan_to_num().clamp_(-clip, clip) for g in gradients
            )
        # The functional form, because torch.optim.Adam first imports the compiler, for seconds.
        for decay in set(self.decays):
            group = [
                (parameter.detach(), gradient.contiguous(), *moments)
                for parameter, gradient, moments, own in zip(
                    self.parameters, gradients, self.moments, self.decays, strict=True
                )
                if own == decay and gradient is not None
            ]
            if group:
                values, slopes, first, second, steps = map(list, zip(*group, strict=True))
                adam(
                    values, slopes, first, second, [], steps,
                    fused=True, amsgrad=False, maximize=False, beta1=0.9, beta2=0.999, eps=1e-8,
                    lr=self.settings.lr, weight_decay=decay,
                )  # fmt: skip


def _fill(tensors: list[Tensor], arrays: list[Array]) -> None:
    for tensor, array in zip(tensors, arrays, strict=True):
        tensor.numpy()[...] = array

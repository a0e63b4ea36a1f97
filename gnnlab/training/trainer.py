"""One model with its optimiser: a training step, an evaluation pass, and their state as arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F  # noqa: N812
from torch import Tensor
from torch.optim.adam import adam

from gnnlab.graphs.graph import Array, Graph
from gnnlab.models.randomness import reseed
from gnnlab.training.plan import Plan
from gnnlab.training.task import tasks_for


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
        self.model = plan.model(
            self.full.inputs.shape[1], graph.num_classes, plan.settings, plan.recipe.extras
        )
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
        return [part.numpy() for parts in self.moments for part in parts]

    def restore_optimiser(self, state: list[Array]) -> None:
        _fill([part for parts in self.moments for part in parts], state)

    def train_epoch(self, epoch: int) -> bool:
        """Take the epoch's step. False means that the loss was not finite."""
        reseed(self.settings.seed, epoch)
        self._set_training(True)
        with torch.enable_grad():
            loss = self.loss()
        if not loss.isfinite():
            return False
        self._step(loss)
        return True

    def loss(self) -> Tensor:
        task = self.seen
        logits = self.model(task.x, task.adj).index_select(0, task.train)
        loss = F.cross_entropy(logits, task.labels[task.train])
        penalty = self.model.penalty()
        return loss if penalty is None else loss + penalty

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
                logits = self.model(self.full.x, self.full.adj)
        finally:
            self.model.watcher = None
        return Evaluation(logits, shown.get("representation", logits))

    def score(self, evaluation: Evaluation, nodes: Tensor) -> tuple[float, float]:
        """Accuracy and loss on some nodes."""
        logits, labels = evaluation.logits.index_select(0, nodes), self.full.labels[nodes]
        right = int((logits.numpy().argmax(axis=1) == labels.numpy()).sum())
        return right / len(nodes), float(F.cross_entropy(logits, labels))

    def l2_term(self) -> float:
        pairs = zip(self.decays, self.parameters, strict=True)
        return sum(decay / 2 * float(p.detach().square().sum()) for decay, p in pairs if decay)

    def _set_training(self, training: bool) -> None:
        if self.model.training != training:
            self.model.train(training)

    def _step(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self.parameters, allow_unused=True)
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

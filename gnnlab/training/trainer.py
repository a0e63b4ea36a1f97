"""A network with its optimiser: a training step, and the optimiser's state as arrays."""

import math
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array, Graph
from gnnlab.models.adjacency import Adjacency
from gnnlab.models.kernels.randomness import generator, reseed
from gnnlab.training.network import Network, fill
from gnnlab.training.objectives import supervised_steps, unsupervised_steps
from gnnlab.training.plan import Plan
from gnnlab.training.samplers import sample_batch
from gnnlab.training.task import as_features


class Trainer(Network):
    def __init__(self, graph: Graph, plan: Plan, weights: list[Array] | None = None) -> None:
        super().__init__(graph, plan, weights)
        self.stored_layers: list[Array] = []  # VR-GCN's history
        named = {n: p for n, p in self.model.named_parameters() if p.requires_grad}
        self.parameters = list(named.values())
        if not named:
            raise InputError(f"{plan.model.title} has no weights that require a gradient.")
        self.decays = [plan.decay_of(name) for name in named]
        # Adam's two moments and its step count, for each parameter.
        self.moments = [
            [torch.zeros_like(p), torch.zeros_like(p), torch.zeros(())] for p in self.parameters
        ]

    def optimiser_state(self) -> list[Array]:
        return [*(part.numpy() for parts in self.moments for part in parts), *self.stored_layers]

    def restore_optimiser(self, state: list[Array]) -> None:
        tensors = [part for parts in self.moments for part in parts]
        fill(tensors, state[: len(tensors)])
        self.stored_layers = [array.copy() for array in state[len(tensors) :]]

    def train_epoch(self, epoch: int) -> bool:
        """Take the epoch's steps. False means that a loss was not finite."""
        settings, graph, adj = self.settings, self.seen.graph, self.seen.adj
        reseed(settings.seed, epoch)
        self.set_training(True)
        if settings.drop_edge:  # one draw serves all layers, and Â is normalised afresh
            kept = generator().random(graph.num_edges) >= settings.drop_edge
            graph = replace(graph, edges=graph.edges[kept])
            adj = Adjacency(graph.adjacency)
        steps = supervised_steps if self.supervised else unsupervised_steps
        for step in steps(self.seen.original, generator(), batched=settings.sampler != "full"):
            with torch.enable_grad():
                loss = step.loss(self._output_at(step.nodes, graph, adj))
                if (penalty := self.model.penalty()) is not None:
                    loss = loss + penalty
            if not math.isfinite(loss.item()):
                return False
            self._step(loss)
        return True

    def l2_term(self) -> float:
        pairs = zip(self.decays, self.parameters, strict=True)
        return sum(decay / 2 * float(p.detach().square().sum()) for decay, p in pairs if decay)

    def _output_at(self, targets: Array, graph: Graph, adj: Adjacency) -> Tensor:
        x, settings = self.seen.x, self.settings
        if settings.sampler != "full":
            nodes, adj = sample_batch(
                settings.sampler,
                graph,
                targets,
                settings.depth,
                generator(),
                self.stored_layers,
                skips=self.model.walk != "plain",
            )
            x, targets = as_features(self.seen.inputs[nodes]), np.searchsorted(nodes, targets)
        return self.model(x, adj).index_select(0, torch.tensor(targets))

    def _step(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self.parameters, allow_unused=True)
        if (clip := self.plan.recipe.clip) is not None:
            gradients = tuple(
                g if g is None else g.nan_to_num().clamp_(-clip, clip) for g in gradients
            )
        # The functional form: torch.optim.Adam first spends over a second importing the compiler.
        for decay in set(self.decays):
            group = [
                (parameter.detach(), _laid_out(gradient, like=parameter), *moments)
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


def _laid_out(gradient: Tensor, like: Tensor) -> Tensor:
    """Fused Adam walks through memory, whatever the strides say."""
    if not gradient.is_sparse and gradient.stride() == like.stride():
        return gradient
    return torch.empty_like(like).copy_(gradient.to_dense())

"""A model on its task: the weights as arrays, and a pass over the whole graph."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F  # noqa: N812
from torch import Tensor

from gnnlab.analysis.probe import fit_probes
from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array, Graph
from gnnlab.models.kernels.randomness import reseed
from gnnlab.models.kernels.sparse import Features
from gnnlab.models.trace import Trace, recording
from gnnlab.training.plan import Plan
from gnnlab.training.task import tasks_for


@dataclass(frozen=True)
class Evaluation:
    logits: Tensor
    representation: Tensor


class Network:
    """Without `weights`, it is untrained. Use it inside `compute.one_core`."""

    def __init__(self, graph: Graph, plan: Plan, weights: list[Array] | None = None) -> None:
        self.plan, self.settings = plan, plan.settings
        self.seen, self.full = tasks_for(graph, plan.settings, plan.model.wrapped)
        self.supervised = plan.settings.objective == "supervised"
        outputs = graph.num_classes if self.supervised else plan.settings.hidden
        self.shape = self.full.graph.num_nodes, outputs
        reseed(plan.settings.seed, 0)
        self.model = plan.model(self.full.inputs.shape[1], self.shape[1], plan.settings)
        self.model.prepare(self.full.x, self.full.adj)
        if weights is not None:
            self.load(weights)

    def load(self, weights: list[Array]) -> None:
        fill(self._state(), weights)

    def weights(self) -> list[Array]:
        return [value.numpy().copy() for value in self._state()]

    def evaluate(
        self, trace: Trace | None = None, x: Features | None = None, gradients: bool = False
    ) -> Evaluation:
        """A pass without dropout, on the task's features or on x, which fills in `trace`."""
        trace = trace or Trace()
        self.set_training(False)
        with recording(trace), torch.set_grad_enabled(gradients):
            output = self.model(self.full.x if x is None else x, self.full.adj)
        if (shape := tuple(getattr(output, "shape", ()))) != self.shape:
            raise InputError(f"The model must return shape {self.shape}, not {shape}.")
        logits = last = output
        if self.supervised and trace.representation is not None:
            last = trace.representation
        elif not self.supervised and output.isfinite().all():
            logits = self._probed(output)
        real = self.full.real.num_nodes
        return Evaluation(logits[:real], last[:real])

    def score(self, evaluation: Evaluation, nodes: Tensor) -> tuple[float, float]:
        """Accuracy and loss on some nodes."""
        logits, labels = evaluation.logits.index_select(0, nodes), self.full.labels[nodes]
        right = int((logits.numpy().argmax(axis=1) == labels.numpy()).sum())
        return right / len(nodes), float(F.cross_entropy(logits, labels))

    def set_training(self, training: bool) -> None:
        if self.model.training != training:  # a deep model has many modules to tell
            self.model.train(training)

    def _state(self) -> list[Tensor]:
        """With running statistics, but not with a sparse adjacency that a module may keep."""
        values = self.model.state_dict().values()
        return [v for v in values if isinstance(v, Tensor) and v.layout == torch.strided]

    def _probed(self, output: Tensor) -> Tensor:
        """A linear classifier's logits, on what was learned without labels."""
        seen, known = self.seen, output.detach()
        if seen is not self.full:  # the classifier must not see the hidden nodes either
            with torch.no_grad():
                known = self.model(seen.x, seen.adj)
        rows, labels = known[seen.train].numpy(), seen.labels[seen.train].numpy()
        weights, biases = map(
            torch.from_numpy, next(fit_probes(rows, labels, seen.graph.num_classes))
        )
        return (output.double() @ weights + biases).float()


def fill(tensors: list[Tensor], arrays: list[Array]) -> None:
    for tensor, array in zip(tensors, arrays, strict=True):
        tensor.numpy()[...] = array

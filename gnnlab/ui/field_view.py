"""The parts of the receptive-field page. Call each inside `live`."""

from dataclasses import dataclass

from gnnlab.analysis.influence import Fields, coverage_band
from gnnlab.figures.fields import fields_figure, jacobian_figure, layer_use_figure
from gnnlab.figures.nodes import node_name
from gnnlab.figures.sampling import sampling_figure
from gnnlab.graphs.graph import Graph
from gnnlab.jobs.job import Job
from gnnlab.jobs.runs import Inspection, Training
from gnnlab.links.options import Options
from gnnlab.links.requests import chosen_pair, fields_job
from gnnlab.settings import Settings
from gnnlab.training.attribution import MODEL_OF_WALK, layer_use, measured_influence
from gnnlab.training.plan import resolve
from gnnlab.training.sampling_study import sampling_study
from gnnlab.ui.chart import chart
from gnnlab.ui.live import need
from gnnlab.ui.node_picker import choose_node, positions
from gnnlab.ui.prediction import predict


@dataclass(frozen=True)
class FieldView:
    graph: Graph
    options: Options
    alpha: float
    seed: int = 0

    @property
    def chosen(self) -> tuple[int, int]:
        return chosen_pair(self.graph, self.options)

    def fields_job(self) -> Job[Fields]:
        return fields_job(self.graph, self.options, self.alpha)

    def training(self, model: str) -> Training:
        settings = Settings.of(
            model=model, depth=self.options.layers, alpha=self.alpha, seed=self.seed
        )
        return Training(self.graph, resolve(self.graph, settings))

    def main_picture(self) -> None:
        job, band = self.fields_job(), Job(coverage_band, self.graph)
        arguments = self.graph, positions(self.graph), self.chosen, self.options.walk
        found = need(job, "Walking the graph…", 590), need(band, "Walking the graph…", 590)
        chart("fields", fields_figure, *arguments, *found, same=job.key, on_click=self._clicked)

    def prediction(self) -> None:
        job = self.fields_job()
        first, second = need(job, "", height=40).half_covered_at
        names = [node_name(self.graph, node) for node in self.chosen]
        question = (
            f"Node {names[0]} reaches half of its component in {first} hops. And node {names[1]}?"
        )
        predict(f"{self.graph.digest}-{self.chosen}", question, f"It needs {second}.")

    def jacobian(self) -> None:
        training, node = self.training(MODEL_OF_WALK[self.options.walk]), self.chosen[0]
        job = Inspection(measured_influence, training, node, self.options.walk)
        title = training.plan.model.title
        found = need(job, f"Training {title}…", 400)
        chart(
            "jacobian",
            jacobian_figure,
            self.graph,
            positions(self.graph),
            node,
            title,
            found,
            same=job.key,
        )

    def layer_use(self) -> None:
        model = self.options.jump
        job = Inspection(layer_use, self.training(model))
        found = need(job, "Training JKNet…", 400)
        chart(
            "layer-use",
            layer_use_figure,
            self.graph,
            positions(self.graph),
            model,
            found,
            same=job.key,
        )

    def sampling(self) -> None:
        node, sampler = self.chosen[0], self.options.sampled
        job = Job(sampling_study, self.graph, node)
        found = need(job, "Drawing samples…", 500)
        arguments = self.graph, positions(self.graph), node, sampler, found
        chart("sampling", sampling_figure, *arguments, same=(job.key, sampler))

    def _clicked(self, value: object) -> None:
        if isinstance(value, int):
            row, node = divmod(value, self.graph.num_nodes)
            choose_node(self.graph, "other" if row else "node", node)

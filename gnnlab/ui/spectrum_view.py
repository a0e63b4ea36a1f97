"""The parts of the spectrum page. Call each inside `live`."""

from dataclasses import dataclass

import streamlit as st

from gnnlab.analysis.diffusion import Variant, propagated_matrices
from gnnlab.analysis.probe import probe_by_step
from gnnlab.analysis.signals import Blending, Signal
from gnnlab.analysis.spectrum import Spectrum
from gnnlab.errors import InputError
from gnnlab.figures.blending import blending_figure, limit_figure, matrix_figure
from gnnlab.figures.decay import (
    decay_figure,
    degree_figure,
    filter_figure,
    halving,
    hop_weights_figure,
    probe_figure,
)
from gnnlab.figures.passing import MOST_NODES, passing_figure
from gnnlab.graphs.graph import Array, Graph
from gnnlab.jobs.job import Job
from gnnlab.jobs.runs import Inspection, Training
from gnnlab.links.options import Options
from gnnlab.links.requests import blend_job, chosen_node, signal_of, spectrum_job, variant_of
from gnnlab.settings import Settings
from gnnlab.training.attribution import learned_hop_weights
from gnnlab.training.plan import resolve
from gnnlab.ui import state
from gnnlab.ui.chart import chart
from gnnlab.ui.engine import scheduler, viewer
from gnnlab.ui.live import need, want
from gnnlab.ui.node_picker import choose_node, positions
from gnnlab.ui.prediction import predict

MOST_MATRIX_NODES = 300


@dataclass(frozen=True)
class SpectrumView:
    graph: Graph
    options: Options

    @property
    def variant(self) -> Variant:
        return variant_of(self.options)

    def spectrum(self, height: int) -> Spectrum:
        return need(spectrum_job(self.graph, self.options), "Computing the eigenvalues…", height)

    def blending(self, height: int) -> tuple[Spectrum, Signal, Blending, str]:
        graph, options = self.graph, self.options
        if options.signal != "eigenvector":  # it need not wait for the eigenvalues
            scheduler().want(viewer(), blend_job(graph, options, signal_of(graph, options, None)))
        found = self.spectrum(height)
        signal = signal_of(graph, options, found)
        job = blend_job(graph, options, signal)
        return found, signal, need(job, "Propagating the signal…", height), job.key

    def in_numbers(self) -> None:
        if self.graph.num_nodes > MOST_NODES:
            raise InputError(f"The numbers are worked for graphs of up to {MOST_NODES} nodes.")
        node = chosen_node(self.graph, self.options)
        chart(
            "passing",
            passing_figure,
            self.graph,
            positions(self.graph),
            node,
            self.variant.random_walk,
        )

    def main_picture(self) -> None:
        found, signal, blending, key = self.blending(height=500)
        as_frequency = self.options.axis == "frequency"
        chart(
            "blending",
            blending_figure,
            *(self.graph, positions(self.graph), found, signal, blending, as_frequency),
            same=(key, as_frequency),
            on_click=self._clicked,
        )

    def prediction(self) -> None:
        found, _, blending, key = self.blending(height=40)
        halved = blending.halved_at
        measured = "More than 1,024." if halved is None else f"It takes {halved}."
        question = "How many steps take this signal halfway to its limit?"
        predict(key, question, f"{measured} The slowest pattern {halving(found.rate)}.")

    def filters(self, depth: int, alpha: float, learned: Array | None = None) -> None:
        found = self.spectrum(height=370)
        chart(
            "filters", filter_figure, found, depth, alpha, self.options.axis == "frequency", learned
        )

    def learned_filter(self, depth: int, alpha: float) -> None:
        plan = resolve(self.graph, Settings.of(model="gprgnn", depth=depth, alpha=alpha))
        job = Inspection(learned_hop_weights, Training(self.graph, plan))
        self.filters(depth, alpha, want(job).result)
        chart("hop-weights", hop_weights_figure, need(job, "Training GPR-GNN…", 240), alpha)

    def decay(self) -> None:
        found, _, blending, key = self.blending(height=370)
        chart("decay", decay_figure, found, blending, same=key)

    def limit(self) -> None:
        _, _, blending, key = self.blending(height=330)
        chart("limit", limit_figure, self.graph, self.variant, blending, same=key)

    def by_degree(self) -> None:
        _, _, blending, key = self.blending(height=330)
        if not blending.by_degree:
            st.caption("This signal tends to zero, so it has no relative distance. Try another.")
            return
        chart("by-degree", degree_figure, blending, same=key)

    def probe(self) -> None:
        if self.graph.num_classes == 0:
            st.caption("The probe needs classes, and this graph has none.")
            return
        job = Job(probe_by_step, self.graph, self.variant).later()
        chart("probe", probe_figure, need(job, "Fitting the probes…", 330), same=job.key)

    def matrix(self) -> None:
        if self.graph.num_nodes > MOST_MATRIX_NODES:
            st.caption(f"Drawn for graphs of up to {MOST_MATRIX_NODES} nodes: try the karate club.")
            return
        job = Job(propagated_matrices, self.graph, self.variant).later()
        chart("matrix", matrix_figure, self.graph, need(job, "Multiplying…", 380), same=job.key)

    def _clicked(self, value: object) -> None:
        if isinstance(value, int) and -self.graph.num_nodes <= value < 0:
            state.set_options(signal="eigenvector", eigenvector=-value)
        else:
            choose_node(self.graph, "node", value)
            state.set_options(signal="impulse")

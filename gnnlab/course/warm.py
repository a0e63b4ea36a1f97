"""Every job that the course asks for as its figures first appear."""

from collections.abc import Iterator
from typing import Any

from gnnlab.analysis.influence import coverage_band
from gnnlab.course.lessons import Step, lessons
from gnnlab.graphs.catalogue import named_graph
from gnnlab.graphs.layout import layout
from gnnlab.jobs.job import Job
from gnnlab.jobs.precomputed import fill_in
from gnnlab.jobs.runs import Inspection, Training, final_picture
from gnnlab.jobs.scheduler import Scheduler, Viewer
from gnnlab.jobs.sweep import Point
from gnnlab.jobs.verdicts import controls
from gnnlab.links.link import Link
from gnnlab.links.requests import blend_job, chosen_study, fields_job, signal_of, spectrum_job
from gnnlab.training.diagnostics import diagnostics
from gnnlab.training.inspection import layer_report
from gnnlab.training.plan import resolve


def course_jobs(scheduler: Scheduler, viewer: Viewer) -> list[Job[Any]]:
    """Ask for them all, and for the lab as it opens."""
    steps = [step for lesson in lessons() for step in lesson.steps]
    opening = [
        job
        for run in _trainings(Link())
        for job in (final_picture(run), Inspection(layer_report, run))
    ]
    for job in [*opening, *(job for step in steps for job in _jobs(step, scheduler, viewer))]:
        scheduler.want(viewer, job)
    return list(viewer.wants.values())


def _jobs(step: Step, scheduler: Scheduler, viewer: Viewer) -> Iterator[Job[Any]]:
    link, options = step.link, step.link.options
    graph = named_graph(link.settings)
    if step.figure in ("lab", "diagnosis"):
        for run in _trainings(link):
            yield final_picture(run) if step.figure == "lab" else Inspection(diagnostics, run)
            yield from controls(run) if step.figure == "diagnosis" else ()
        return
    if step.figure == "sweep":
        points = (
            fill_in(Point.on(named_graph(s), s))
            for *_, s in chosen_study(options).runs(link.settings)
        )
        yield from (p.job for p in points if p.job is not None and not p.precomputed)
        return
    if graph.positions is None:
        yield Job(layout, graph)
    if step.figure == "fields":
        yield from (fields_job(graph, options, link.settings.alpha), Job(coverage_band, graph))
    elif step.figure != "passing":
        eigenvalues = scheduler.want(viewer, spectrum_job(graph, options))
        scheduler.wait(lambda: eigenvalues.done)  # an eigenvector is asked for by its eigenvalue
        yield blend_job(graph, options, signal_of(graph, options, eigenvalues.result))


def _trainings(link: Link) -> list[Training]:
    graphs = [(named_graph(settings), settings) for settings in link.runs()]
    return [Training(graph, resolve(graph, settings)) for graph, settings in graphs]

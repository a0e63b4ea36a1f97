"""A lesson's figure: the very one from its page, with only the controls that matter."""

from gnnlab.analysis.filters import WALKS
from gnnlab.course.lessons import Step
from gnnlab.figures.sweeps import MEASURES
from gnnlab.links.requests import chosen_study
from gnnlab.settings import FIELDS
from gnnlab.ui import state
from gnnlab.ui.controls import option, setting
from gnnlab.ui.diagnosis_view import evidence, verdicts
from gnnlab.ui.field_view import FieldView
from gnnlab.ui.lab_controls import sides
from gnnlab.ui.live import explained, live
from gnnlab.ui.run_view import healthy_runs, run_view
from gnnlab.ui.spectrum_view import SpectrumView
from gnnlab.ui.sweep_view import study_run, sweep_view

_WORDS = {"measure": MEASURES, "walk": WALKS}


def lesson_controls(step: Step) -> None:
    for name in step.controls:
        if name in FIELDS:
            setting(name)
        else:
            option(name, _WORDS.get(name))


def lesson_figure(step: Step) -> None:
    if step.figure == "lab":
        run_view(sides(), height=390)
    else:
        live("lesson", lambda: _draw(step.figure))


def _draw(figure: str) -> None:
    graph, options, settings = state.graph(), state.options(), state.settings()
    spectrum = SpectrumView(graph, options)
    if figure == "diagnosis":
        runs = healthy_runs(sides())
        with explained():
            verdicts(runs, options.controls)
        evidence(runs, ("smv", "gradient"))
    elif figure == "sweep":
        sweep_view(
            study_run(chosen_study(options), settings, "lesson"), options.measure, options.view
        )
    elif figure == "fields":
        FieldView(graph, options, settings.alpha).main_picture()
    elif figure == "filters":
        spectrum.filters(settings.depth, settings.alpha)
    else:
        {
            "passing": spectrum.in_numbers,
            "blending": spectrum.main_picture,
            "decay": spectrum.decay,
        }[figure]()

"""What one place on a page shows at one setting: a figure, and the words around it."""

import base64
import gzip
import shlex
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gnnlab.course import clinic
from gnnlab.errors import InputError, NothingToShowError
from gnnlab.experiments.diagnosis import diagnose
from gnnlab.figures.alone import with_header
from gnnlab.figures.browser import as_json
from gnnlab.figures.replay import replay_figure, replayed_frames
from gnnlab.figures.style import model_colour
from gnnlab.fingerprints import digest_of
from gnnlab.jobs.job import jobs_in
from gnnlab.models.listing import equation
from gnnlab.models.registry import models
from gnnlab.site.markup import rendered
from gnnlab.training.naming import particulars, run_heading
from gnnlab.training.plan import Plan
from gnnlab.views.link import NOTHING, Link
from gnnlab.views.playback import Previews
from gnnlab.views.sweeps import chosen_study
from gnnlab.views.table import VIEWS

LONG_LIST = 40
# It yields what it needs, with jobs in it, and is sent the same with their results.
Steps = Generator[Any, Any, dict[str, Any]]


@dataclass(frozen=True)
class Clip:
    name: str  # it changes with whatever the content depends on, gnnlab's own code aside
    steps: Callable[[], Steps]


def of_view(view: str, link: Link, shipped_only: bool = False) -> Clip:
    """With `shipped_only`, a view that would have to train says so."""
    narrowed = VIEWS[view].narrowed(link)
    if view == "lab":
        return _of_run(narrowed)
    name = digest_of(view, narrowed.address, link.sides, _own_code())
    return Clip(name, partial(_view, view, narrowed, shipped_only))


def of_cure(link: Link) -> Clip:
    def steps() -> Steps:
        cured, why = clinic.progress(*(yield clinic.check_up(link)))
        return {
            "above": rendered("cure.html", cured=cured, verdict=clinic.VERDICTS[cured], why=why)
        }

    return Clip(digest_of("cure", link.query, _own_code()), steps)


def of_message(text: str) -> dict[str, Any]:
    return {"above": rendered("message.html", text=text)}


def as_script(name: str, content: dict[str, Any]) -> bytes:
    """A script, since a page that is opened from a folder may load nothing else.

    Each long list is stored once, because a replay shows one t-SNE in several frames.
    """
    lists: dict[bytes, int] = {}

    def shared(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: shared(item) for key, item in value.items()}
        if isinstance(value, list | tuple) and any(isinstance(item, dict) for item in value):
            return list(map(shared, value))
        if getattr(value, "size", len(value) if isinstance(value, list) else 0) > LONG_LIST:
            return {"$": lists.setdefault(as_json(value), len(lists))}
        return value

    text = as_json(shared(content)) + b"\n[" + b",".join(lists) + b"]"
    packed = base64.b64encode(gzip.compress(text, compresslevel=5, mtime=0)).decode()
    return f'gnnlab.arrived("{name}", "{packed}");'.encode()


def _view(name: str, link: Link, shipped_only: bool) -> Steps:
    view = VIEWS[name]
    inputs = view.inputs(link)
    if shipped_only and jobs_in(inputs):
        raise NothingToShowError("This is not recorded. The app trains it live.")
    results = yield inputs
    below = rendered(
        "below.html",
        question=view.question(*results) if view.question else None,
        note=chosen_study(link).note if name in ("sweep", "published") else "",
        address=link.but(**view.shown_with).address,
    )
    figure = view.drawn(link, results)
    if shipped_only:  # a study may not have the picker's graph, so it names its own
        figure["layout"]["meta"]["heading"] = True
    return {"figure": with_header(figure), "below": below}


def _of_run(link: Link) -> Clip:
    """A run is one recording, beside whichever other it is shown."""
    settings = link.runs()[link.sides[0]]
    alone = replace(link.in_the_lab(settings), sides=(0,)).but(
        verdict=link.options.given().get("verdict")
    )
    try:
        run, *_ = inputs = VIEWS["lab"].inputs(alone)
    except InputError as error:
        return Clip(digest_of(str(error)), partial(_refused, str(error)))
    return Clip(digest_of(run.recording.key, alone.options.verdict), partial(_run, inputs))


def _refused(reason: str) -> Steps:
    yield ()
    return of_message(reason)


def _run(inputs: tuple[Any, ...]) -> Steps:
    run, picture, evidence = yield inputs
    frames = replayed_frames(run.recording.frames)
    previews = Previews(inputs[0].recording, frames)
    pictures = dict(zip(previews.epochs, (yield previews), strict=True))
    plan, outcome, diagnosis = run.plan, run.recording.outcome, evidence and diagnose(*evidence)
    own = _departures(plan)
    above = rendered(
        "status.html",
        heading=run_heading(plan),
        colour=model_colour(plan.model.name),
        about=" · ".join(particulars(plan)),
        status=outcome.summary,
    )
    below = rendered(
        "run.html",
        model=plan.model,
        equation=equation(plan.model, plan.settings) if plan.model.equation else "",
        diagnosis=diagnosis,
        command=_command(plan, own),
        address=Link(given=plan.settings.only([*own, "depth"])).but(versus=NOTHING).address,
    )
    figure = with_header(replay_figure(run, frames, pictures, picture, diagnosis))
    return {"above": above, "figure": figure, "below": below, "replays": True}


def _departures(plan: Plan) -> list[str]:
    """The settings that its recipe would not fill in alike."""
    given, named = plan.settings.given(), ("graph", "model", "depth")
    return [name for name in given if name in named or given[name] != plan.usual[name]]


def _command(plan: Plan, names: list[str]) -> str:
    words = ["gnnlab", "train", *(["--models", "MODELS.py"] if plan.model.file else [])]
    for name in names:
        words += [f"--{name.replace('_', '-')}", str(getattr(plan.settings, name)).lower()]
    return shlex.join(words)


def _own_code() -> list[str]:
    return [model.fingerprint for model in models().values() if model.fingerprint]

"""Many runs at once: the one mechanism behind the sweep page, `gnnlab.sweep` and `gnnlab sweep`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import product
from os import PathLike
from typing import Any, NamedTuple

import pandas as pd

from gnnlab.errors import InputError
from gnnlab.experiments.requests import Chooser, Request, refuse_unused
from gnnlab.experiments.scoring import SCORE_COLUMNS, scoring
from gnnlab.graphs.graph import Graph
from gnnlab.graphs.loading import is_name
from gnnlab.jobs.job import Snapshot, jobs_in
from gnnlab.jobs.scheduler import Scheduler
from gnnlab.models.base import Model
from gnnlab.models.registry import models
from gnnlab.progress import progress_bar
from gnnlab.settings import COMMON_SETTINGS, GRAPH_SETTINGS, SETTINGS, WORDS, Settings, in_group
from gnnlab.training.plan import Plan, resolve
from gnnlab.users_code import sent_by_value

MOST_RUNS = 10_000


class Point(NamedTuple):
    """One run of a sweep."""

    asked: Settings
    applied: Settings  # those that the run really has
    scores: Any = None  # by column; until they are there, their job
    error: str | None = None
    cached: bool = False

    @property
    def done(self) -> bool:
        return isinstance(self.scores, dict) or self.error is not None

    def row(self) -> dict[str, Any]:
        return self.applied.given() | (self.scores or {}) | {"error": self.error}


def point_on(graph: Graph, asked: Settings, model: type[Model] | None = None) -> Point:
    try:
        plan = resolve(graph, asked, model)
    except InputError as error:
        return Point(asked, asked.but(graph=graph.name), error=str(error))
    # Another library's graph has no origin, which would name the columns that it was read with.
    columns = asked.only(() if graph.origin else in_group("file")).given()
    return Point(asked, plan.settings.but(**columns), scoring(graph, plan))


def refuse_idle_axes(points: Sequence[Point], axes: Iterable[str]) -> None:
    """Along a setting that changes no run, a sweep would show an effect of zero that is false."""
    for name in axes:
        lines = defaultdict(set)
        for point in points:
            others = point.asked.but(**{name: None}), point.applied.graph
            lines[others].add(_effect_of(name, point))
        values = {getattr(point.asked, name) for point in points}
        are_compared = len(values) > 1 and len(lines) < len(points)
        if are_compared and all(len(runs) == 1 for runs in lines.values()):
            if not any(point.scores for point in points):
                raise InputError(str(points[0].error))
            where = {
                str(p.applied.graph) if name in GRAPH_SETTINGS else _model_in(p.scores.plan, name)
                for p in points
                if p.scores
            }
            raise InputError(
                f"{name} has no effect on {' or '.join(sorted(where))}, so there is nothing to "
                "sweep along it."
            )


def _effect_of(name: str, point: Point) -> str | None:
    """It is equal for two points between which that setting changes nothing."""
    if not point.scores:
        return point.error
    is_too_shallow = point.applied.depth < point.scores.plan.model.least_depth.get(name, 0)
    return None if is_too_shallow else point.scores.key


def _model_in(plan: Plan, name: str) -> str:
    least = plan.model.least_depth.get(name)
    return plan.model.title + (f" below depth {least}" if least else "")


def so_far(points: Sequence[Point], snapshots: Iterable[Snapshot[Any]]) -> list[Point]:
    """The points, with the scores or the error of each job that has ended."""
    ended = {snapshot.job.key: snapshot for snapshot in snapshots if snapshot.done}
    return [
        point._replace(scores=found.result, error=found.error, cached=found.cached)
        if not point.done and (found := ended.get(point.scores.key))
        else point
        for point in points
    ]


def follow(scheduler: Scheduler, points: Sequence[Point]) -> Iterator[list[Point]]:
    return (so_far(points, snapshots) for snapshots in scheduler.follow(jobs_in(points)))


def seconds_left(snapshots: Sequence[Snapshot[Any]], workers: int) -> float | None:
    """From the pace so far, counting a run's work as epochs × layers."""
    spent = done = left = 0.0
    for snapshot in {s.job.key: s for s in snapshots if not (s.cached or s.error)}.values():
        settings = snapshot.job.arguments[0].settings
        reached = snapshot.progress.checkpoint.epoch if snapshot.progress else 0
        epochs, layers = settings.epochs if snapshot.done else reached, settings.depth + 2
        spent, done = spent + snapshot.seconds, done + epochs * layers
        left += (settings.epochs - epochs) * layers
    return spent * left / done / workers if done > 0.02 * left and spent > 1 else None


def table(points: Sequence[Point]) -> pd.DataFrame:
    """The runs that have ended, in the order asked for."""
    used = {name for point in points for name in point.applied.given()}
    settings = [name for name in SETTINGS if name in COMMON_SETTINGS or name in used]
    if clash := used & {*SCORE_COLUMNS, "error"}:
        raise InputError(f"A sweep has a column called {clash.pop()!r}. Rename that setting.")
    rows = [point.row() for point in points if point.done]
    found = pd.DataFrame(rows, columns=[*settings, *SCORE_COLUMNS, "error"])
    whole = [n for n in settings if SETTINGS[n].kind is int and found[n].isna().any()]
    return found.astype(dict.fromkeys([*whole, "diverged_at"], "Int64"))


def crossed(graph: Any, values: Mapping[str, Any], layers: Any = None) -> list[Point]:
    """Every combination of the values given as lists. Typos are refused before anything runs."""
    models()  # their own settings count too
    sources = [graph]
    if isinstance(graph, list | tuple) and not any(map(_is_file, graph)):  # files are one graph
        sources = list(graph)
    axes = {name: _as_list(name, value) for name, value in values.items()}
    count = len(sources) * math.prod(map(len, axes.values()))
    if not 0 < count <= MOST_RUNS:
        raise InputError(f"A sweep takes 1 to {MOST_RUNS:,} runs, and this one has {count:,}.")
    combinations = [dict(zip(axes, one, strict=True)) for one in product(*axes.values())]
    requests = [Request.of(one) for one in combinations]
    points, taken = [], Counter[Settings]()
    for source in sources:
        chooser = Chooser(source, layers)
        own = [point_on(*chooser.chosen(request)) for request in requests]
        taken[which := own[0].applied.only(GRAPH_SETTINGS)] += 1
        if taken[which] > 1:  # such as two of NetworkX's
            name = f"{which.graph} {taken[which]}"
            own = [point._replace(applied=point.applied.but(graph=name)) for point in own]
        points += own
    swept = [name for name, listed in axes.items() if len(listed) > 1 and name in SETTINGS]
    refuse_idle_axes(points, swept)
    refuse_unused([(point.scores.plan, point.asked) for point in points if point.scores])
    return points


def sweep(
    graph: Any = "cora",
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    layers: Any = None,
    **settings: Any,
) -> pd.DataFrame:
    """Train every combination of the settings given as lists, on all cores. One row per run.

    It takes what `train` takes. Finished runs are cached, so after an interruption the same call
    goes on where it was. A run that fails has its reason in the column `error`.
    `scheduler` is the address of a Dask cluster to use instead of this machine.
    """
    points = crossed(graph, settings, layers)
    with (
        sent_by_value(),
        Scheduler.start(workers, scheduler, most=len(points)) as running,
        progress_bar("Runs") as report,
    ):
        for latest in follow(running, points):
            points = latest
            report(sum(point.done for point in points), len(points))
    return table(points)


def _as_list(name: str, value: Any) -> list[Any]:
    if (
        isinstance(value, str)
        or callable(value)
        or not isinstance(value, Iterable)
        or _is_words(name)
    ):
        return [value]
    if isinstance(value, Sized) and len(value) > MOST_RUNS:
        raise InputError(f"A sweep takes 1 to {MOST_RUNS:,} runs, and {name} has more values.")
    return [item.item() if hasattr(item, "item") else item for item in value]


def _is_file(source: Any) -> bool:
    return not is_name(source) if isinstance(source, str) else isinstance(source, PathLike)


def _is_words(name: str) -> bool:
    return name in SETTINGS and SETTINGS[name].kind == WORDS

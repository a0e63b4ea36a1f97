"""Whole curves: the named studies, a sweep of one's own, and the published table."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from gnnlab.analysis.diffusion import also
from gnnlab.analysis.influence import hops_from
from gnnlab.errors import InputError, counted
from gnnlab.experiments.precomputed import shipped, shipped_scores, shipped_thumbnail
from gnnlab.experiments.published import DEPTH_TABLE
from gnnlab.experiments.run_jobs import Training
from gnnlab.experiments.scoring import SCORES
from gnnlab.experiments.studies import (
    DEPTHS,
    REACHES,
    RESCUED_TITLE,
    STUDIES,
    Study,
    depth_study,
    of_models,
)
from gnnlab.experiments.sweep import Point, point_on, refuse_idle_axes
from gnnlab.figures import sweeps
from gnnlab.figures.style import Figure
from gnnlab.figures.sweep_words import seeds_behind
from gnnlab.graphs.graph import Graph
from gnnlab.models.registry import HEADLINE, model_class
from gnnlab.settings import GRAPH_SETTINGS, SETTINGS, Settings
from gnnlab.training.naming import in_words, model_title
from gnnlab.training.plan import uses
from gnnlab.views.link import Link
from gnnlab.views.options import OWN_SWEEP, STUDY_TITLES, Options
from gnnlab.views.view import EVERY_SETTING, View

MOST_RUNS = 500
MOST_GRAPH_BYTES = 150_000_000
_MOVE_THE_SOURCES = ("rewire", "edge_noise", "virtual_node")


def chosen_study(link: Link) -> Study:
    options = link.options
    if options.view == OWN_SWEEP:
        study = _own_study(options)
    elif options.view == "depth":
        study = depth_study(chosen_models(options))
    elif options.view == "reach" and (far := _distance(link.graph(), link.settings)):
        study = replace(
            STUDIES["reach"], values=also(REACHES, far, max(far - 1, 1), min(2 * far, 64))
        )
    else:
        study = STUDIES[options.view]
    return replace(study, seeds=options.given().get("seeds", study.seeds))


def _distance(graph: Graph, settings: Settings) -> int | None:
    """From a labelled node to its nearest source, where all have the same, and it is finite."""
    if (copies := graph.copies) is None or settings.rewire or settings.edge_noise:
        return None
    hops = hops_from(graph, [0])[0, copies.size - copies.sources : copies.size].min()
    if hops == math.inf:
        return None
    return int(min(hops, 2) if settings.virtual_node else hops)


def chosen_models(options: Options) -> list[str]:
    names = HEADLINE if options.models is None else options.models.split(",")
    return list(dict.fromkeys(model_class(name).name for name in names))


def _own_study(options: Options) -> Study:
    names = chosen_models(options)
    series = of_models(names)
    if options.by == options.along:
        raise InputError(f"Along and One line per are both {options.by}. Change one of them.")
    if options.by != "nothing":
        by, each = options.by, _values(options.by, options.by_values)
        users = [name for name in names if uses(model_class(name), by)] or names
        series = of_models([name for name in names if name not in users], **{by: each[0]}) | {
            f"{title}, {in_words(by, value)}": own | {by: value}
            for title, own in of_models(users).items()
            for value in each
        }
    values = _values(options.along, options.values)
    return Study(STUDY_TITLES[OWN_SWEEP], options.along, values, series)


def _values(name: str, typed: str) -> list[Any]:
    parts = typed.replace(",", " ").replace(";", " ").split()
    if not parts:
        raise InputError(f"Give some values of {name}, separated by commas.")
    return sorted(set(map(SETTINGS[name].parse, parts)))


def _sweep(link: Link) -> tuple[Any, ...]:
    study, options = chosen_study(link), link.options
    if not study.has_measures:
        options = options.but(measure=None)
    if (count := study.seeds * len(study.values) * len(study.series)) > MOST_RUNS:
        raise InputError(
            f"This sweep has {count:,} runs; the page takes {MOST_RUNS}. Use gnnlab sweep."
        )
    runs, points, sizes = list(study.runs(link.settings)), [], {}
    for *_, settings in runs:
        graph = link.graph(settings)
        sizes[graph.digest] = graph.size_in_bytes
        if len(sizes) > 1 and sum(sizes.values()) > MOST_GRAPH_BYTES:
            raise InputError("These graphs are too large to sweep here. Use gnnlab sweep.")
        points.append(point_on(graph, settings))
    if options.view == OWN_SWEEP:
        refuse_idle_axes(points, SETTINGS.keys() & {options.along, options.by})
    points = [_with_shipped(point, options.measure) for point in points]
    # A line named after its model says "Textbook", unless its own axis may be what changes that.
    plain = {} if options.view == OWN_SWEEP else of_models(["gcn"])
    places = [(model_title(asked) if name in plain else name, x) for name, x, asked in runs]
    tasks = {one.only([*GRAPH_SETTINGS, *_MOVE_THE_SOURCES]) for *_, one in runs}
    distances = {_distance(link.graph(task), task) for task in tasks}
    distance = distances.pop() if len(distances) == 1 else None
    return points, places, study, _conditions(link, study, points), options, distance


def _conditions(link: Link, study: Study, points: list[Point]) -> list[str]:
    """The graphs, and the user's choices that the study does not vary or override."""
    applied = [point.applied.given() for point in points]
    graphs = ", ".join(dict.fromkeys(in_words("graph", one["graph"]) for one in applied))
    of_graph = [name for name in GRAPH_SETTINGS[1:] if len({one.get(name) for one in applied}) == 1]
    chosen = link.given.only([*of_graph, *study.controls()]).given().items()
    return [graphs, *(in_words(*one) for one in chosen if any(one in a.items() for a in applied))]


def _with_shipped(point: Point, measure: str) -> Point:
    scores = point.scores and shipped_scores(point.scores.graph, point.applied, measure)
    return point._replace(scores=scores) if scores else point


def _sweep_figure(
    points: list[Point],
    places: list[tuple[str, Any]],
    study: Study,
    shared: list[str],
    options: Options,
    distance: int | None,
) -> Figure:
    """Of the points that have their scores so far."""
    done = {
        index: point.row() | {"series": series, "x": x}
        for index, (point, (series, x)) in enumerate(zip(points, places, strict=True))
        if isinstance(point.scores, dict)
    }
    rows = pd.DataFrame(list(done.values()), list(done), None if done else ["series", "x"])
    if options.view == "heat":
        drawn = sweeps.heat_figure(rows, study.values, list(study.series), options.measure)
    elif options.view == "degree":
        drawn = sweeps.degree_figure(rows)
    else:
        drawn = sweeps.curves_figure(rows, study.x, study.values, options.measure, distance)
    seeds = seeds_behind(rows) if done else counted(study.seeds, "seed")
    facts = study.title, SCORES[options.measure].title, *shared, seeds
    drawn["layout"]["meta"]["title"] = " · ".join(facts)
    return drawn


def _open_point(link: Link, index: int) -> Link:
    *_, asked = list(chosen_study(link).runs(link.settings))[index]
    depth = point_on(link.graph(asked), asked).applied.given().get("depth")
    return link.in_the_lab(asked.but(depth=depth))  # left unset, the lab would choose its own


def _thumbnails(link: Link) -> tuple[Any, ...]:
    graph, found = link.graph(), {}
    for depth in DEPTHS:
        point = point_on(graph, link.settings.but(model="gcn", depth=depth, seed=0))
        if point.error:
            raise InputError(point.error)
        picture: Any = shipped_thumbnail(graph, point.applied)
        if picture is None:
            picture = Training(graph, point.scores.plan).final_picture()
        found[depth] = picture, _with_shipped(point, "smv").scores
    return graph, found


def _published_runs() -> list[tuple[Settings, dict[str, Any]]]:
    return [*shipped("published").values(), *shipped("rescued").values()]


def _published(link: Link) -> tuple[Any, ...]:
    rows = [
        scores
        | s.given()
        | {"x": s.depth}
        | {"series": model_title(s) if s.recipe == "paper" else RESCUED_TITLE}
        for s, scores in _published_runs()
    ]
    return pd.DataFrame(rows), DEPTH_TABLE


def _open_published(link: Link, index: int) -> Link:
    return link.in_the_lab(_published_runs()[index][0])


_STUDY = (EVERY_SETTING, "view", "measure", "models", "seeds", "along", "values", "by", "by_values")
_view = partial(View, page="sweep", waiting="Training a GCN of each depth…", height=190)
VIEWS = [
    _view("sweep", "A sweep", _STUDY, _sweep, _sweep_figure, click=_open_point),
    _view("thumbnails", "t-SNE by depth", (EVERY_SETTING,), _thumbnails, sweeps.thumbnails_figure),
    _view(
        "published",
        "Published and reproduced",
        ("view",),
        _published,
        sweeps.published_figure,
        click=_open_published,
    ),
]

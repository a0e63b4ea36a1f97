"""The figure of any sweep's table, whose axes are whatever varies in it."""

from typing import Any

import numpy as np
import pandas as pd

from gnnlab.errors import InputError, counted
from gnnlab.experiments.scoring import SCORES
from gnnlab.figures.style import Figure
from gnnlab.figures.sweeps import curves_figure
from gnnlab.graphs.catalogue import CATALOGUE
from gnnlab.models.gcn import GCN
from gnnlab.models.registry import models
from gnnlab.settings import SETTINGS, Settings, unknown
from gnnlab.training.naming import in_words
from gnnlab.training.plan import values_for
from gnnlab.training.recipes import recipe_for

_CHOOSE_THE_RECIPE = ("model", "graph", "recipe", "objective", "depth")
ROUNDING = 1e-4  # of a table that has been through a spreadsheet


def table_figure(table: pd.DataFrame, measure: str, along: str | None = None) -> Figure:
    """One line for each combination of the other settings that vary; seeds are its band."""
    if measure not in SCORES:
        raise InputError(unknown("measure", measure, SCORES))
    if missing := {"model", "graph", "seed", "majority", measure} - set(table):
        raise InputError(f"This is no sweep's table: it lacks the column {min(missing)!r}.")
    rows = table.dropna(subset=measure).reset_index(drop=True)
    if rows.empty:
        raise InputError("No run in this table has a result. Its column `error` says why.")
    if not pd.api.types.is_numeric_dtype(rows[measure].infer_objects()):
        raise InputError(f'{measure} holds text. If Excel saved it, read it with decimal=",".')
    own = [n for n in SETTINGS if n in rows and n not in ("seed", "model")]
    varying = _swept(rows, own)
    numbers = [name for name in varying if SETTINGS[name].kind in (int, float)]
    along = along or next(iter(sorted(numbers, key="depth".__ne__) + varying), "model")
    if along not in ("model", *own):
        raise InputError(unknown("setting", along, own))
    others = [name for name in own if name in {*varying, *_departing(rows, own)} - {along}]
    titles = {name: model.title for name, model in models().items()}
    rows["series"] = [
        ", ".join([titles.get(row["model"], row["model"]), *_in_words(row, others)])
        for row in rows.to_dict("records")
    ]
    values = sorted(set(rows[along].dropna().tolist()))
    if not values:
        raise InputError(f"No run in this table uses {along}.")
    # A model without that setting is the same all along it.
    rows["x"] = [values if pd.isna(value) else [value] for value in rows[along].tolist()]
    rows = rows.explode("x", ignore_index=True).infer_objects()
    if rows.groupby(["series", "x", "seed"])[measure].agg(np.ptp).max() > ROUNDING:
        raise InputError(
            "Some rows differ in their scores, but in no setting that gnnlab knows. If one is a "
            "model's own, call gnnlab.load_models first. Else plot them apart."
        )
    drawn = curves_figure(rows, along, values, measure, None)
    graphs = ", ".join(dict.fromkeys(in_words("graph", name) for name in rows.graph))
    seeds = counted(rows.seed.nunique(), "seed")
    drawn["layout"]["meta"]["title"] = f"{SCORES[measure].title} by {along} · {graphs} · {seeds}"
    return drawn


def _swept(rows: pd.DataFrame, names: list[str]) -> list[str]:
    """Those that vary by themselves, and not only with what chooses a run's recipe."""
    choosers = [name for name in _CHOOSE_THE_RECIPE if name in rows]

    def varies(name: str) -> bool:
        given = choosers[: choosers.index(name)] if name in choosers else choosers
        return bool(rows.groupby(given, dropna=False)[name].nunique().max() > 1)

    return list(filter(varies, names))


def _departing(rows: pd.DataFrame, names: list[str]) -> set[str]:
    """Those that differ between the rows, and somewhere from what its recipe would fill in."""
    differing, found = [name for name in names if rows[name].nunique() > 1], set[str]()
    for row in rows.drop_duplicates(["model", *differing]).to_dict("records"):
        known = {name: value for name, value in row.items() if not pd.isna(value)}
        usual = _usual(known)
        found |= {
            name
            for name in known.keys() & differing
            if in_words(name, known[name]) != in_words(name, usual[name])
        }
    return found


def _usual(row: dict[str, Any]) -> dict[str, Any]:
    """A model that is not loaded is measured against the GCN."""
    model, graph = models().get(row["model"], GCN), str(row["graph"])
    chosen = Settings(**{name: row.get(name) for name in ("recipe", "objective", "depth")})
    of_graph = CATALOGUE[graph].defaults if graph in CATALOGUE else {}
    return {**values_for(Settings(), recipe_for(model, chosen, graph)), **of_graph}


def _in_words(row: dict[str, Any], names: list[str]) -> list[str]:
    return [in_words(name, row[name]) for name in names if not pd.isna(row[name])]

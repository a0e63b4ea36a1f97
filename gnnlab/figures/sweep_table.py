"""The figure of any sweep's table, whose axes are whatever varies in it."""

from typing import Any

import numpy as np
import pandas as pd

from gnnlab.errors import InputError
from gnnlab.experiments.scoring import SCORES
from gnnlab.figures.style import Figure
from gnnlab.figures.sweep_words import seeds_behind
from gnnlab.figures.sweeps import curves_figure
from gnnlab.graphs.catalogue import CATALOGUE
from gnnlab.models.gcn import GCN
from gnnlab.models.registry import models
from gnnlab.settings import SETTINGS, Settings, unknown
from gnnlab.training.naming import in_words
from gnnlab.training.plan import values_for
from gnnlab.training.recipes import recipe_for

_CHOOSE_THE_RECIPE = ("model", "graph", "recipe", "objective", "depth")
_ONE_RUN = ["series", "x", "seed"]
ROUNDING = 1e-3  # of a table that was saved with few digits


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
    departing = _departing(rows, own)
    shared = [
        name for name in departing if rows[name].nunique() == 1 and name not in (along, "graph")
    ]
    others = [
        name
        for name in own
        if name in (*varying, *departing) and name != along and rows[name].nunique() > 1
    ]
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
    repeats = rows.groupby(_ONE_RUN)[measure]
    if not np.allclose(repeats.min(), repeats.max(), rtol=ROUNDING, atol=ROUNDING):
        raise InputError(
            "Some rows differ in their scores, but in no setting that gnnlab knows. If one is a "
            "model's own, call gnnlab.load_models first. Else plot them apart."
        )
    rows = rows.drop_duplicates(_ONE_RUN, ignore_index=True)
    drawn = curves_figure(rows, along, values, measure, None)
    meta, graphs = drawn["layout"]["meta"], dict.fromkeys(in_words("graph", n) for n in rows.graph)
    facts = [", ".join(graphs), *(in_words(name, rows[name].dropna().iloc[0]) for name in shared)]
    meta["title"] = " · ".join([f"{SCORES[measure].title} by {along}", *facts, seeds_behind(rows)])
    if failed := table[measure].isna().sum():
        meta["caption"] += f" {failed} of {len(table)} runs have no result."
    return drawn


def _swept(rows: pd.DataFrame, names: list[str]) -> list[str]:
    """Those that vary by themselves, and not only with what chooses a run's recipe."""
    choosers = [name for name in _CHOOSE_THE_RECIPE if name in rows]

    def varies(name: str) -> bool:
        given = choosers[: choosers.index(name)] if name in choosers else choosers
        return bool(rows.groupby(given, dropna=False)[name].nunique().max() > 1)

    return list(filter(varies, names))


def _departing(rows: pd.DataFrame, names: list[str]) -> list[str]:
    """Those that differ, in some row, from what its recipe would fill in."""
    found = set[str]()
    for row in rows[["model", *names]].drop_duplicates().to_dict("records"):
        known = {name: row[name] for name in names if not pd.isna(row[name])}
        usual = _usual(row["model"], known)
        found |= {n for n, value in known.items() if in_words(n, value) != in_words(n, usual[n])}
    return [name for name in names if name in found]


def _usual(name: str, row: dict[str, Any]) -> dict[str, Any]:
    """A model that is not loaded is measured against the GCN."""
    model, graph = models().get(name, GCN), str(row["graph"])
    chosen = Settings(**{one: row.get(one) for one in ("recipe", "objective", "depth")})
    of_graph = CATALOGUE[graph].defaults if graph in CATALOGUE else {}
    return {**values_for(Settings(), recipe_for(model, chosen, graph)), **of_graph}


def _in_words(row: dict[str, Any], names: list[str]) -> list[str]:
    return [in_words(name, row[name]) for name in names if not pd.isna(row[name])]

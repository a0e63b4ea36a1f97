"""The figure of any sweep's table, whose axes are whatever varies in it."""

from typing import Any

import pandas as pd

from gnnlab.errors import InputError, counted
from gnnlab.experiments.scoring import SCORES
from gnnlab.figures.style import Figure
from gnnlab.figures.sweeps import curves_figure
from gnnlab.models.registry import models
from gnnlab.settings import SETTINGS, unknown
from gnnlab.training.naming import in_words

_CHOOSE_THE_RECIPE = ("model", "graph", "recipe", "objective", "depth")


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
    others = [name for name in varying if name != along]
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


def _in_words(row: dict[str, Any], names: list[str]) -> list[str]:
    return [in_words(name, row[name]) for name in names if not pd.isna(row[name])]

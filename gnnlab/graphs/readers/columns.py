"""Decide which node attribute is the class, which are features, and which are neither."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gnnlab.errors import InputError
from gnnlab.graphs.communities import COMMUNITIES
from gnnlab.graphs.graph import Array
from gnnlab.graphs.readers.headers import CLASSES, IDS, NAMES, plain
from gnnlab.graphs.readers.numbers import MISSING, is_number, is_value
from gnnlab.graphs.readers.parsed import Parsed
from gnnlab.graphs.readers.source import MAX_CLASSES
from gnnlab.settings import Settings, unknown

NO_LABEL = "none"
MOSTLY = 0.9
ROW_NUMBERS = ("column1", "unnamed0", "row", "no", "nr", "number", "index", "")
_DRAWING = frozenset(
    {"color", "colour", "shape", "pos", "position", "viz", "graphics", "timeset", "index"}
    | {"posx", "posy", "xpos", "ypos", "fx", "fy", "vx", "vy", "px", "py", "xcoord", "ycoord"}
)
_DRAWING_TOGETHER = ({"x", "y"}, {"r", "g", "b"}, {"color"}, {"colour"})


@dataclass(frozen=True)
class Roles:
    label: str | None
    features: tuple[str, ...]
    display_name: str | None
    label_choices: tuple[str, ...]  # the columns that could be the class


def choose_roles(parsed: Parsed, settings: Settings) -> Roles:
    """The user's choice of columns where they made one, and otherwise the obvious one, if any."""
    table = parsed.columns
    distinct = {name: _present(table[name].to_numpy()) for name in table}
    display = next((n for n in table if _is_display_name(n, distinct[n], table, parsed)), None)
    drawing = _drawing_columns(list(table))
    usable = [
        name
        for name in table
        if name == parsed.label_column
        or (name != display and name not in drawing and not _is_id(name, table[name].to_numpy()))
    ]
    numeric = [name for name in usable if _mostly_numbers(distinct[name])]
    choices = [n for n in usable if _could_be_class(n, distinct[n], len(table), n in numeric)]

    if settings.label is None:
        label = parsed.label_column or _obvious_class(choices, numeric)
    elif settings.label.lower() in (COMMUNITIES, NO_LABEL) and settings.label not in table:
        label = None
    else:
        label = find_column(settings.label, list(table))

    if settings.feature_columns is not None:
        features = [find_column(name, list(table)) for name in settings.feature_columns]
        if label in features:
            raise InputError(f"the class column {label!r} cannot also be a feature.")
    elif parsed.features is None:
        # While one of a few columns may yet turn out to be the class, none of them is a feature.
        undecided = (
            choices if settings.label is None and label is None and len(choices) <= 3 else []
        )
        features = [n for n in numeric if n not in (label, *undecided) and plain(n) not in CLASSES]
    else:
        features = []
    return Roles(label, tuple(features), display if display != label else None, tuple(choices))


def find_column(name: str, names: list[str]) -> str:
    """The column of that name, in any letter case."""
    matches = [name] if name in names else [n for n in names if plain(n) == plain(name)]
    if len(matches) != 1:
        if not names:
            raise InputError(f"it has no node columns, so none called {name!r}.")
        raise InputError(unknown("column", name, names[:30]))
    return matches[0]


def _present(cells: Array) -> list[str]:
    return [cell for cell in pd.unique(cells) if cell.lower() not in MISSING]


def _mostly_numbers(values: list[str]) -> bool:
    # A few typos must not demote a feature silently: reading it as one then names them.
    sample = values[:200]
    return bool(sample) and sum(map(is_value, sample)) > len(sample) / 2


def _is_display_name(name: str, values: list[str], table: pd.DataFrame, parsed: Parsed) -> bool:
    if name == parsed.label_column or plain(name) not in NAMES:
        return False
    filled = int((table[name] != "").sum())
    return plain(name) != "label" or len(values) > min(MAX_CLASSES, MOSTLY * filled)


def _is_id(name: str, cells: Array) -> bool:
    if plain(name) in IDS | NAMES - {"label"}:
        return True
    if re.search(r"(?i:[\W_]id)$|[a-z]I[dD]$", name) and len(set(cells)) > MOSTLY * len(cells):
        return True
    if plain(name) in ("column1", "unnamed0"):  # an exported index
        return True
    could = len(cells) > (0 if plain(name) in ROW_NUMBERS else 20) and cells[0] in ("0", "1")
    return could and np.array_equal(cells, (np.arange(len(cells)) + int(cells[0])).astype(str))


def _drawing_columns(names: list[str]) -> set[str]:
    words = {plain(name) for name in names}
    drawing = set(_DRAWING)
    for together in _DRAWING_TOGETHER:
        if together <= words:
            drawing |= together | {"z", "size"}
    return {name for name in names if plain(name) in drawing}


def _could_be_class(name: str, values: list[str], rows: int, numeric: bool) -> bool:
    if not 1 <= len(values) <= MAX_CLASSES:
        return False
    whole = all(re.fullmatch(r"-?\d+([.,]0*)?", v) or not is_number(v) for v in values)
    repeats = 2 <= len(values) <= max(rows / 2, min(rows - 1, 4))
    return (whole or not numeric) and (repeats or plain(name) in CLASSES)


def _obvious_class(choices: list[str], numeric: list[str]) -> str | None:
    named = [name for name in choices if plain(name) in CLASSES]
    worded = [name for name in choices if name not in numeric]
    counts = len(choices) - len(worded)
    if named:
        return named[0] if len(named) == 1 else None
    if len(worded) == 1 and (counts == 0 or counts > 2):  # many columns of counts are features
        return worded[0]
    return choices[0] if len(choices) == 1 and len(numeric) == 1 else None

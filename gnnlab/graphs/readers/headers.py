"""Tell a table's title and header from its data, and know the usual column names."""

import re
from collections.abc import Collection

import pandas as pd

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array
from gnnlab.graphs.readers.numbers import MISSING, is_number
from gnnlab.graphs.readers.tables import Table

MOST_TITLE_ROWS = 10
SOURCES = frozenset({"source", "src", "from", "start", "citing", "head", "sender", "origin"})
TARGETS = frozenset(
    {"target", "dst", "dest", "to", "end", "cited", "tail", "receiver", "destination"}
)
IDS = frozenset({"id", "node", "nodeid", "vertex", "vertexid", "key"})
NAMES = frozenset({"label", "name", "title", "displayname", "fullname", "nodename"})
CLASSES = frozenset(
    {"class", "label", "labels", "category", "group", "community", "cluster", "target", "y"}
    | {"modularityclass", "club", "classlabel", "nodelabel", "nodelabels"}
)


def plain(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def end_columns(names: Collection[str]) -> tuple[int, int] | None:
    """Which two columns the header names as an edge's ends, if it does."""
    stems = [re.sub(r"(node|vertex)?(id)?$", "", plain(name)) for name in names]
    sources = [index for index, stem in enumerate(stems) if stem in SOURCES]
    targets = [index for index, stem in enumerate(stems) if stem in TARGETS]
    if sources and targets:
        return sources[0], targets[0]
    pair = " ".join(plain(name) for name in list(names)[:2])
    return (0, 1) if re.fullmatch(r"(node|vertex|id|nodeid)[1au] \1[2bv]", pair) else None


def framed(table: Table, ids: Collection[str] = ()) -> pd.DataFrame:
    """The data rows under their header, or under "column 1", … where there is none.

    `ids` are node ids known from another file: a row that holds one is data.
    """
    start, header = _find_data(table.cells, ids)
    cells = table.cells[start:]
    names = [name or f"column {index + 1}" for index, name in enumerate(header)]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"two columns are called {twice!r}.")
    if header[0]:  # pasting two exports together repeats the header
        cells = cells[(cells[:, : len(header[:2])] != header[:2]).any(axis=1)]
    used = (cells != "").any(axis=0) | (len(cells) == 0)
    return pd.DataFrame(cells, columns=names, dtype=object).loc[:, used]


def _find_data(cells: Array, ids: Collection[str]) -> tuple[int, list[str]]:
    top = [list(row) for row in cells[:MOST_TITLE_ROWS]]
    filled = (cells[:200] != "").sum(axis=1)
    start = 0
    while start + 1 < len(top) and filled[start] < 2 <= filled[start + 1 :].max():
        if top[start][0] in ids:
            break
        start += 1
    first_data = _first_row_like_the_rest(cells, ids, start)
    for index in range(start, len(top) if first_data is None else first_data):
        if _is_named(top[index], cells[index + 1 : index + 200]):
            return index + 1, top[index]
    no_header = [""] * cells.shape[1]
    if first_data is None or first_data == start:
        return start, no_header
    fits = abs(filled[first_data - 1] - filled[first_data:].max()) <= 1
    return first_data, top[first_data - 1] if fits else no_header


def _is_named(row: list[str], below: Array) -> bool:
    """Whether the row is made of usual column names, and not of ids that recur below."""
    words = {plain(cell) for cell in row}
    usual = end_columns(row) is not None or bool(words & (IDS | NAMES | CLASSES - {"y"}))
    if not usual or len(row) > 2 * below.shape[1]:
        return False
    under = (below != "").sum(axis=1)
    if (
        len(under)
        and sum(cell != "" for cell in row) > under.max() + 2 * (end_columns(row) is not None) + 1
    ):
        return False  # a sentence that happens to hold such a word
    return bool(row[0] == "" or row[0] not in below[:, :2] or row[:2] in below[:, :2].tolist())


def _first_row_like_the_rest(cells: Array, ids: Collection[str], start: int) -> int | None:
    """The first row with numbers or known ids where later rows have them; None if nothing tells."""
    rows = cells[start : start + 200, :50]
    body = rows[min(MOST_TITLE_ROWS, len(rows) // 2) :]
    numeric = [
        column
        for column in range(rows.shape[1])
        if any(map(is_number, body[:, column]))
        and all(is_number(cell) or cell.lower() in MISSING for cell in body[:, column])
    ]
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        values = [row[column] for column in numeric if row[column].lower() not in MISSING]
        if any(cell in ids for cell in row[:2]) and (not values or any(map(is_number, values))):
            return start + index
        if values and all(map(is_number, values)):
            earlier = rows[index - 1] if index else row
            # A row of missing values just above is data too.
            while (
                index
                and all(earlier[column].lower() in MISSING for column in numeric)
                and earlier[0]
            ):
                index -= 1
                earlier = rows[index - 1]
            return start + index
    return None

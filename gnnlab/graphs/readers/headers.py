"""Tell a table's title and header from its data, and know the usual column names."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array
from gnnlab.graphs.readers.numbers import MISSING, is_number
from gnnlab.graphs.readers.tables import Table

MOST_TITLE_ROWS = 10
_SAMPLE = 200
SOURCES = frozenset({"source", "src", "from", "citing", "head", "sender", "origin"})
TARGETS = frozenset({"target", "dst", "dest", "to", "cited", "tail", "receiver", "destination"})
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
    # Bare start and end are as often dates.
    stems = [
        {"start": "from", "end": "to"}.get(s, s) if i < 2 or s != plain(n) else s
        for i, (s, n) in enumerate(zip(stems, names, strict=True))
    ]
    sources = [index for index, stem in enumerate(stems) if stem in SOURCES]
    targets = [index for index, stem in enumerate(stems) if stem in TARGETS]
    if sources and targets:
        return sources[0], targets[0]
    pair = " ".join(plain(name) for name in list(names)[:2])
    return (0, 1) if re.fullmatch(r"(node|vertex|id|nodeid)[1au] \1[2bv]", pair) else None


def framed(table: Table, ids: Collection[str] = (), of_nodes: bool = False) -> pd.DataFrame:
    """The data rows under their header, or under "column 1", … where there is none.

    `ids` are node ids known from another file, which help to tell data from a header.
    """
    start, header = _find_data(table.cells[:_SAMPLE], ids, of_nodes)
    cells = table.cells[start:]
    if header[0] and not header[-1] and len(cells) and (cells[:, -1] != "").all():
        header = _with_row_names(header, cells[:, 0], of_nodes)
    names = [name or f"column {index + 1}" for index, name in enumerate(header)]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"two columns are called {twice!r}.")
    if any(header):  # pasting two exports together repeats the header
        cells = cells[(cells[:, :2] != header[:2]).any(axis=1)]
    used = (cells != "").any(axis=0) | (len(cells) == 0)
    return pd.DataFrame(cells, columns=names, dtype=object).loc[:, used]


def _with_row_names(header: list[str], first: Array, of_nodes: bool) -> list[str]:
    """A header that is one name short lacks either the last column's, or, as in R, the first's."""
    if (
        end_columns(header)
        and len(first) > 3
        and first.tolist() == [str(n + 1) for n in range(len(first))]
    ):
        raise InputError(
            "its header has one name fewer than its rows have cells. Name every column."
        )
    return ["", *header[:-1]] if of_nodes and plain(header[0]) not in IDS | NAMES else header


def _find_data(rows: Array, ids: Collection[str], of_nodes: bool) -> tuple[int, list[str]]:
    """Where the data starts, and the header above it, which may be all empty."""
    top: list[list[str]] = rows[:MOST_TITLE_ROWS].tolist()
    filled, no_header = (rows != "").sum(axis=1), [""] * rows.shape[1]
    usual = np.median(filled[min(MOST_TITLE_ROWS, len(rows) // 2) :])
    for index, row in enumerate(top):
        is_sentence = filled[index] > max(2 * usual, usual + 3)
        if (
            filled[index] >= min(2, usual)
            and not is_sentence
            and _is_named(row, ids, of_nodes)
            and not _recurs(rows, index)
        ):
            return index + 1, row
    start = 0
    while (
        start + 1 < len(top)
        and filled[start] < 2 <= usual
        and not (of_nodes and top[start][0] in ids)
    ):
        start += 1
    numeric = _numeric_columns(rows)
    for index in range(start, len(top)):
        if not top[index][0] and all(top[index][1:]) and (rows[index + 1 :, 0] != "").all():
            return index + 1, top[index]  # pandas and R leave their index without a name
        if _is_data(rows, index, numeric, ids, of_nodes):
            is_header = index > start and abs(filled[index - 1] - filled[index:].max()) <= 1
            return index, top[index - 1] if is_header else no_header
        if numeric:
            continue
        if (filled[start:index] == filled[index]).any():
            break  # two rows of one shape: with nothing numeric to tell, they are no title
        if {plain(cell) for cell in top[index]} & (NAMES | CLASSES - {"y"}) and not _recurs(
            rows, index
        ):
            return index + 1, top[index]
    return start, no_header


def _is_named(row: list[str], ids: Collection[str], of_nodes: bool) -> bool:
    words = [plain(cell) for cell in row]
    if of_nodes and ids and row[0] not in ids:
        return words[0] in IDS | NAMES or words[-1] in CLASSES - {"y"}
    return end_columns(row) is not None or (words[0] in IDS and row[0] not in ids)


def _numeric_columns(rows: Array) -> list[int]:
    body = rows[min(MOST_TITLE_ROWS, len(rows) // 2) :, :50]
    return [
        column
        for column, cells in enumerate(body.T)
        if any(map(is_number, cells)) and all(is_number(c) or c.lower() in MISSING for c in cells)
    ]


def _is_data(
    rows: Array, index: int, numeric: list[int], ids: Collection[str], of_nodes: bool
) -> bool:
    row = rows[index]
    values = [row[column] for column in numeric if row[column].lower() not in MISSING]
    if values:
        return sum(map(is_number, values)) >= len(values) / 2
    if numeric or any(cell in ids for cell in row[:2]):
        return True
    if not ids:
        return False
    # An id that the other file lacks: data if it shares a value, such as its class, with another.
    return _recurs(rows, index, columns=None if of_nodes else 2)


def _recurs(rows: Array, index: int, columns: int | None = 2) -> bool:
    """Whether one of the row's first cells is in another, different row, as a word."""
    row, filled = rows[index, :columns], (rows != "").sum(axis=1)
    others = rows[(filled > 1) | (filled == filled[index]), :columns]
    words = {cell for cell in row if cell and not is_number(cell)}
    return not words.isdisjoint(others[(others != row).any(axis=1)].ravel())

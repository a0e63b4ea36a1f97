"""An edge table, with any node tables that go with it."""

import re

import numpy as np
import pandas as pd

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array
from gnnlab.graphs.readers.columns import ROW_NUMBERS, find_column
from gnnlab.graphs.readers.headers import IDS, NAMES, end_columns, framed, plain
from gnnlab.graphs.readers.numbers import is_number
from gnnlab.graphs.readers.parsed import Parsed, linked
from gnnlab.graphs.readers.source import blame, check_size
from gnnlab.graphs.readers.tables import Table

_EDGE_NAMES = re.compile(r"edge|link|cites|relation|ties|arcs", re.I)
_NODE_NAMES = re.compile(r"node|vert|label|attr|feat|class|target|content", re.I)
_TOTALS = ("total", "totals", "grandtotal", "sum", "average", "mean")
_SAMPLE = 2_000


def read_edge_tables(tables: list[Table], id_column: str | None) -> Parsed:
    edges = _the_edge_table(tables)
    others = [table for table in tables if table is not edges]
    with blame(edges.name):
        ends, weighted, notes = _edge_rows(edges, others)
    nodes, chosen, choices = None, None, []
    known = set(ends.ravel()) if others else set()
    for stray in [
        t for t in others if ", sheet " in t.name and known.isdisjoint(t.cells[:, :3].ravel())
    ]:
        others.remove(stray)
        notes.append(f"Left out {stray.name}, which holds none of the edges' ids.")
    for table in others:
        with blame(table.name):
            rows = framed(table, known, of_nodes=True)
            if rows.empty:
                raise InputError("it has a header, but no rows.")
            if plain(last := rows.iloc[-1, 0]) in _TOTALS and last not in known:
                rows = rows.iloc[:-1]
                notes.append(f"Left out the row {last!r} at the end of {table.name}.")
            if nodes is None:
                chosen, choices = _id_column(rows, known, id_column), list(rows)
                nodes = _by_id(rows, chosen)
            else:
                more = _by_id(rows, _id_column(rows, known, None))
                nodes = nodes.reindex(nodes.index.union(more.index, sort=False))
                nodes = nodes.join(more, rsuffix=f" of {table.name}").fillna("")
    with blame(", ".join(table.name for table in tables)):
        parsed = linked(None if nodes is None else nodes.index.to_numpy(), ends)
    if nodes is not None:
        parsed.columns, parsed.decimal_comma = nodes.reset_index(drop=True), others[0].decimal_comma
        parsed.id_column, parsed.id_choices = chosen, tuple(choices)
        notes.append(
            f"Edges come from {edges.name}; node ids from the column {chosen!r} of "
            f"{others[0].name}."
        )
    parsed.weighted, parsed.notes = weighted, notes + parsed.notes
    return parsed


def _the_edge_table(tables: list[Table]) -> Table:
    """By its header; else by repeating its first column; else by its name."""

    def evidence(table: Table) -> tuple[bool, ...]:
        with blame(table.name):
            rows = framed(Table(table.name, table.cells[:_SAMPLE])).drop_duplicates()
        name = table.name.rpartition(", sheet ")[2]
        return (
            end_columns(list(rows)) is not None,
            rows.shape[1] > 1 and not any(plain(column) in IDS | NAMES for column in rows),
            bool(rows.iloc[:, 0].duplicated().any()),
            bool(_EDGE_NAMES.search(name)),
            not _NODE_NAMES.search(name),
        )

    scores = [evidence(table) for table in tables]
    best = [table for table, score in zip(tables, scores, strict=True) if score == max(scores)]
    if len(best) > 1:
        raise InputError(
            f"{best[0].name} and {best[1].name} could each be the edges. Give one edge table, "
            "with the header source,target."
        )
    return best[0]


def _edge_rows(table: Table, others: list[Table]) -> tuple[Array, bool, list[str]]:
    """The two ids of each edge, whether there are weights, and notes."""
    known = {cell for other in others for cell in other.cells[1:, :2].ravel()}
    known |= {o.cells[0, 0] for o in others if (table.cells[:, :2] == o.cells[0, 0]).sum() > 1}
    rows = framed(table, known - {""})
    named, headless = end_columns(list(rows)), rows.columns[-1].startswith("column ")
    notes = []
    if named is None:
        _check_is_edge_list(rows, alone=not others)
    first, second = named or _unnamed_ends(rows, headless)
    if named is None and rows.shape[1] > 2:
        notes.append(f"The edges join {rows.columns[first]!r} to {rows.columns[second]!r}.")
    ends = rows.iloc[:, [first, second]].to_numpy()
    lone = (ends == "").any(axis=1)
    if lone.any():
        raise InputError(
            f"an edge needs two ids, and the row {' '.join(rows[lone].iloc[0])[:60].strip()!r} "
            "has fewer."
        )
    if (
        headless
        and len(ends) > 3
        and not is_number(ends[0, 0])
        and not np.isin(ends[0], ends[1:_SAMPLE]).any()
    ):
        notes.append(
            f"The first row, {ends[0, 0]!r} and {ends[0, 1]!r}, was read as an edge. "
            "If it is a header, rename the two columns to source and target."
        )
    rest = [name for index, name in enumerate(rows) if index not in (first, second)]
    weights = [n for n in rest if _is_weight(n) or (headless and n == "column 3")]
    return ends, bool(weights), notes


def _unnamed_ends(rows: pd.DataFrame, headless: bool) -> tuple[int, int]:
    """The first two columns, unless one numbers the rows or is an arrow between the ends."""
    if rows.shape[1] < 3:
        return 0, 1
    name, middle = plain(rows.columns[0]), rows.iloc[:_SAMPLE, 1].unique()
    if not headless and name in (*ROW_NUMBERS, "id", "edgeid") and rows.iloc[:, 0].is_unique:
        return (0, 1) if name == "id" and _is_weight(rows.columns[2]) else (1, 2)
    is_arrow = len(middle) == 1 and not any(map(str.isalnum, middle[0]))
    is_relation = set(middle) <= {"pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp"}  # Cytoscape's SIF
    return (0, 2) if is_arrow or is_relation else (0, 1)


def _is_weight(name: str) -> bool:
    return plain(name) in ("weight", "weights", "value", "count")


def _check_is_edge_list(rows: pd.DataFrame, alone: bool) -> None:
    count, width = rows.shape
    filled = (rows.iloc[:_SAMPLE] != "").sum(axis=1)
    if width < 2:
        raise InputError("it has one column; an edge table needs two ids in each row.")
    if (
        alone
        and plain(rows.columns[0]) in IDS
        and rows.iloc[:, 0].is_unique
        and not rows.iloc[:, 1].isin(rows.iloc[:, 0]).any()
        and not (
            width > 2
            and rows.iloc[:, 1].isin(rows.iloc[:, 2]).any()
            and not is_number(rows.iloc[0, 1])
        )
    ):
        raise InputError("it looks like a node table. Add the edge table, with source and target.")
    if count == 2 and width > 4 and all(map(str.isdigit, rows.to_numpy().ravel())):
        raise InputError("it looks like PyG's edge_index, with two rows. Save one edge per row.")
    cells = rows.iloc[-_SAMPLE:, 1:].to_numpy()
    square = width > 2 and abs(count - width) <= 1
    labelled = square and rows.iloc[:, 0].tolist() == list(rows)[1:]
    if labelled or (
        square
        and np.isin(cells, ["0", "0.0", "1", "1.0", ""]).mean() > 0.8
        and (width > 3 or rows.iloc[:, 0].isin(["0", "1"]).all())
    ):
        raise InputError(
            "it looks like an adjacency matrix. Save one edge per row, or as Matrix Market."
        )
    if width > 3 and filled.nunique() > 2 and rows.columns[-1].startswith("column "):
        raise InputError(
            "its rows differ in length, like an adjacency list. Save one edge per row."
        )


def _id_column(rows: pd.DataFrame, known: set[str], asked: str | None) -> str:
    """The column that holds most of the edges' ids; among equals, one called id, or the first."""
    if asked is not None:
        return find_column(asked, list(rows))
    check_size(len(rows) // 2)
    candidates = [
        name for index, name in enumerate(rows) if index < 3 or plain(name) in IDS | NAMES
    ]

    def merit(name: str) -> tuple[bool, int, bool]:
        found = len(known.intersection(rows[name]))
        return plain(name) in IDS and found > len(known) / 2, found, not name.startswith("column ")

    return str(max(candidates, key=merit))


def _by_id(rows: pd.DataFrame, id_column: str) -> pd.DataFrame:
    if (rows[id_column] == "").any():
        row = " ".join(rows[rows[id_column] == ""].iloc[0])[:60].strip()
        raise InputError(f"the row {row!r} has no id in the column {id_column!r}.")
    if not rows[id_column].is_unique:
        rows = rows.drop_duplicates()
    twice = rows[id_column][rows[id_column].duplicated()]
    if len(twice):
        raise InputError(f"the node {twice.iloc[0]!r} is listed twice, with different values.")
    return rows.set_index(id_column)

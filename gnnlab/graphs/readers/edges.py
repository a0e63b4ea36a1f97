"""Which table holds the edges, and which of its rows are edges."""

import math
import re
from collections.abc import Callable

import numpy as np

from gnnlab.errors import InputError, counted
from gnnlab.graphs.graph import Array
from gnnlab.graphs.readers import headers
from gnnlab.graphs.readers.adjacency import LISTS, MATRIX, Edges, from_lists, from_matrix
from gnnlab.graphs.readers.ends import (
    EDGE_FILE,
    check_named,
    could_be_ends,
    ends_by_evidence,
    has_ids,
)
from gnnlab.graphs.readers.headers import (
    CLASSES,
    SAMPLE,
    WEIGHTS,
    as_ids,
    named_ends,
    plain,
)
from gnnlab.graphs.readers.numbers import ZEROS, is_number, matching
from gnnlab.graphs.readers.tables import Table
from gnnlab.settings import Settings

_NODE_FILE = re.compile(r"node|vert|label|attr|feat|class|target|content")


def of_one_graph(tables: list[Table], settings: Settings) -> list[Table]:
    """The edge table, and then the others but for those of another graph."""
    rivals, names = _likeliest(tables, settings.ends), [table.name for table in tables]
    if settings.edge_table is None and len(rivals) > 1:
        raise InputError(
            f"{rivals[0].name} and {rivals[1].name} could each be the edges. Set edge_table to one."
        )
    first = tables[names.index(headers.find_column(settings.edge_table or rivals[0].name, names))]
    others = [t for t in tables if t is not first and not (t.header and t.names == first.names)]
    for rival in rivals if first in rivals else ():
        theirs = _of_its_own_graph(rival, first, tables)
        others = [table for table in others if table not in theirs]
    return [first, *others]


def _of_its_own_graph(rival: Table, chosen: Table, tables: list[Table]) -> list[Table]:
    """de_edges has a graph of its own if de_nodes and fr_nodes differ as it and fr_edges do."""
    words = {table: frozenset(re.findall(r"\d+|[^\W\d_]+", table.stem)) for table in tables}
    swap, theirs = words[chosen] ^ words[rival], words[rival] - words[chosen]
    twins = [t for t in tables if swap and words[t] ^ swap in words.values()]
    if len(twins) <= 2 or headers.PART.search(" ".join(swap)):
        return []
    return [t for t in twins if words[t] & swap == theirs]


def _likeliest(tables: list[Table], ends: tuple[str, ...] | None) -> list[Table]:
    wanted = {plain(name) for name in ends or () if not name.isdigit()}
    signs: list[Callable[[Table], object]] = [
        lambda t: wanted <= {*map(plain, [*t.names, *t.cells[0]])},
        lambda t: named_ends(t.names) and not (has_ids(t) and _NODE_FILE.search(t.stem)),
        lambda t: len(could_be_ends(t)) > 1,
        lambda t: EDGE_FILE.search(t.stem) and not _NODE_FILE.search(t.stem),
        lambda t: not has_ids(t),
        lambda t: not _NODE_FILE.search(t.stem),
        lambda t: len(set(t.rows[:, 0])) < len(t.rows),
    ]
    for sign in signs:
        tables = (len(tables) > 1 and list(filter(sign, tables))) or tables
    return tables


def read_edges(
    table: Table, asked: tuple[str, ...] | None, known: set[str], notes: list[str]
) -> Edges:
    """`known` are the ids that the other tables may hold."""
    table.holds, layout = "edges", asked[0].lower() if asked and len(asked) == 1 else None
    if asked and len(asked) != 2 and layout not in (MATRIX, LISTS):
        raise InputError(f"ends must be two columns, or {MATRIX} or {LISTS}.")
    if layout == LISTS or (not asked and table.stem.endswith((".adjlist", ".sif"))):
        return from_lists(table)
    headers.take_if_named(table, asked or ())
    named, (count, width) = named_ends(table.names), table.rows.shape
    if (layout or not (asked or named)) and (matrix := from_matrix(table, layout == MATRIX)):
        return matrix
    if not (asked or named) and count == 2 < width - 2:
        index = np.column_stack([as_ids(row) for row in table.rows])
        if "".join(index.flat).isdigit():  # PyG's edge_index
            table.header, table.roles = table.header or 0, dict.fromkeys(table.names, "edge")
            return Edges(index)
    if named and not asked:
        check_named(table, named)
    pair = [table.names.index(headers.find_column(name, table.names)) for name in asked or ()]
    pair = pair or list(named or ends_by_evidence(table, known))
    if table.header is None:
        may_be_pandas = table.separator == "comma" and headers.counts_columns(table)
        _settle_header(table, pair, known)
        if may_be_pandas and not table.header:
            notes.append(
                f"The row 0,1 is an edge. If pandas wrote it, set header to {table.name}=1."
            )
    _drop_zeros(table, pair, notes)
    ends = np.column_stack([as_ids(table.rows[:, column]) for column in pair])
    if (lone := (ends == "").any(axis=1)).any():
        row = " ".join(table.rows[lone][0])[:60].strip()
        advice = " If nodes and edges share this table, split it." if not any(ends[lone][0]) else ""
        raise InputError(f"an edge needs two ids, and the row {row!r} has fewer.{advice}")
    _check_single(ends[:SAMPLE])
    table.roles = {table.names[pair[0]]: "end", table.names[pair[1]]: "end"}
    rest = {plain(name) for name in table.names if name not in table.roles}
    return Edges(ends, bool(rest & WEIGHTS) or ("column3" in rest and is_number(table.rows[0, 2])))


def _drop_zeros(table: Table, pair: list[int], notes: list[str]) -> None:
    """Rows whose weight is 0. Of a matrix with a row for each entry, that is the last column."""
    side = math.isqrt(len(table.rows))
    is_matrix = side**2 == len(table.rows) > 4 and len(set(table.rows[:, pair].flat)) == side
    is_matrix = is_matrix and len(set(map(tuple, table.rows[:, pair]))) == len(table.rows)
    others = [name for index, name in enumerate(table.names) if index not in pair]
    weights = [n for n in others if plain(n) in WEIGHTS] or (others[-1:] if is_matrix else [])
    for name in others:
        if name in weights and (zeros := matching(table[name], ZEROS)).any():
            table.rows = table.rows[~zeros]
            notes.append(f"Left out {counted(int(zeros.sum()), 'row')} whose {name} is 0.")
        elif plain(name) in CLASSES and matching(table[name], ("0",)).any():
            notes.append(f"Every row is an edge, also where its {name} is 0.")


def _check_single(ends: Array) -> None:
    firsts = set(ends[:, 0])
    lists = [
        cell
        for cell in ends[:, 1]
        if cell not in firsts and {*re.split(r"\s*[,;|]\s*", cell.strip("[]"))} <= firsts
    ]
    may_be_a_name = len(lists) == 1 and "," in lists[0]  # such as Paris, Texas
    if lists and not may_be_a_name:
        raise InputError(f"{lists[0][:60]!r} lists several nodes. Give each edge a row of its own.")


def _settle_header(table: Table, pair: list[int], known: set[str]) -> None:
    """A first row is data if it names a node that is found elsewhere."""
    first, count = table.rows[0], len(table.rows) - 1
    names = {name for column in pair for name in as_ids(table.rows[1:, column])}
    found = [cell in names or cell in known for cell in as_ids(first[pair])]
    # Some files open with the numbers of nodes and edges, and pandas' with those of the columns.
    has_counts = first[-1] == str(count) and first[0].isdigit() and int(first[0]) >= len(names) > 2
    as_pandas = count > 2 and table.separator == "comma" and headers.counts_columns(table)
    if (has_counts and not all(found)) or (not any(found) and (known or as_pandas)):
        return headers.take_first_row(table)
    stands_alone = not any(found) and len(names) < 1.5 * count  # as few of its edges do
    if (
        has_counts
        or (as_pandas and len(first) > 2)
        or (stands_alone and not is_number(first[pair[0]]))
    ):
        raise headers.header_question(table)
    table.header = 0

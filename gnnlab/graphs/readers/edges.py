"""Which table holds the edges, and where in it their ends are. In doubt, it asks."""

import re
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from gnnlab.errors import InputError, counted
from gnnlab.graphs.graph import Array
from gnnlab.graphs.readers import headers
from gnnlab.graphs.readers.headers import (
    CLASSES,
    IDS,
    NAMES,
    SAMPLE,
    WEIGHTS,
    as_ids,
    named_ends,
    plain,
)
from gnnlab.graphs.readers.numbers import is_fraction, is_number, is_value, matching, to_numbers
from gnnlab.graphs.readers.parsed import from_adjacency
from gnnlab.graphs.readers.source import check_size
from gnnlab.graphs.readers.tables import Table

MATRIX, LISTS = "matrix", "lists"  # as `ends`
MOST_COLUMNS = 30  # that are tried as ends
MARGIN = 1.5  # by which one pair of columns must share more names than any other
ROW_NUMBERS = {"unnamed0", "row", "no", "nr", "number", "index", "edgeid"}
_EDGE_FILE = re.compile(r"edge|link|cites|relation|ties|arcs|adj|_a\.txt|\.sif")
_NODE_FILE = re.compile(r"node|vert|label|attr|feat|class|target|content")


class Edges(NamedTuple):
    ends: Array  # (rows, 2) ids
    weighted: bool = False
    nodes: Array | None = None  # all of them, where the layout lists them
    by_position: bool = False  # whether its ids are only row numbers


def the_edge_table(tables: list[Table], asked: str | None, ends: tuple[str, ...] | None) -> Table:
    if asked is not None:
        names = [table.name for table in tables]
        return tables[names.index(headers.find_column(asked, names))]
    wanted = {plain(name) for name in ends or () if not name.isdigit()}
    signs: list[Callable[[Table], object]] = [
        lambda t: wanted <= {*map(plain, [*t.names, *t.cells[0]])},
        lambda t: named_ends(t.names) and not (_has_ids(t) and _NODE_FILE.search(t.stem)),
        lambda t: len(_could_be_ends(t)) > 1,
        lambda t: _EDGE_FILE.search(t.stem) and not _NODE_FILE.search(t.stem),
        lambda t: not _has_ids(t),
        lambda t: not _NODE_FILE.search(t.stem),
        lambda t: len(set(t.rows[:, 0])) < len(t.rows),
    ]
    for sign in signs:
        tables = (len(tables) > 1 and list(filter(sign, tables))) or tables
    if len(tables) > 1:
        raise InputError(
            f"{tables[0].name} and {tables[1].name} could each be the edges. Set edge_table to one."
        )
    return tables[0]


def read_edges(
    table: Table, asked: tuple[str, ...] | None, known: set[str], notes: list[str]
) -> Edges:
    """`known` are the ids that the other tables may hold."""
    table.holds, layout = "edges", asked[0].lower() if asked and len(asked) == 1 else None
    if asked and len(asked) != 2 and layout not in (MATRIX, LISTS):
        raise InputError(f"ends must be two columns, or {MATRIX} or {LISTS}.")
    if layout == LISTS or (not asked and table.stem.endswith((".adjlist", ".sif"))):
        return _lists(table)
    headers.take_if_named(table, asked or ())
    named, (count, width) = named_ends(table.names), table.rows.shape
    if (layout or not (asked or named)) and (matrix := _matrix(table, layout == MATRIX)):
        return matrix
    if not (asked or named) and count == 2 < width - 2 and "".join(table.rows.flat).isdigit():
        table.header, table.roles = table.header or 0, dict.fromkeys(table.names, "edge")
        return Edges(table.rows.T)  # PyG's edge_index
    pair = [table.names.index(headers.find_column(name, table.names)) for name in asked or ()]
    pair = pair or list(named or _ends_by_evidence(table, known))
    if table.header is None:
        may_be_pandas = table.separator == "comma" and headers.counts_columns(table)
        _settle_header(table, pair, known)
        if may_be_pandas and not table.header:
            notes.append(
                f"The row 0,1 is an edge. If pandas wrote it, set header to {table.name}=1."
            )
    for name in (name for index, name in enumerate(table.names) if index not in pair):
        if plain(name) in WEIGHTS and (zeros := matching(table[name], ("0", "-0"))).any():
            table.rows = table.rows[~zeros]
            notes.append(f"Left out {counted(int(zeros.sum()), 'row')} whose {name} is 0.")
        elif plain(name) in CLASSES and matching(table[name], ("0",)).any():
            notes.append(f"Every row is an edge, also where its {name} is 0.")
    ends = np.column_stack([as_ids(table.rows[:, column]) for column in pair])
    if (lone := (ends == "").any(axis=1)).any():
        row = " ".join(table.rows[lone][0])[:60].strip()
        advice = " If nodes and edges share this table, split it." if not any(ends[lone][0]) else ""
        raise InputError(f"an edge needs two ids, and the row {row!r} has fewer.{advice}")
    table.roles = {table.names[pair[0]]: "end", table.names[pair[1]]: "end"}
    rest = {plain(name) for name in table.names if name not in table.roles}
    return Edges(ends, bool(rest & WEIGHTS) or ("column3" in rest and is_number(table.rows[0, 2])))


def _has_ids(table: Table) -> bool:
    named = (name for name in table.names[:50] if plain(name) in IDS | NAMES)
    return any(len(set(table[name])) == len(table.rows) for name in named)


def _could_be_ends(table: Table) -> dict[int, set[str]]:
    """Each such column's names. Measurements, weights, arrows and row numbers are none."""
    found = {}
    for index, name in enumerate(table.names[:MOST_COLUMNS]):
        values, word = pd.unique(as_ids(table.rows[:, index])), plain(name)
        is_index = word in ROW_NUMBERS or (table.header and word == "column1")
        is_other = word in WEIGHTS | CLASSES or (is_index and len(values) == len(table.rows))
        is_arrow = not any(map(str.isalnum, "".join(values[:3])))
        if not (is_other or is_arrow or any(map(is_fraction, values[:SAMPLE]))):
            found[index] = set(values) - {""}
    return found


def _ends_by_evidence(table: Table, known: set[str]) -> tuple[int, int]:
    """The two columns that hold the other tables' ids, or that are drawn from one set of names."""
    top, names = table.rows[:SAMPLE], _could_be_ends(table)
    if len(table.names) < 2:
        raise InputError("it has one column; an edge table needs two ids in each row.")
    check_size(min(map(len, names.values()), default=0))
    if not table.header and len(names) > 2 and (table.rows[:, list(names)] == "").any():
        raise InputError(f"its rows differ in length. Set ends to {LISTS} for an adjacency list.")
    if not table.header and table.stem.endswith((".edgelist", ".edges", ".cites")):
        return 0, 1
    among = {i: values for i, values in names.items() if len(values & known) >= len(values) / 2}
    names = among if len(among) > 1 else names
    shared = {
        (i, j): len(names[i] & names[j]) / len(names[i] | names[j])
        for i, j in combinations(names, 2)
        if len(names) == 2 or np.mean(top[:, i] == top[:, j]) < 0.9  # and not one column twice
    }
    best = sorted(shared, key=shared.__getitem__, reverse=True)[:2]
    if len(among) == 2:
        return best[0]
    if best and all(shared[best[0]] > MARGIN * shared[other] for other in best[1:]):
        (i, j), overlap = best[0], shared[best[0]]
        # Numbers overlap by chance, so they must also stand where ends usually do.
        are_words = overlap > 0 and not all(map(is_number, top[:, i]))
        are_words &= len({*zip(top[:, i], top[:, j], strict=True)}) > len(top) / 3  # not classes
        # Users and films may each be numbered from 1.
        two_kinds = overlap and all(plain(table.names[k]).endswith("id") for k in (i, j))
        lead = [i, j] == [*names][:2] and not _has_ids(table) and (overlap > 0.2 or len(best) == 1)
        # A row for each name, with other values or few beside it, is what a node table has.
        as_nodes = len(names[i]) == len(table.rows) > 2 and not _EDGE_FILE.search(table.stem)
        if (are_words or (lead and not two_kinds)) and not (
            as_nodes and (not overlap or len(names[j]) <= len(names[i]) / 2)
        ):
            return i, j
    doubt = "which two columns hold an edge's ends?"
    if abs(len(table.rows) - len(table.names)) <= 2 < len(table.names) - 2 and not _has_ids(table):
        doubt = f"if it is an adjacency matrix, set ends to {MATRIX}. If not, {doubt}"
    elif not known and len(set(table.rows[:, 0])) == len(table.rows):
        doubt = "it may be a node table, which needs an edge table beside it. If not, " + doubt
    raise InputError(f"{doubt} Set ends to two of: {', '.join(table.names[:MOST_COLUMNS])}.")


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


def _lists(table: Table) -> Edges:
    """A node, then its neighbours. In SIF, the kind of relation stands between."""
    rows = table.rows if table.header == 0 else table.cells[table.header or 0 :]
    nodes = np.array([cell.removesuffix(":") for cell in rows[:, 0]], dtype=object)
    others = rows[:, 2 if (is_sif := table.stem.endswith(".sif")) else 1 :]
    if not is_sif and len(twice := nodes[pd.Index(nodes).duplicated()]):
        raise InputError(f"it is no plain adjacency list: two rows start with {twice[0]!r}.")
    table.header = table.header or 0
    table.roles = dict.fromkeys(table.names, "neighbour") | {table.names[0]: "id"}
    row, column = np.nonzero(others != "")
    ends = np.column_stack([nodes[row], others[row, column]])
    return Edges(ends, nodes=pd.unique(np.concatenate([nodes, ends[:, 1]])))


def _matrix(table: Table, asked: bool) -> Edges | None:
    """A square of numbers, perhaps with the nodes' names above and beside it."""
    (count, width), top = table.rows.shape, table.rows[:1, 1:].ravel().tolist()
    repeats_names = count > 3 and len(set(top)) == len(top) and top == table.rows[1:, 0].tolist()
    repeats_names |= (
        asked and count > 1 and is_number(table.rows[1, 0]) > is_number(table.rows[0, 0])
    )
    if table.header is None and (
        (count == width + 1 > 3 and headers.counts_columns(table)) or repeats_names
    ):
        headers.take_first_row(table)
        count -= 1
    has_names = width == count + 1 or len({*table.rows[:width, 0]} & {*table.names[1:]}) > 2
    beside = table.rows[:, 0].tolist() if has_names else []
    values, names = table.rows[:, bool(beside) :], table.names[bool(beside) :]
    by_name = len({*beside} & {*names}) > len(names) / 2 > 1 or sorted(beside) == sorted(names)
    is_square = len(names) == count > 1 and (asked or not any(map(is_number, beside)))
    if not ((by_name or is_square) and all(map(is_value, pd.unique(values.ravel())))):
        if asked:
            raise InputError("it is no square of numbers, as an adjacency matrix is.")
        return None
    matrix = np.nan_to_num(to_numbers(values, table.decimal, "the matrix"))
    if by_name:  # its rows and columns may come in any order, and lack a node
        rows, beside = beside, list(dict.fromkeys([*beside, *names]))
        matrix = (
            pd.DataFrame(matrix, rows, names).reindex(beside, columns=beside, fill_value=0).values
        )
    is_plain = (matrix == matrix.T).all() and len(set(matrix.diagonal())) == 1
    if not (asked or by_name or (count > 2 and (is_plain or np.isin(matrix, (0, 1)).all()))):
        return None
    found, table.header = from_adjacency(matrix), table.header or 0
    ids = np.array(beside or names, dtype=object) if table.header or beside else found.ids
    table.roles = dict.fromkeys(table.names, "matrix")
    return Edges(ids[found.pairs], found.weighted, ids, ids.tolist() == found.ids.tolist())

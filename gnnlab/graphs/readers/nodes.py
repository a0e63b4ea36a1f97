"""Tables as one graph: the edges, and the node tables joined to them by id or by row."""

import re

import numpy as np
import pandas as pd

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array
from gnnlab.graphs.readers import headers
from gnnlab.graphs.readers.adjacency import Edges
from gnnlab.graphs.readers.edges import of_one_graph, read_edges
from gnnlab.graphs.readers.headers import CLASSES, IDS, PART, SAMPLE, as_ids, is_unnamed, plain
from gnnlab.graphs.readers.numbers import is_fraction, is_number, is_value, to_numbers
from gnnlab.graphs.readers.parsed import Parsed, class_column, linked
from gnnlab.graphs.readers.source import blame, check_size
from gnnlab.graphs.readers.tables import Table
from gnnlab.graphs.readers.totals import drop_totals
from gnnlab.settings import Settings

ROW_IDS = {"row0": 0, "row1": 1}  # as `id_column`: the first row is that node
# In OGB's and TU's folders.
_NOT_OF_NODES = re.compile(r"^num-|(?<!l)edge.?(feat|label|attr)")
_OF_GRAPHS = re.compile("graph_(ind|lab|attr)")
_LABELS, _FEATURES = re.compile(r"label|class|target|^y\W"), re.compile(r"feat|attr|emb|^x\W")
_DUMMY = re.compile(r"(class|label|target|y)_", re.I)  # as pandas.get_dummies names them
_OF_NODES = re.compile(f"node|{_LABELS.pattern}|{_FEATURES.pattern}")


def read_tables(tables: list[Table], settings: Settings) -> Parsed:
    notes: list[str] = []
    for table in tables:
        drop_totals(table, notes)
    first, *others = of_one_graph([*filter(_may_be_useful, tables)] or tables, settings)
    others.sort(key=lambda table: bool(PART.search(table.stem)))
    headed = [t for t in others if PART.search(t.stem) and headers.counts_columns(t)]
    for table in headed if len(headed) > 1 and all(map(_distinct, headed)) else ():
        headers.take_first_row(table)  # node 0 is not in two parts, so pandas wrote that
    known = {
        cell
        for table in others
        for name in _distinct(table)
        for cell in as_ids(table[name])[table.header is None :]
    }
    with blame(first.name):
        edges = read_edges(first, settings.ends, known, notes)
    used = set(edges.ends.ravel() if edges.nodes is None else edges.nodes) if others else set()
    listed: dict[Table, Array] = {}
    for table in others:
        with blame(table.name):
            if (ids := _ids_of(table, used, edges, settings)) is not None:
                listed[table], table.holds = _once_each(table, ids), "nodes"
    by_row = next((table for table in listed if "id" not in table.roles.values()), None)
    for table, ids in listed.items():
        if by_row and len(ids) == len(by_row.rows) and (ids != listed[by_row]).any():
            raise InputError(
                f"{by_row.name} has no ids, and {table.name} lists the nodes in an order of its "
                "own. Give both an id column."
            )
    everyone = [*listed.values(), *([] if edges.nodes is None else [edges.nodes])]
    nodes = pd.Index(pd.unique(np.concatenate(everyone))) if everyone else None
    parsed = linked(None if nodes is None else nodes.to_numpy(), edges.ends)
    for table, ids in listed.items():
        with blame(table.name):
            _join(parsed, table, nodes, ids)
    notes += [f"Left out {t.name}: it is no table of these nodes." for t in tables if not t.roles]
    parsed.weighted, parsed.tables, parsed.notes = edges.weighted, tables, notes + parsed.notes
    return parsed


def _may_be_useful(table: Table) -> bool:
    is_of_graphs = _OF_GRAPHS.search(table.stem) and IDS.isdisjoint(map(plain, table.names))
    return not (is_of_graphs or _NOT_OF_NODES.search(table.stem))


def _distinct(table: Table) -> list[str]:
    """The columns that could name the nodes. A lone column of numbers is their values."""
    top = table.rows[:SAMPLE]
    if len(table.names) == 1 and is_number(table.cells[-1, 0]) and not PART.search(table.stem):
        return [name for name in table.names if plain(name) in IDS]
    least = max(0.7 * len(top), len(top) - 20)
    return [
        name
        for name, cells in zip(table.names, top.T, strict=True)
        if plain(name) in IDS or (len(set(cells)) > least and not any(map(is_fraction, cells[:9])))
    ]


def _ids_of(table: Table, used: set[str], edges: Edges, settings: Settings) -> Array | None:
    """From the column that holds the edges' ids, or else from the rows' positions."""
    asked = settings.id_column
    if not len(table.rows):
        raise InputError("it has a header, but no rows.")
    check_size(len(table.rows) // 2)
    headers.take_if_named(table, [asked, settings.label])
    if asked in ROW_IDS and not PART.search(table.stem):
        return _by_row(table, used, ROW_IDS[asked])
    best = _id_columns(table, used)
    if (
        asked
        and asked not in ROW_IDS
        and (not best or plain(asked) in map(plain, table.names) or asked.isdigit())
    ):
        return _from_column(table, headers.find_column(asked, table.names), used, asked=True)
    if (
        edges.by_position
        and len(table.rows) == len(used)
        and not (best and {*table[best[0]]} == used)
    ):
        return _by_row(table, used, 0)
    if len({tuple(as_ids(table[name])) for name in best}) > 1:
        raise InputError(f"both {best[0]!r} and {best[1]!r} hold the edges' ids. Set id_column.")
    if best:
        return _from_column(table, best[0], used, asked=False)
    is_mask = PART.search(table.stem) and len(table.names) == 1 and is_value(table.rows[-1, 0])
    if table.sheet and not (_OF_NODES.search(table.stem) or is_mask):
        return None
    own_ids = [n for n in _distinct(table) if n == table.names[0] or plain(n) in IDS]
    if own_ids or not all(map(str.isdigit, used)):
        raise InputError(
            f"no id in the edges, such as {min(used, default='')!r}, names one of its rows. Set "
            f"id_column to a column or, if each row is a node in order, to {' or '.join(ROW_IDS)}."
        )
    return _by_row(table, used, None)


def _id_columns(table: Table, used: set[str]) -> list[str]:
    """Those that hold the most of the edges' ids. Among near equals, a name such as id decides."""
    found = {name: len(used.intersection(as_ids(table[name]))) for name in _distinct(table)}
    usual = [name for name in found if name == table.names[0] or plain(name) in IDS]
    least = min(len(used), len(table.rows))
    fitting = [name for name in found if found[name] >= (0.5 if name in usual else 0.9) * least]
    near = [name for name in fitting if found[name] >= 0.9 * max(map(found.__getitem__, fitting))]
    named = [name for name in near if not is_unnamed(name)]
    return [name for name in near if plain(name) in IDS] or named or near


def _from_column(table: Table, name: str, used: set[str], asked: bool) -> Array:
    column, top = table.names.index(name), table.rows[:SAMPLE, :50]
    if table.header is None and top[0, 0] == str(len(table.rows) - 1) and not top[0, -1]:
        headers.take_first_row(table)  # as word2vec's files open with their size
    elif table.header is None and as_ids(top[:1, column])[0] not in used:
        # It is a node without edges if it is like the others, and a header if it is not.
        if headers.heads_classes(table):
            headers.take_first_row(table)
        elif not is_number(top[0, column]) and all(cells[0] not in cells[1:] for cells in top.T):
            raise headers.header_question(table)
    elif headers.counts_columns(table) and "0" in top[1:, 0]:
        headers.take_first_row(table)
    table.header, ids = table.header or 0, as_ids(table.rows[:, column])
    if "" in ids:
        row = " ".join(table.rows[ids == ""][0])[:60].strip()
        raise InputError(f"the row {row!r} has no id in the column {table.names[column]!r}.")
    unlisted, past_the_end = used.difference(ids), str(len(ids))
    for first, missing, spare in ((0, "0", past_the_end), (1, past_the_end, "0")):
        if not asked and unlisted == {missing} and spare in ids and spare not in used:
            raise InputError(
                f"its ids start at {1 - first}, and the edges' at {first}. Set id_column to "
                f"row{first} if its first row is node {first}, or else to {table.names[column]}."
            )
    table.roles[table.names[column]] = "id"
    return ids


def _by_row(table: Table, used: set[str], first: int | None) -> Array:
    highest = max((int(name) for name in used if name.isdigit()), default=0)
    is_worded = not any(map(is_value, table.rows[0]))
    if headers.counts_columns(table):
        if len(table.names) > 2:
            headers.take_first_row(table)
        elif len(table.rows) == highest + 1 + ("0" in used):
            raise headers.header_question(table)
    elif table.header is None and is_worded and headers.heads_classes(table):
        spare = len(table.rows) - highest - ("0" in used if first is None else 1 - first)
        if spare > 1:  # with nodes that have no edges, the count proves nothing
            raise headers.header_question(table)
        if spare == 1:
            headers.take_first_row(table)
    count, table.header = len(table.rows), table.header or 0
    if first is None:
        first = 0 if "0" in used else 1 if highest == count else None
    if first is None or highest >= count + first:
        raise InputError(
            f"it has no ids, and {count:,} rows for edges that name nodes up to {highest:,}. If "
            f"each row is a node, set id_column to {' or '.join(ROW_IDS)}."
        )
    return np.arange(first, first + count).astype(str).astype(object)


def _once_each(table: Table, ids: Array) -> Array:
    if len(set(ids)) < len(ids):
        kept = ~pd.DataFrame(table.rows).duplicated().to_numpy()
        table.rows, ids = table.rows[kept], ids[kept]
        if len(twice := ids[pd.Index(ids).duplicated()]):
            raise InputError(f"the node {twice[0]!r} is listed twice, with different values.")
    return ids


def _join(parsed: Parsed, table: Table, nodes: pd.Index, ids: Array) -> None:
    """Where a table has no header, its file's name may say what it holds."""
    own = {
        n: cells for n, cells in zip(table.names, table.rows.T, strict=True) if n not in table.roles
    }
    if table.header:
        own.pop("column 1", None)  # an exported index
    nameless = all(is_unnamed(name) or name.isdigit() for name in own)
    is_linqs, part = table.stem.endswith(".content"), PART.search(table.stem)
    labels = nameless and bool(own) and (is_linqs or _LABELS.search(table.stem))
    features = nameless and (is_linqs or _FEATURES.search(table.stem))
    dummies = [*own] if labels and not features else [*filter(_DUMMY.match, own)]
    if len(dummies) > 1 and np.isin([own[n] for n in dummies], ["0", "1", "False", "True"]).all():
        places = class_column(to_numbers(np.column_stack([own.pop(n) for n in dummies]), ".", "it"))
        names = {str(index): name.partition("_")[2] for index, name in enumerate(dummies)}
        own["class"] = np.array([names.get(place) or place for place in places], dtype=object)
        table.roles |= dict.fromkeys(dummies, "class")
    is_of_values = labels or features or not CLASSES.isdisjoint(map(plain, own))
    has_everyone = own and len(ids) == len(parsed.ids)  # as test_nodes.csv, which is no part
    if part and "id" in table.roles.values() and not has_everyone:
        own[f"{part[1]}_mask"] = np.full(len(ids), "1", dtype=object)
    elif part and len(own) == 1 and ("mask" in table.stem or not is_of_values):
        own = {f"{part[1]}_mask": own.popitem()[1]}
    places, last = nodes.get_indexer(ids), next(reversed(own), None)
    for local, cells in own.items():
        column = np.full(len(nodes), "", dtype=object)
        column[places], name = cells, local
        if is_linqs and local == last:
            name = "class"
        elif name in parsed.columns and (earlier := parsed.columns[name])[places].any():
            agrees = (earlier[places] == cells).all() and not nameless
            name = name if agrees else f"{name} of {table.name}"
        parsed.columns[name] = np.where(column == "", parsed.columns.get(name, ""), column)
        parsed.homes[name], table.roles[local] = (table, local), "left out"
        if labels and local == last and (features or len(own) == 1):
            parsed.label = name
        elif features:
            parsed.features.add(name)

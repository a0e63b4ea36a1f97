"""Make a simple, undirected Graph from what a file says, and note each thing that changed."""

import re
import unicodedata

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gnnlab.errors import InputError, counted
from gnnlab.graphs.communities import COMMUNITIES, with_communities
from gnnlab.graphs.gaps import with_gaps_filled
from gnnlab.graphs.graph import (
    UNLABELLED,
    Array,
    Graph,
    Matrix,
    Reading,
    Split,
    no_features,
    simple_edges,
)
from gnnlab.graphs.readers.columns import (
    NAME,
    NUMBERS,
    SPLIT,
    VECTORS,
    WORDS,
    Roles,
    choose_roles,
    splits_of,
)
from gnnlab.graphs.readers.numbers import MISSING, as_whole, is_value, to_numbers, to_vectors
from gnnlab.graphs.readers.parsed import Parsed
from gnnlab.graphs.readers.source import MAX_CLASSES, MAX_EDGES, check_limit, check_size
from gnnlab.graphs.splits import completed, draw_split, labelled_parts
from gnnlab.settings import Settings

SMALL_CLASS = 3
_UNKNOWN = {"unknown", "unlabelled", "unlabeled", "missing"}


def assemble(name: str, parsed: Parsed, settings: Settings) -> Graph:
    size = len(parsed.ids)
    check_size(size, len(parsed.pairs))
    if size == 0:
        raise InputError("it holds no nodes.")
    notes = list(parsed.notes)
    edges = _edges(parsed, notes)
    roles = choose_roles(parsed, settings)
    class_names: tuple[str, ...] = ()
    labels, question = np.full(size, UNLABELLED), ""
    if roles.label is not None:
        cells = parsed.columns[roles.label]
        labels, class_names = _classes(cells, size, roles.label)
        if len(gaps := cells[labels[: len(cells)] == UNLABELLED]):
            notes.append(f"No class for {counted(len(gaps), 'node')}: unlabelled, and in no split.")
        if marks := [repr(mark) for mark in pd.unique(gaps) if mark]:
            notes.append(f"Taken to mean no class: {', '.join(marks[:8])}.")
    elif roles.label_choices and settings.label is None:
        options = ", ".join(map(repr, roles.label_choices[:8]))
        question = f"Which column is the class? Set label to one of: {options}."
    features = _features(parsed, roles, notes)
    splits = splits_of(parsed, roles) if class_names else []
    split = _split(splits, labels, settings.split, notes)
    counts = np.bincount(labels[labels != UNLABELLED], minlength=len(class_names))
    if small := [n for n, count in zip(class_names, counts, strict=True) if count < SMALL_CLASS]:
        listed = ", ".join(map(repr, small[:8]))
        notes.append(f"Too small a class to be in all of training, validation and test: {listed}.")
    twins = parsed.ids[pd.Index([name.casefold() for name in parsed.ids]).duplicated(keep=False)]
    if len(twins):
        pair = " and ".join(map(repr, sorted(twins, key=str.casefold)[:2]))
        notes.append(f"{pair} differ only in letter case, and are two nodes.")
    display = None
    if named := [n for n, kind in roles.kinds.items() if kind == NAME and n != roles.label]:
        given, display = parsed.columns[named[0]], parsed.ids.copy()
        display[: len(given)] = np.where(given != "", given, display[: len(given)])
    graph = Graph(
        name, edges, features, labels, class_names, parsed.ids, split, display,
        notes=tuple(notes), reading=_reading(parsed, roles, question, len(splits)),
    )  # fmt: skip
    detect = roles.label is None and (settings.label or "").lower() == COMMUNITIES
    return with_communities(graph) if detect else graph


def _reading(parsed: Parsed, roles: Roles, question: str, splits: int) -> Reading:
    used = {name: kind for name, kind in roles.kinds.items() if kind in (SPLIT, NAME)}
    used |= dict.fromkeys(roles.features, "feature") | {roles.label or "": "class"}
    for name, (table, local) in parsed.homes.items():
        table.roles[local] = used.get(name, "left out")
    left_out = {name: kind for name, kind in roles.kinds.items() if name not in used}
    left_out |= {
        name: "not chosen" for name, kind in left_out.items() if kind in (NUMBERS, VECTORS)
    }
    tables = tuple(table.described() for table in parsed.tables)
    return Reading(roles.label, tuple(roles.features), left_out, tables, question, splits)


def _edges(parsed: Parsed, notes: list[str]) -> Array:
    pairs = np.asarray(parsed.pairs).reshape(-1, 2)
    if len(pairs) and (pairs.min() < 0 or pairs.max() >= len(parsed.ids) or (pairs % 1).any()):
        raise InputError(f"an edge names a node outside 0 to {len(parsed.ids) - 1}.")
    edges = simple_edges(pairs, len(parsed.ids))
    check_limit(len(edges), MAX_EDGES, "edges")
    loops = int((pairs[:, 0] == pairs[:, 1]).sum())
    if repeats := len(pairs) - loops - len(edges):
        notes.append(f"Merged {counted(repeats, 'duplicate edge')} (same or reverse direction).")
    if loops:
        notes.append(f"Dropped {counted(loops, 'self-loop')}.")
    if parsed.weighted:
        notes.append("Ignored the edge weights: every edge counts as 1.")
    return edges


def _classes(cells: Array, size: int, column: str) -> tuple[Array, tuple[str, ...]]:
    """Class numbers and names. "Blue" and "blue." are one class, as are "1" and "1.0"."""
    codes, typed = pd.factorize(cells)
    spelled = [as_whole(" ".join(unicodedata.normalize("NFKC", text).split())) for text in typed]
    keys = [text.casefold().rstrip(".") for text in spelled]
    numeric = all(is_value(key) or key in _UNKNOWN for key in keys)
    # Among words, "none" may be a class; so may NA among two-letter codes, and - beside +.
    codes_only = all(len(text) in (0, 2) and text.upper() == text for text in spelled)
    meant = {
        word
        for word, is_class in (("none", True), ("na", codes_only), ("-", "+" in keys))
        if is_class
    }
    gaps = MISSING | _UNKNOWN if numeric else (MISSING | _UNKNOWN) - meant - {"unknown"}
    # One negative number marks the unlabelled, unless the classes are −1 and 1.
    negative = {key for key in keys if re.fullmatch(r"-\d+", key)}
    if len(negative) == 1 and {key.lstrip("+") for key in set(keys) - gaps} != {"-1", "1"}:
        gaps |= negative
    names = {
        key: text for key, text in zip(keys[::-1], spelled[::-1], strict=True) if key not in gaps
    }
    if len(names) > MAX_CLASSES:
        raise InputError(
            f"the column {column!r} has {len(names):,} values; the limit is {MAX_CLASSES} classes."
        )
    order = sorted(
        names, key=lambda key: (key[0] != "-", len(key), key) if numeric else (0, 0, key)
    )
    number = {key: index for index, key in enumerate(order)}
    labels = np.full(size, UNLABELLED)
    labels[: len(cells)] = np.array([number.get(key, UNLABELLED) for key in keys])[codes]
    return labels, tuple(names[key] for key in order)


def _features(parsed: Parsed, roles: Roles, notes: list[str]) -> Matrix:
    size = len(parsed.ids)
    blocks = [_feature_block(parsed, name, roles.kinds[name]) for name in roles.features]
    if not sum(block.shape[1] for block in blocks):
        notes.append("No features: each node gets a one-hot identity.")
        return no_features(size)
    if any(map(sp.issparse, blocks)):
        given = sp.hstack(list(map(sp.csr_array, blocks)), format="csr")
    else:
        given = blocks[0] if len(blocks) == 1 else np.hstack(blocks)
    if given.ndim != 2 or given.shape[0] > size:
        raise InputError(f"the features have shape {given.shape}, for {size:,} nodes.")
    return with_gaps_filled(given, size, notes)


def _feature_block(parsed: Parsed, name: str, kind: str) -> Matrix:
    """Vectors, a column of numbers, or one column per word."""
    if name in parsed.blocks:
        return parsed.blocks[name]
    cells, where, (table, _) = (
        parsed.columns[name],
        f"the column {name!r}",
        parsed.homes.get(name, (None, "")),
    )
    if kind == VECTORS:
        as_indices = "amount" in name or bool(table and table.name.lower().endswith(".json"))
        return to_vectors(cells, where, as_indices)
    typed = (text for text in pd.unique(cells)[:200] if text.lower() not in MISSING)
    if kind == WORDS or (kind != NUMBERS and not any(map(is_value, typed))):
        codes, words = pd.factorize(cells)
        check_limit(len(words), MAX_CLASSES, f"different words in {where}")
        return np.eye(len(words))[codes]
    return to_numbers(cells, table.decimal if table else ".", where)[:, None]


def _split(splits: list[Split], labels: Array, which: int, notes: list[str]) -> Split:
    if which >= max(len(splits), 1) and (labels != UNLABELLED).any():
        raise InputError(f"it has no split {which}; the last is {max(len(splits), 1) - 1}.")
    if splits:
        split = labelled_parts(splits[which], labels)
        if any(map(len, split)):
            split, drawn = completed(labels, split)
            notes += [
                "Using its own split" + f" {which} of {len(splits)}" * (len(splits) > 1) + ".",
                *drawn,
            ]
            return split
    return draw_split(labels, notes)

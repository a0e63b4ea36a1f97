"""Make a simple, undirected Graph from what a file says, and note each thing that changed."""

import re
import unicodedata

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gnnlab.errors import InputError, counted
from gnnlab.graphs.communities import COMMUNITIES, with_communities
from gnnlab.graphs.features import SPARSE_BELOW
from gnnlab.graphs.graph import (
    ASK_FOR_CLASS,
    UNLABELLED,
    Array,
    Graph,
    Matrix,
    Split,
    no_features,
    simple_edges,
)
from gnnlab.graphs.readers.columns import Roles, choose_roles
from gnnlab.graphs.readers.numbers import MISSING, is_value, to_numbers, without_thousands_points
from gnnlab.graphs.readers.parsed import Parsed
from gnnlab.graphs.readers.source import MAX_CLASSES, MAX_EDGES, check_limit, check_size
from gnnlab.graphs.splits import completed, draw_split
from gnnlab.settings import Settings

SMALL_CLASS = 3
FLOAT32_LIMIT = 1e30


def assemble(name: str, parsed: Parsed, settings: Settings) -> Graph:
    size = len(parsed.ids)
    check_size(size, len(parsed.pairs))
    if size == 0:
        raise InputError("it holds no nodes.")
    notes = list(parsed.notes)
    edges = _edges(parsed, notes)
    roles = choose_roles(parsed, settings)
    if roles.label is not None:
        labels, class_names = _classes(parsed.columns[roles.label].to_numpy(), size, roles.label)
        notes.append(f"The classes come from the column {roles.label!r}.")
        if gaps := int((labels[: len(parsed.columns)] == UNLABELLED).sum()):
            notes.append(f"No class for {counted(gaps, 'node')}: unlabelled, and in no split.")
    else:
        labels, class_names = np.full(size, UNLABELLED), ()
        if roles.label_choices and settings.label is None:
            options = ", ".join(map(repr, roles.label_choices[:8]))
            notes.append(f"{ASK_FOR_CLASS} Set label to one of: {options}.")
    features = _features(parsed, roles, notes)
    split = _split(parsed, labels, settings.split, notes)
    counts = np.bincount(labels[labels != UNLABELLED], minlength=len(class_names))
    if small := [n for n, count in zip(class_names, counts, strict=True) if count < SMALL_CLASS]:
        notes.append(
            f"Too small a class to be in all of training, validation and test: "
            f"{', '.join(map(repr, small[:8]))}."
        )
    display = None
    if roles.display_name is not None:
        given = parsed.columns[roles.display_name].to_numpy()
        display = parsed.ids.copy()
        display[: len(given)] = np.where(given != "", given, display[: len(given)])
    graph = Graph(
        name, edges, features, labels, class_names, parsed.ids, split, display, notes=tuple(notes)
    )
    detect = roles.label is None and (settings.label or "").lower() == COMMUNITIES
    return with_communities(graph) if detect else graph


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
    spelled = [" ".join(unicodedata.normalize("NFKC", text).split()) for text in typed]
    spelled = [re.sub(r"^(-?\d+)[.,]0*$", r"\1", text) for text in spelled]
    keys = [text.casefold().rstrip(".") for text in spelled]
    numeric = all(map(is_value, spelled))
    # Among words, "none" may be a class; so may NA among two-letter codes, and - beside +.
    codes_only = all(len(text) in (0, 2) and text.upper() == text for text in spelled)
    meant = {
        word
        for word, is_class in (("none", True), ("na", codes_only), ("-", "+" in keys))
        if is_class
    }
    gaps = MISSING if numeric else MISSING - meant
    names = {
        key: text for key, text in zip(keys[::-1], spelled[::-1], strict=True) if key not in gaps
    }
    if len(names) > MAX_CLASSES:
        raise InputError(
            f"the column {column!r} has {len(names):,} values; the limit is {MAX_CLASSES} classes."
        )
    order = sorted(names, key=lambda key: (len(key), key) if numeric else (0, key))
    number = {key: index for index, key in enumerate(order)}
    labels = np.full(size, UNLABELLED)
    labels[: len(cells)] = np.array([number.get(key, UNLABELLED) for key in keys])[codes]
    return labels, tuple(names[key] for key in order)


def _features(parsed: Parsed, roles: Roles, notes: list[str]) -> Matrix:
    size = len(parsed.ids)
    given = parsed.features
    if roles.features:
        columns = without_thousands_points(parsed.columns[list(roles.features)])
        given = np.column_stack(
            [_feature_column(columns[name], parsed.decimal_comma) for name in columns]
        )
    if given is None or given.shape[1] == 0:
        notes.append("No features: each node gets a one-hot identity.")
        return no_features(size)
    if given.ndim != 2 or given.shape[0] > size:
        raise InputError(f"the features have shape {given.shape}, for {size:,} nodes.")
    values = given.data if sp.issparse(given) else given
    gaps = ~(np.abs(values) < FLOAT32_LIMIT)
    if gaps.any():
        notes.append(f"Filled {counted(int(gaps.sum()), 'missing feature value')}.")
    if sp.issparse(given) or np.count_nonzero(given) < SPARSE_BELOW * given.size:
        words = sp.csr_array(given, dtype=np.float64, copy=True)
        words.data[~(np.abs(words.data) < FLOAT32_LIMIT)] = 0
        words.resize((size, given.shape[1]))
        words.sum_duplicates()
        words.eliminate_zeros()
        return sp.csr_array(words, dtype=np.float32)
    # A gap, or a node without a row, takes its column's mean.
    means = np.where(gaps, 0, given).sum(axis=0, dtype=float) / np.maximum((~gaps).sum(axis=0), 1)
    filled = np.tile(means.astype(np.result_type(given.dtype, np.float32)), (size, 1))
    np.copyto(filled[: len(given)], given, where=~gaps)
    return filled


def _feature_column(column: pd.Series, decimal_comma: bool | None) -> Array:
    """A column of numbers, or one column per word where it holds only words."""
    cells = column.to_numpy()
    codes, distinct = pd.factorize(cells)
    if len(distinct) <= MAX_CLASSES and not any(is_value(t) for t in distinct if t):
        return np.eye(len(distinct))[codes]
    return to_numbers(cells, decimal_comma, f"the column {column.name!r}")


def _split(parsed: Parsed, labels: Array, which: int, notes: list[str]) -> Split:
    if which >= max(len(parsed.splits), 1):
        raise InputError(f"it has no split {which}; the last is {max(len(parsed.splits), 1) - 1}.")
    if parsed.splits:
        split = Split(*(part[labels[part] != UNLABELLED] for part in parsed.splits[which]))
        nodes = np.concatenate(split)
        if len(np.unique(nodes)) < len(nodes):
            raise InputError("its training, validation and test nodes overlap.")
        if len(nodes):
            split, drawn = completed(labels, split)
            notes += [f"Using its own split {which} of {len(parsed.splits)}.", *drawn]
            return split
    return draw_split(labels)

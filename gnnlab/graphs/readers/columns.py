"""Each node column's role: the class, a feature, a part of the split, or left out, and why."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from gnnlab.errors import InputError
from gnnlab.graphs.communities import COMMUNITIES
from gnnlab.graphs.graph import Array, Split
from gnnlab.graphs.readers.ends import ROW_NUMBERS
from gnnlab.graphs.readers.headers import CLASSES, IDS, NAMES, find_column, plain
from gnnlab.graphs.readers.numbers import (
    MISSING,
    as_whole,
    is_fraction,
    is_list,
    is_number,
    is_value,
    matching,
)
from gnnlab.graphs.readers.parsed import Parsed
from gnnlab.graphs.readers.source import MAX_CLASSES
from gnnlab.settings import Settings

NO_LABEL = "none"
NUMBERS, VECTORS, WORDS, NAME, SPLIT = "numbers", "vectors", "words", "name", "split"
_PARTS = {"train": 0, "training": 0, "val": 1, "valid": 1, "validation": 1, "dev": 1, "test": 2}
_NO_PART = MISSING | {"unused", "other", "unlabelled", "unlabeled"}
_MASK = re.compile(rf"(?:is|in|mask)?({'|'.join(_PARTS)})(?:mask|set)?(\d*)")
_TRUE, _FALSE = {"1", "true", "yes", "x"}, {"0", "false", "no"}
_DRAWING = re.compile(r"pos(ition|[xy])?|viz|graphics|timeset|[fvp][xy]|[xy](pos|coord)|shapetype")
_LOOKS = {"color", "colour", "shape", "fill"}  # drawing data if they are words
_VECTOR = re.compile(r"feat(ure)?s?|emb(edding)?s?|vec(tor)?s?")
_COUNTED = [str(number) for number in range(21)]
_COUNT = re.compile(r"degree|count|size|age|year|weight|rank|score|^n(um)?$")


@dataclass
class Roles:
    kinds: dict[str, str]  # what each column holds, or else why it is of no use
    label: str | None = None
    label_choices: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)


def choose_roles(parsed: Parsed, settings: Settings) -> Roles:
    """The user's choice of columns where they made one, and otherwise the certain one, if any."""
    columns = parsed.columns
    values = {
        n: [c for c in pd.unique(cells) if c.lower() not in MISSING] for n, cells in columns.items()
    }
    numbers = Counter(mask[2] for name in columns if (mask := _MASK.fullmatch(plain(name))))
    splits = {number for number, parts in numbers.items() if parts > 1}
    kinds = {n: _kind(n, columns[n], values[n], n == parsed.label, splits) for n in columns}
    kinds |= dict.fromkeys(_drawn_with(kinds, values), "drawing data") | dict.fromkeys(
        parsed.blocks, VECTORS
    )
    kinds |= {name: "drawing data" for name in parsed.blocks if _DRAWING.fullmatch(plain(name))}
    roles = Roles(kinds)
    for name in (n for n in columns if kinds[n] in (NUMBERS, WORDS) and n not in parsed.features):
        is_named, count = _is_called_class(name, parsed) or name == parsed.label, len(values[name])
        if count <= MAX_CLASSES and not any(map(is_fraction, values[name])):
            if is_named or 2 <= count <= max(
                len(columns[name]) / 2, min(len(columns[name]) - 1, 4)
            ):
                roles.label_choices.append(name)
        elif is_named and kinds[name] == NUMBERS:
            kinds[name] = "measurements, and gnnlab only classifies"
    if settings.label is None:
        roles.label = _certain_class(parsed, roles, values)
    elif settings.label in columns or settings.label.lower() not in (COMMUNITIES, NO_LABEL):
        roles.label = find_column(settings.label, list(columns))
    if settings.feature_columns is not None:
        roles.features = [find_column(name, list(kinds)) for name in settings.feature_columns]
        if roles.label in roles.features:
            raise InputError(f"the class column {roles.label!r} cannot also be a feature.")
        return roles
    # While one of a few columns may yet turn out to be the class, none of them is a feature.
    in_doubt = settings.label is None and roles.label is None and len(roles.label_choices) <= 3
    for name in roles.label_choices:
        if roles.label and kinds[name] == NUMBERS and _follows(columns[name], columns[roles.label]):
            kinds[name] = "a copy of the class"
        elif in_doubt or _is_called_class(name, parsed) or name == parsed.label:
            kinds[name] = "perhaps the class"
    roles.features = [n for n in kinds if kinds[n] in (NUMBERS, VECTORS) and n != roles.label]
    return roles


def splits_of(parsed: Parsed, roles: Roles) -> list[Split]:
    """One from the masks of each number, and one from each column that names the parts."""
    masks: dict[str, list[Array]] = defaultdict(lambda: [np.empty(0, dtype=int)] * 3)
    found = []
    for name in (name for name, kind in roles.kinds.items() if kind == SPLIT):
        cells = np.char.lower(parsed.columns[name].astype(str))
        if mask := _MASK.fullmatch(plain(name)):
            masks[mask[2]][_PARTS[mask[1]]] = np.flatnonzero(matching(cells, _TRUE))
        else:
            parts = np.array([_PARTS.get(cell, -1) for cell in cells])
            found.append(Split(*(np.flatnonzero(parts == part) for part in range(3))))
    return [
        *(Split(*parts) for parts in masks.values() if any(map(len, parts))),
        *found,
        *parsed.splits,
    ]


def _kind(name: str, cells: Array, values: list[str], is_label: bool, splits: set[str]) -> str:
    word, sample = plain(name), [value.lower() for value in values[:200]]
    mask = _MASK.fullmatch(word)
    # Without another part of that number, test1 is as likely a school's.
    is_mask = mask and mask[2] in ("", *splits) and {*map(as_whole, sample)} <= _TRUE | _FALSE
    if is_mask or ({*sample} & _PARTS.keys() and {*sample} <= _PARTS.keys() | _NO_PART):
        return SPLIT
    if word in ("split", "fold") or (_MASK.match(word) and "mask" in word):
        return "a split, but not in the words train, val and test"
    is_distinct = word == "label" and len(values) > min(MAX_CLASSES, 0.9 * (cells != "").sum())
    if not is_label and (word in NAMES - {"label"} or is_distinct):
        return NUMBERS if word == "label" and any(map(is_fraction, sample)) else NAME
    is_key = re.search(r"(?i:[\W_]id)$|[a-z]I[dD]$", name) and len(values) > 0.9 * len(cells)
    counts_rows = len(cells) > 20 and sample[:20] in (_COUNTED[:20], _COUNTED[1:])
    if not is_label and (
        word in IDS | ROW_NUMBERS | {"suid"}
        or is_key
        or (counts_rows and len(values) == len(cells))
    ):
        return "an id"
    if not sample or _DRAWING.fullmatch(word):
        return "drawing data" if sample else "empty"
    # 1,0 and 100 200 could each be one number.
    are_items = all(
        re.fullmatch("[01],[01]|[01]{4,}", v) and len(v) == len(sample[0]) for v in sample
    )
    is_named = _VECTOR.fullmatch(word) and all(re.search("[ ,]", v) for v in sample)
    are_items |= all(re.fullmatch(r"\(\d+,[\d,]+\)", v) for v in sample)  # tuples, and not debts
    if (are_items or is_named or not all(map(is_number, sample))) and all(map(is_list, sample)):
        if word in CLASSES or is_label:  # one-hot, or wrapped as in tensor(1)
            several = any(len(re.findall(r"[1-9]\d*", value)) > 1 for value in sample)
            return "several classes for a node" if several else WORDS
        return "other nodes" if re.search("neighbo|friends|adjacen", word) else VECTORS
    # A few typos must not demote a feature silently: reading it as one then names them.
    if sum(map(is_value, sample)) > len(sample) / 2:
        return NUMBERS
    return "drawing data" if word in _LOOKS else WORDS


def _drawn_with(kinds: dict[str, str], values: dict[str, list[str]]) -> list[str]:
    """Beside coordinates or colours, so is a size. But y beside x may be the class."""
    by_word = {plain(name): name for name, kind in kinds.items() if kind != VECTORS}
    few = {
        w
        for w in by_word.keys() & {"x", "y"}
        if len(v := values[by_word[w]]) <= 10 and not any(map(is_fraction, v))
    }
    groups = [{"r", "g", "b"}, *([] if few == {"y"} and "size" not in by_word else [{"x", "y"}])]
    words = {word for group in groups if group <= by_word.keys() for word in group}
    if words or any(kinds[by_word[word]] == "drawing data" for word in _LOOKS & by_word.keys()):
        words |= {"z", "size", *_LOOKS}
    return [by_word[word] for word in words & by_word.keys()]


def _certain_class(parsed: Parsed, roles: Roles, values: dict[str, list[str]]) -> str | None:
    choices, columns = roles.label_choices, parsed.columns
    if parsed.label:
        return parsed.label if parsed.label in choices else None
    worded = [name for name in choices if roles.kinds[name] == WORDS]
    if named := [
        name for name in dict.fromkeys((*worded, *choices)) if _is_called_class(name, parsed)
    ]:
        first = columns[named[0]]
        agree = (_follows(columns[n], first) and _follows(first, columns[n]) for n in named[1:])
        return named[0] if all(agree) else None
    if len(worded) == 1 and len(choices) not in (2, 3):  # many columns of counts are features
        return worded[0]
    is_alone = len(choices) == 1 == list(roles.kinds.values()).count(NUMBERS)
    return choices[0] if is_alone and _is_code(choices[0], values[choices[0]], parsed) else None


def _is_called_class(name: str, parsed: Parsed) -> bool:
    """A second column of one name gets its table's name too. Unless it repeats, it holds names."""
    own, cells = parsed.homes.get(name, (None, name))[1], parsed.columns[name]
    return plain(own) in CLASSES and (own == name or len(set(cells)) <= 0.9 * len(cells))


def _is_code(name: str, values: list[str], parsed: Parsed) -> bool:
    """Unlike a count, a class is numbered without gaps, and many edges stay within it."""
    cells, numbers = parsed.columns[name], sorted(int(v) for v in values if v.isdecimal())
    ends = cells[parsed.pairs[(parsed.pairs < len(cells)).all(axis=1)]]
    degrees = np.bincount(parsed.pairs.ravel(), minlength=len(cells))[: len(cells)]
    is_count = _COUNT.search(plain(name)) or (degrees.astype(str) == cells).all()
    if (
        is_count
        or not len(ends)
        or numbers not in ([*range(len(values))], [*range(1, len(values) + 1)])
    ):
        return False
    chance = (pd.Series(ends.ravel()).value_counts(normalize=True) ** 2).sum()
    return bool(np.mean(ends[:, 0] == ends[:, 1]) > chance + (1 - chance) / 4)


def _follows(cells: Array, classes: Array) -> bool:
    """Whether the class decides the column, on enough nodes that it is no accident."""
    known = np.flatnonzero((classes != "") & (cells != ""))
    if len(set(cells[known]) - {"-1"}) > 1 and len(set(classes[known]) - {"-1"}) > 1:
        known = known[(classes[known] != "-1") & (cells[known] != "-1")]
    decided: dict[str, str] = {}
    follows = all(decided.setdefault(classes[node], cells[node]) == cells[node] for node in known)
    return follows and len(set(decided.values())) > 1 and len(known) >= 2 * len(decided)

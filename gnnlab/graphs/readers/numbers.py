"""Numbers, and lists of them, as people type them."""

import re
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array, Matrix
from gnnlab.graphs.readers.source import MAX_CELLS, check_limit

DECIMALS = {"point": ".", "comma": ","}
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "?", "-", "–", "—"}).union(
    ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?")
)
TRUTH = {"true": 1.0, "false": 0.0}
ZEROS = ("0", "-0")
MOST_INDEX = 1_000_000
_WHOLE = r"(?:\d+|\d{1,3}([., ])\d{3}(?:\1\d{3})*)"
_NUMBER = re.compile(rf"[-+]?(?:{_WHOLE}(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|[-+]?inf")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # its mark may be a decimal or a thousands one
_SAVED_AS_FLOAT = re.compile(r"(-?\d+)[.,]0*(?:[eE]\+00)?")
_ITEM = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan"
_LIST = re.compile(rf"[\[({{]*+\s*+(?:(?:{_ITEM})(?![-+.\d])[\s,;|]*+)*+[\])}}]*+")
_OWED = re.compile(r"\((\d+(?:,\d{3})*(?:\.\d+)?)\)")  # an accountant's negative number
_DECORATION = str.maketrans("−．\u00a0\u202f'’", "-.    ", "$€£%")


@lru_cache(maxsize=4096)
def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(_bare(text)) is not None


def is_value(text: str) -> bool:
    """Whether a cell can stand in a column of numbers."""
    return is_number(text) or text.lower() in MISSING or text.lower() in TRUTH


def is_fraction(text: str) -> bool:
    """A measurement, and so neither a name nor a class."""
    return is_number(text) and not _number(text, ".", "").is_integer()


def as_whole(text: str) -> str:
    """Without the zeros that a whole number gains when it is saved as a float."""
    return whole[1] if (whole := _SAVED_AS_FLOAT.fullmatch(text)) else text


def matching(cells: Array, wanted: Container[str]) -> Array:
    """Which cells are among some lower-case words and whole numbers."""
    codes, typed = pd.factorize(cells)
    return np.array([as_whole(text).lower() in wanted for text in typed], dtype=bool)[codes]


def is_list(text: str) -> bool:
    return _LIST.fullmatch(_items(text)) is not None


def decimal_mark(cells: Iterable[str], separator: str | None) -> str | None:
    """The one that some cells leave no doubt about; else the usual one beside that separator."""
    marked = [text for text in map(_bare, cells) if is_number(text) and {*text} & {*".,"}]
    sure = {max(".,", key=t.rfind) for t in marked if not _EITHER.fullmatch(t) and _decimal_in(t)}
    if sure:
        return sure.pop() if len(sure) == 1 else None
    if any("," in text for text in marked):
        return {"semicolon": ",", "comma": "."}.get(str(separator))
    return None if marked and separator == "semicolon" else "."


def to_numbers(cells: Array, decimal: str | None, where: str) -> Array:
    """Text cells as floats of the same shape, with NaN for missing ones."""
    codes, distinct = pd.factorize(cells.ravel())
    with suppress(ValueError):
        if decimal == ".":
            return distinct.astype(np.float64)[codes].reshape(cells.shape)
    return np.array([_number(text, decimal, where) for text in distinct])[codes].reshape(
        cells.shape
    )


def to_vectors(cells: Array, where: str, may_be_indices: bool) -> Matrix:
    """Lists of one length are vectors. Of several lengths, they name the features that are 1."""
    check_limit(sum(map(len, cells)) // 2, MAX_CELLS, "values")
    rows = [
        re.findall(_ITEM, _items(text)) if text.lower() not in MISSING else [] for text in cells
    ]
    values, lengths = np.array([v for row in rows for v in row], float), np.array([*map(len, rows)])
    widths, top = set(lengths) - {0}, values.max(initial=0)
    are_indices = bool(((values >= 0) & (values % 1 == 0)).all()) and 1 < top < MOST_INDEX
    without_repeats = may_be_indices and all(len(set(row)) == len(row) for row in rows)
    if are_indices and (len(widths) > 1 or (without_repeats and len(set(values)) > top / 2)):
        ones = sp.csr_array(
            (np.ones(len(values)), values.astype(int), np.append(0, lengths.cumsum()))
        )
        ones.sum_duplicates()
        return ones.minimum(1)
    if len(widths) > 1:
        raise InputError(
            f"the vectors in {where} differ in length: {min(widths)} and {max(widths)}."
        )
    vectors = np.full((len(rows), max(widths, default=0)), np.nan)
    vectors[lengths > 0] = values.reshape((lengths > 0).sum(), vectors.shape[1])
    return vectors


def _items(text: str) -> str:
    """Without NumPy's and torch's wrappers; a string of bits has one item in each."""
    is_bits = len(text) > 3 and not text.strip("01")
    return " ".join(text) if is_bits else re.sub(r"(np\.\w+|tensor|array)\(|\)(?=.)", "", text)


def _number(typed: str, decimal: str | None, where: str) -> float:
    text = _bare(typed)
    if typed.lower() in MISSING or text in TRUTH:
        return TRUTH.get(text, np.nan)
    if not is_number(typed):
        raise InputError(f"{where} holds {typed[:40]!r}, which is not a number.")
    if (either := _EITHER.fullmatch(text)) and decimal is None:
        raise InputError(
            f"{where} holds {typed!r}, where the mark may stand for decimals or thousands. Set "
            "decimal to point or comma."
        )
    mark = decimal if either else _decimal_in(text)
    return float("".join("." if c == mark else "" if c in "., " else c for c in text))


def _decimal_in(text: str) -> str | None:
    last = max(".,", key=text.rfind)
    return last if text.count(last) == 1 else None


def _bare(text: str) -> str:
    bare = text.lower().translate(_DECORATION).strip()
    return f"-{owed[1]}" if bare.startswith("(") and (owed := _OWED.fullmatch(bare)) else bare

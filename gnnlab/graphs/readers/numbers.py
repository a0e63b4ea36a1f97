"""Numbers as people type them."""

import re

import numpy as np
import pandas as pd

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array

MISSING = frozenset(
    {
        "",
        "na",
        "n/a",
        "#n/a",
        "nan",
        "null",
        "none",
        "?",
        "-",
        "–",
        "—",
        "#div/0!",
        "#value!",
        "#ref!",
        "#num!",
        "#name?",
    }
)
_TRUTH = {"true": 1.0, "false": 0.0}
_NUMBER = re.compile(r"[-+]?(?:(?:\d+|\d{1,3}(?:[.,]\d{3})+)(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?")
_DECORATION = str.maketrans({"−": "-", "．": "."} | dict.fromkeys(" \u00a0\u202f'’$€£%", ""))


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text.lower().translate(_DECORATION)) is not None


def is_value(text: str) -> bool:
    """Whether a cell can stand in a column of numbers."""
    return is_number(text) or text.lower() in MISSING or text.lower() in _TRUTH


def without_thousands_points(columns: pd.DataFrame) -> pd.DataFrame:
    """Where some column has decimal commas, 1.200 in another is twelve hundred."""
    sample = pd.unique(columns.iloc[:200].to_numpy().ravel())
    if not any(
        "," in text and is_number(text) and not _groups_thousands(text, ",") for text in sample
    ):
        return columns
    return columns.apply(_ungrouped)


def _ungrouped(column: pd.Series) -> pd.Series:
    pointed = [text for text in column.unique() if "." in text]
    if pointed and all(_groups_thousands(text, ".") for text in pointed):
        return column.map(lambda text: text.replace(".", "")).astype(object)
    return column


def to_numbers(cells: Array, decimal_comma: bool | None, where: str) -> Array:
    """Text cells as floats of the same shape, with NaN for missing ones."""
    codes, distinct = pd.factorize(cells.ravel())
    try:
        values = np.asarray(distinct).astype(np.float64)
    except ValueError:
        values = _spelled_otherwise([str(text) for text in distinct], decimal_comma, where)
    return values[codes].reshape(cells.shape)


def _spelled_otherwise(texts: list[str], decimal_comma: bool | None, where: str) -> Array:
    plain = [text.lower().translate(_DECORATION) for text in texts]
    comma_is_decimal = _comma_is_decimal([t for t in plain if "," in t], decimal_comma, where)
    marks = str.maketrans({".": "", ",": "."} if comma_is_decimal else {",": ""})
    values = np.empty(len(texts))
    for index, (typed, text) in enumerate(zip(texts, plain, strict=True)):
        # Beside decimal commas, a point that cannot be grouping thousands is a decimal point.
        stray_point = comma_is_decimal and "," not in text and not _groups_thousands(text, ".")
        try:
            if typed.lower() in MISSING or text in _TRUTH:
                values[index] = _TRUTH.get(text, np.nan)
            else:
                values[index] = float(text if stray_point else text.translate(marks))
        except ValueError:
            raise InputError(f"{where} holds {typed[:40]!r}, which is not a number.") from None
    return values


def _groups_thousands(text: str, mark: str) -> bool:
    other = "," if mark == "." else "."
    return (
        re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{other}]\d*)?", text) is not None
    )


def _comma_is_decimal(with_comma: list[str], by_separator: bool | None, where: str) -> bool:
    if not all(_groups_thousands(text, ",") for text in with_comma):
        return True
    if not with_comma or any("." in text or text.count(",") > 1 for text in with_comma):
        return False
    if by_separator is None:
        raise InputError(
            f"{where} holds {with_comma[0]!r}, where the comma may mark decimals or thousands. "
            "Save the numbers with a decimal point and no thousands mark."
        )
    return by_separator

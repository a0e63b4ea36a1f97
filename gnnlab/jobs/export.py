"""Results as files to take home. Users' text stays text in all of them."""

import re

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def csv_text(table: pd.DataFrame) -> str:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    words = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    guarded = {name: table[name].map(_as_text, na_action="ignore") for name in words}
    return str(table.assign(**guarded).to_csv(index=False, lineterminator="\n"))


def _as_text(cell: object) -> object:
    if isinstance(cell, tuple):
        cell = ", ".join(cell)
    if isinstance(cell, str) and _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell

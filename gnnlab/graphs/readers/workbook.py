"""Excel workbooks: each sheet is a table."""

import io
import warnings

import numpy as np

from gnnlab.graphs.readers.archives import open_zip
from gnnlab.graphs.readers.source import MAX_CELLS, Source, check_limit
from gnnlab.graphs.readers.tables import Table, tidy


def read_workbook(source: Source) -> list[Table]:
    import openpyxl

    open_zip(source)
    tables, width, count = [], 1, 0
    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        book = openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # the declared ones are often wrong
            rows = []
            for row in sheet.iter_rows(values_only=True):
                width, count = max(width, len(row)), count + 1
                check_limit(width * count, MAX_CELLS, "cells")
                rows.append([_as_typed(value) for value in row])
            if any(map(any, rows)):
                cells = np.array([row + [""] * (width - len(row)) for row in rows], dtype=object)
                tables.append(tidy(f"{source.name}, sheet {sheet.title}", cells))
    return tables


def _as_typed(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)

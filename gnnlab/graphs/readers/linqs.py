"""LINQS: name.content holds an id, the features and the class; name.cites holds the edges."""

import pandas as pd

from gnnlab.errors import InputError
from gnnlab.graphs.readers.headers import framed
from gnnlab.graphs.readers.numbers import to_numbers
from gnnlab.graphs.readers.parsed import Parsed, linked
from gnnlab.graphs.readers.source import Source, blame
from gnnlab.graphs.readers.tables import read_table


def read_linqs(content: Source, cites: Source) -> Parsed:
    with blame(content.name):
        table = read_table(content)
        rows = framed(table).to_numpy()
        if rows.shape[1] < 2:
            raise InputError("each row needs an id, the features and a class.")
        if (rows[:, -1] == "").any() and (rows[:, -2] == "").any():
            raise InputError("some rows are cut short.")
        features = to_numbers(rows[:, 1:-1], table.decimal_comma, "a feature column")
    with blame(cites.name):
        ends = framed(read_table(cites), set(rows[:, 0])).to_numpy()
        if ends.shape[1] != 2 or (ends == "").any():
            raise InputError("each row needs exactly two ids.")
        parsed = linked(rows[:, 0], ends)
    parsed.columns = pd.DataFrame({"class": rows[:, -1]}, dtype=object)
    parsed.features, parsed.label_column = features, "class"
    return parsed

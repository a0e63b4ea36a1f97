"""Uploaded files as a job, so that a worker reads them and not the server."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Graph
from gnnlab.graphs.readers.columns import Roles, choose_roles
from gnnlab.graphs.readers.files import graph_of, parse_files
from gnnlab.graphs.readers.headers import MOST_TITLE_ROWS
from gnnlab.graphs.readers.source import Source
from gnnlab.graphs.readers.tables import Table
from gnnlab.jobs.job import Job
from gnnlab.settings import Settings

LIGHT_BYTES = 1_000_000
_PLAIN = (".csv", ".tsv", ".txt", ".graphml", ".gexf", ".gml", ".json")  # others may unpack to more


@dataclass(frozen=True)
class Files:
    sources: tuple[Source, ...]
    private = True

    @cached_property
    def digest(self) -> str:
        parts = [(source.name, hashlib.sha256(source.data).digest()) for source in self.sources]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @property
    def size_in_bytes(self) -> int:
        return sum(len(source.data) for source in self.sources)


@dataclass(frozen=True)
class Read:
    """As far as the reading got. The tables keep only their first rows."""

    tables: list[Table]
    roles: Roles | None = None
    graph: Graph | None = None
    error: str | None = None


def reading(files: Files, choices: Settings) -> Job[Read]:
    size = sum(len(s.data) * (1 if s.suffix in _PLAIN else 20) for s in files.sources)
    return Job(_read, files, choices, heavy=size > LIGHT_BYTES)


def _read(files: Files, choices: Settings) -> Read:
    tables: list[Table] = []
    roles = graph = error = None
    try:
        parsed = parse_files(list(files.sources), choices, tables)
        roles = choose_roles(parsed, choices.but(feature_columns=None))
        graph = replace(graph_of(list(files.sources), parsed, choices), private=True)
    except InputError as refusal:
        error = str(refusal)
    for table in tables:
        table.cells, table.rows = (a[:MOST_TITLE_ROWS].copy() for a in (table.cells, table.rows))
    return Read(tables, roles, graph, error)

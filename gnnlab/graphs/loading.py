"""`gnnlab.load_graph`: from a name, files, or another library's graph."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from gnnlab.errors import InputError
from gnnlab.graphs.catalogue import CATALOGUE, named_graph
from gnnlab.graphs.changed import checked
from gnnlab.graphs.communities import COMMUNITIES, with_communities
from gnnlab.graphs.graph import Graph
from gnnlab.settings import GRAPH_SETTINGS, Settings, in_group


def load_graph(source: Any = "cora", **options: Any) -> Graph:
    """A catalogue name, a path, a list of paths, a NetworkX graph or a PyG Data, as a Graph.

    The options are the graph settings, such as `label` or `homophily`.
    """
    if strays := [name for name in options if name not in GRAPH_SETTINGS[1:]]:
        raise InputError(f"{strays[0]!r} is not a graph setting: {', '.join(GRAPH_SETTINGS[1:])}.")
    settings = Settings(**options)
    if isinstance(source, Graph):
        if settings.given().items() <= source.origin.items():
            return checked(source)
        # A changed copy keeps its origin, and loading that again would undo the change.
        if not _is_as_loaded(source):
            raise InputError(
                f"Give {', '.join(options)} to load_graph first: this graph is already "
                f"{'changed' if source.origin else 'read'}."
            )
        return _loaded_as({**source.origin, **settings.given()})
    if isinstance(source, str) and is_name(source):
        graph = named_graph(settings.but(graph=source))
        if settings.only(in_group("file")).given() not in ({}, {"label": COMMUNITIES}):
            raise InputError(f"{graph.name} is not a file, so it has no columns to choose from.")
        if settings.split and "split" not in graph.origin:
            raise InputError(f"{graph.name} has no split {settings.split}; the last is 0.")
        return with_communities(graph) if settings.label else graph
    paths = source if isinstance(source, list | tuple) else [source]
    if paths and all(isinstance(path, str | PathLike) for path in paths):
        return _from_disk([Path(path).expanduser() for path in paths], settings)
    return _from_library(source, settings)


def is_name(text: str) -> bool:
    """A bare word that is no file counts too, so that a typo gets a suggestion."""
    is_bare = text.strip().replace("-", "").isalnum()
    return text.strip().lower() in ("", *CATALOGUE) or (is_bare and not Path(text).exists())


def _is_as_loaded(graph: Graph) -> bool:
    with suppress(InputError):
        return bool(graph.origin) and _loaded_as(graph.origin).digest == checked(graph).digest
    return False


def _loaded_as(origin: Mapping[str, Any]) -> Graph:
    return load_graph(origin["graph"], **{n: v for n, v in origin.items() if n != "graph"})


def _from_disk(paths: list[Path], settings: Settings) -> Graph:
    from gnnlab.graphs.readers.archives import MAX_FILES
    from gnnlab.graphs.readers.clutter import files_in, note_on
    from gnnlab.graphs.readers.files import read_graph
    from gnnlab.graphs.readers.source import Source

    left_out: list[str] = []
    files = [f for path in paths for f in (files_in(path, left_out) if path.is_dir() else [path])]
    if not 0 < len(files) <= MAX_FILES:
        problem = f"A graph is 1 to {MAX_FILES} files, and {paths[0]} gives {len(files)}."
        raise InputError(" ".join([problem, *note_on(left_out)]))
    graph = read_graph([Source.from_path(file) for file in files], settings)
    where = str(paths[0]) if len(paths) == 1 else tuple(map(str, paths))
    notes = (*note_on(left_out), *graph.notes)
    return replace(graph, origin={**graph.origin, "graph": where}, notes=notes)


def _from_library(source: Any, settings: Settings) -> Graph:
    import networkx as nx

    from gnnlab.graphs.readers.assemble import assemble
    from gnnlab.graphs.readers.objects import from_networkx, from_pyg, is_data
    from gnnlab.graphs.readers.parsed import Parsed
    from gnnlab.graphs.readers.source import blame

    parse: Callable[[Any], Parsed]
    if isinstance(source, nx.Graph):
        name, parse = "NetworkX graph", from_networkx
    elif is_data(source):
        name, parse = "PyG Data", from_pyg
    else:
        raise InputError(
            "A graph is a name, a path, a list of paths, a NetworkX graph or a PyG Data, "
            f"not {str(source)[:40]!r}."
        )
    with blame(name):
        return assemble(name, parse(source), settings)

"""`gnnlab.load_graph`: from a name, files, or another library's graph."""

from typing import Any

from gnnlab.errors import InputError
from gnnlab.graphs.catalogue import named_graph
from gnnlab.graphs.graph import Graph
from gnnlab.settings import GRAPH_SETTINGS, Settings


def load_graph(source: Any = "cora", **options: Any) -> Graph:
    """The graph of that name. The options are the graph settings, such as `homophily`."""
    if strays := [name for name in options if name not in GRAPH_SETTINGS]:
        raise InputError(f"{strays[0]!r} is not a graph setting: {', '.join(GRAPH_SETTINGS[1:])}.")
    if isinstance(source, Graph):
        return source
    return named_graph(Settings.of(graph=source, **options))


def graph_and_settings(source: Any, values: dict[str, Any]) -> tuple[Graph, Settings]:
    """Check the settings first, since a graph can be slow to load."""
    settings = Settings.of(**values)
    options = {name: value for name, value in settings.given().items() if name in GRAPH_SETTINGS}
    return load_graph(source, **options), settings

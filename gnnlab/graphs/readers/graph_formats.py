"""Formats that hold a whole graph in one text file."""

import io
import json
import re
import shlex
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
import scipy.io

from gnnlab.errors import InputError
from gnnlab.graphs.graph import numbered
from gnnlab.graphs.readers.npz import from_adjacency
from gnnlab.graphs.readers.objects import from_networkx, from_records
from gnnlab.graphs.readers.parsed import Parsed, note_edge_only_ids
from gnnlab.graphs.readers.source import Source, check_size


def read_graphml(source: Source) -> Parsed:
    return _read_xml(source, lambda text: nx.parse_graphml(text, force_multigraph=True))


def read_gexf(source: Source) -> Parsed:
    return _read_xml(source, lambda text: nx.read_gexf(io.BytesIO(text.encode())))


def _read_xml(source: Source, parse: Callable[[str], Any]) -> Parsed:
    text = re.sub(r"\A\s*<\?xml.*?\?>", "", source.text, flags=re.S)  # it is decoded already
    if "<!ENTITY" in text:
        raise InputError("it defines XML entities, which can expand without limit.")
    declared = len(re.findall(r"<node[\s>]", text))
    check_size(declared, len(re.findall(r"<edge[\s>]", text)))
    parsed = from_networkx(parse(text))
    note_edge_only_ids(parsed, declared or len(parsed.ids))
    return parsed


def read_gml(source: Source) -> Parsed:
    text = source.text
    check_size(*(len(re.findall(rf"\b{kind}\s*\[", text)) for kind in ("node", "edge")))
    # As a multigraph, so that NetworkX accepts an edge that is listed twice.
    text = re.sub(
        r"\bgraph\s*\[", "graph [ multigraph 1 ", re.sub(r"\bmultigraph\s+\d", "", text), count=1
    )
    text = re.sub(r"(?m)(?<= )(NaN|-?Inf)$", "NAN", text)  # igraph's spelling
    return from_networkx(nx.parse_gml(text, label=None))


def read_pajek(source: Source) -> Parsed:
    """NetworkX would merge vertices of one name, so it gets the edges and we keep the names."""
    sections = re.split(
        r"^[ \t]*\*(\w+)(.*)$", re.sub(r"(?m)^\s*%.*$", "", source.text), flags=re.M
    )
    count, names = 0, {}
    links: list[str] = []
    for kind, rest, body in zip(sections[1::3], sections[2::3], sections[3::3], strict=True):
        lines = [line for line in body.split("\n") if line.strip()]
        check_size(edge_rows=len(links) + len(lines))
        if kind.lower() == "vertices" and not count:
            check_size(count := int(rest.split()[0]))
            names = {words[0]: words[1] for words in map(_words, lines) if len(words) > 1}
        elif kind.lower() in ("edges", "arcs"):
            links += lines
        elif kind.lower() in ("edgeslist", "arcslist"):
            links += [f"{u} {v}" for u, *others in map(str.split, lines) for v in others]
        elif kind.lower() == "matrix":
            links += [f"{u + 1} {v + 1}" for u, v in np.argwhere(np.loadtxt(lines, ndmin=2))]
    if count < 1:
        raise InputError("it has no *Vertices line.")
    graph = nx.parse_pajek(
        [f"*vertices {count}", *(f"{n} {n}" for n in range(1, count + 1)), "*edges", *links]
    )
    nodes = [{"name": names.get(node)} for node in graph]
    edges = list(graph.edges(data=True))
    ends = np.array([edge[:2] for edge in edges], dtype=object)
    return from_records(list(graph)[:count], nodes[:count], ends, [edge[2] for edge in edges])


def _words(line: str) -> list[str]:
    reader = shlex.shlex(line, posix=True)
    reader.quotes, reader.escape, reader.commenters, reader.whitespace_split = '"', "", "", True
    return list(reader)


def read_node_link(source: Source) -> Parsed:
    # Numbers stay as typed: the id 1e3 is not the id 1000.
    document = json.loads(source.text, parse_int=str, parse_float=str)
    parts = (
        {key.lower(): value for key, value in document.items()}
        if isinstance(document, dict)
        else {}
    )
    nodes, links = parts.get("nodes"), parts.get("links", parts.get("edges"))
    if not (isinstance(nodes, list) and isinstance(links, list)):
        raise InputError('node-link JSON needs a list "nodes", and a list "links" or "edges".')
    check_size(len(nodes), len(links))
    nodes = [node if isinstance(node, dict) else {"id": node} for node in nodes]
    links = [
        link if isinstance(link, dict) else {"source": link[0], "target": link[1]} for link in links
    ]
    keys = ("from", "to") if links and "from" in links[0] else ("source", "target")
    ends = np.array([[_name(link[end]) for end in keys] for link in links], dtype=object)
    used, positions = set(ends.ravel()), numbered(len(nodes))
    key = next((k for k in ("id", "key", "name") if all(k in node for node in nodes)), None)
    ids = positions if key is None else np.array([_name(node[key]) for node in nodes], dtype=object)
    if used <= set(positions) and (key == "name" or used.isdisjoint(ids)) and not used <= set(ids):
        if key == "name":  # names may repeat, so they stay names
            ids, key = positions, None
        else:
            ends = ids[ends.astype(int)]
    return from_records(
        list(ids), [{k: v for k, v in n.items() if k != key} for n in nodes], ends, links
    )


def _name(value: Any) -> str:
    if value is None or value != value:
        raise InputError("a node or a link has null or NaN for an id.")
    return str(value["id"] if isinstance(value, dict) else value)


def read_matrix_market(source: Source) -> Parsed:
    # Some collections write the banner with one percent sign.
    text = re.sub(r"\A\s*%+\s*matrixmarket", "%%MatrixMarket", source.text, flags=re.I)
    data = (re.sub(r"\n\s*\n", "\n", text).replace("\0", "?") + "\n").encode()
    rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(data))
    check_size(max(rows, columns), entries)
    parsed = from_adjacency(scipy.io.mmread(io.BytesIO(data), spmatrix=False))
    parsed.ids = numbered(rows + 1)[1:]
    return parsed

"""Formats that hold a whole graph in one text file. Values stay as typed, whatever their type."""

import html
import io
import json
import re
from typing import Any

import numpy as np
import scipy.io
from lxml import etree

from gnnlab.errors import InputError
from gnnlab.graphs.graph import numbered
from gnnlab.graphs.readers.headers import PART
from gnnlab.graphs.readers.objects import from_records, weight_in
from gnnlab.graphs.readers.parsed import Parsed, from_adjacency
from gnnlab.graphs.readers.source import MAX_CELLS, Source, check_limit, check_size
from gnnlab.graphs.readers.tables import Table, as_typed, tidy

WORDS = re.compile(r'"[^"]*"|[\[\]]|[^\s\[\]]+')


def read_xml(source: Source) -> Parsed:
    """GraphML and GEXF, of any version. Nested graphs become one."""
    if re.search(rb"<\0?!\0?E\0?N\0?T", source.data):
        raise InputError("it defines XML entities, which can expand without limit.")
    titles: dict[str, str] = {}
    defaults, nodes, edges = {}, {}, []
    tags = [f"{{*}}{tag}" for tag in ("key", "attribute", "node", "edge", "hyperedge")]
    for _, one in etree.iterparse(io.BytesIO(source.data), tag=tags, resolve_entities=False):
        tag, given = one.tag.rpartition("}")[2], one.attrib
        if tag == "hyperedge":
            raise InputError("it has hyperedges, and gnnlab needs edges with two ends.")
        if tag in ("key", "attribute"):
            owner = given.get("for") or one.getparent().get("class", "all")
            title = titles[f"{owner} {given['id']}"] = given.get(
                "attr.name", given.get("title", given["id"])
            )
            if owner != "edge" and owner != "graph" and (default := one.findtext("{*}default")):
                defaults[title] = default
            continue
        values = (
            {"label": one.get("label") or one.findtext("{*}data//{*}NodeLabel")}
            if tag == "node"
            else {}
        )
        for data in (*one.iterfind("{*}data"), *one.iterfind("{*}attvalues/*")) if len(one) else ():
            key = data.get("key") or data.get("for") or data.get("id")
            title = titles.get(f"{tag} {key}") or titles.get(f"all {key}", key)
            values[title] = None if len(data) else data.get("value", data.text)
        if tag == "node":
            nodes[given["id"]] = defaults | {n: v for n, v in values.items() if v is not None}
        else:
            edges.append(
                (given["source"], given["target"], given.get("weight") or weight_in(values))
            )
        check_size(len(nodes), len(edges))
        one.clear()
    return from_records(list(nodes), list(nodes.values()), edges)


def read_gml(source: Source) -> Parsed:
    """NetworkX refuses Gephi's unquoted words, and misreads igraph's 2e-07."""
    words = iter(WORDS.findall(re.sub(r"(?m)^\s*#.*$", "", source.text)))
    found: dict[str, list[dict[str, Any]]] = {"node": [], "edge": []}
    stack: list[dict[str, Any]] = [{}]
    for key in words:
        if key == "]":
            stack.pop()
        elif (value := next(words)) == "[":
            stack.append({})
            found.get(key.lower(), []).append(stack[-1]) if len(stack) == 3 else None
        elif value != '"_networkx_list_start"':  # a key that is repeated holds a list
            value, earlier = html.unescape(value.strip('"')), stack[-1].get(key)
            stack[-1][key] = value if earlier is None else f"{earlier} {value}"
    (_,), nodes = stack, found["node"]
    edges = [(edge["source"], edge["target"], weight_in(edge)) for edge in found["edge"]]
    return from_records([node.pop("id") for node in nodes], nodes, edges)


def read_node_link(source: Source) -> Parsed:
    document = _json(source)
    parts = {key.lower(): part for key, part in document.items()} if type(document) is dict else {}
    nodes, links = parts.get("nodes"), parts.get("links", parts.get("edges"))
    if not (isinstance(nodes, list) and isinstance(links, list)):
        raise InputError('node-link JSON needs a list "nodes", and a list "links" or "edges".')
    check_size(len(nodes), len(links))
    nodes = [node if isinstance(node, dict) else {"id": node} for node in nodes]
    links = [one if isinstance(one, dict) else {"from": one[0], "to": one[1]} for one in links]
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
    records = [{name: value for name, value in node.items() if name != key} for node in nodes]
    edges = [(*pair, weight_in(link)) for pair, link in zip(ends, links, strict=True)]
    return from_records(list(ids), records, edges)


def read_json_tables(source: Source) -> list[Table]:
    """Beside other files: a value for each id, or the ids of each part of a split."""
    document = _json(source)
    if type(document) is not dict or document.keys() & {"nodes", "links"}:
        raise InputError("beside other files, JSON must map each id to its features or its class.")
    parts = {part[1] for key in document if (part := PART.search(key))}
    if "train" in document or len(parts) == len(document) > 1:
        return [
            Table(source.name, tidy([[as_typed(one)] for one in ids]), header=0, sheet=part)
            for part, ids in document.items()
            if ids
        ]
    records = [one if isinstance(one, dict) else {"": one} for one in document.values()]
    names = list(dict.fromkeys(name for record in records for name in record))
    check_limit(len(names) * len(records), MAX_CELLS, "cells")
    absent = 0 if all(map(str.isdigit, names)) else None  # numbered ones are a sparse vector's
    values = [[as_typed(record.get(name, absent)) for name in names] for record in records]
    rows = [[node, *row] for node, row in zip(document, values, strict=True)]
    return [Table(source.name, tidy([["id", *names], *rows]), decimal=".", header=1)]


def read_matrix_market(source: Source) -> Parsed:
    # Some collections write the banner with one percent sign.
    text = re.sub(r"\A\s*%+\s*matrixmarket", "%%MatrixMarket", source.text, flags=re.I)
    data = (re.sub(r"\n\s*\n", "\n", text).replace("\0", "?") + "\n").encode()
    rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(data))
    check_size(max(rows, columns), entries)
    parsed = from_adjacency(scipy.io.mmread(io.BytesIO(data), spmatrix=False))
    parsed.ids = numbered(rows + 1)[1:]
    return parsed


def _json(source: Source) -> Any:
    return json.loads(source.text, parse_int=str, parse_float=str)  # the id 1e3 is not 1000


def _name(value: Any) -> str:
    if value is None or value != value:
        raise InputError("a node or a link has null or NaN for an id.")
    return str(value["id"] if isinstance(value, dict) else value)

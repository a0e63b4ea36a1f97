"""Pajek's networks, partitions and vectors."""

import re
from itertools import dropwhile

import numpy as np

from gnnlab.errors import InputError
from gnnlab.graphs.graph import numbered
from gnnlab.graphs.readers.graph_formats import WORDS
from gnnlab.graphs.readers.numbers import is_number
from gnnlab.graphs.readers.objects import from_records
from gnnlab.graphs.readers.parsed import Parsed
from gnnlab.graphs.readers.source import Source, check_size

_NO_KEY = re.compile(r"\[.*|.*[],]")  # a piece of a time, [2-5, 7], or of a colour, RGB(1, 0, 1)
_DRAWING = re.compile(r"[xy]_fact|s_size|size|sh|l?phi|[ibl]c|bw|l[ar]|[rq]|fos|font|url", re.I)


def read_pajek(*sources: Source) -> Parsed:
    """A network, with any partitions and vectors that follow it or come in files of their own."""
    texts = [f"*Partition {s.name}\n" * (s.suffix == ".clu") + s.text for s in sources]
    text = re.sub(r"(?m)^\s*%.*$", "", "\n".join(texts))
    sections = re.split(r"^[ \t]*\*(\w+)(.*)$", text, flags=re.M)
    nodes: list[dict[str, str]] = []
    edges, column, first_mode, partitions = [], None, 0, []
    for kind, rest, body in zip(*(sections[n::3] for n in (1, 2, 3)), strict=True):
        kind, lines = kind.lower(), [w for w in map(WORDS.findall, body.split("\n")) if w]
        if kind in ("partition", "vector", "permutation"):
            column = rest.strip() or kind
            partitions += [column] * (kind == "partition")
        elif kind == "vertices" and nodes and column is None:
            raise InputError("it holds several networks. Save one alone.")
        elif kind == "vertices" and column:
            for node, words in zip(nodes, lines, strict=True):
                node[column] = words[0]
            column = None
        elif kind == "vertices":
            count, first_mode, *_ = map(int, [*rest.split(), 0])
            check_size(count)
            listed = {words[0]: _vertex(words) for words in lines if len(words) > 1}
            nodes = [listed.get(str(number), {"name": ""}) for number in range(1, count + 1)]
        elif kind in ("edges", "arcs"):
            for u, v, weight, *_ in ([*words, ""] for words in lines):
                edges.append((u, v, "" if weight == "1" else weight))
        elif kind in ("edgeslist", "arcslist"):
            edges += [(u, v, "") for u, *others in lines for v in others]
        elif kind == "matrix":  # of a two-mode network, its columns are the second mode
            places = np.argwhere(np.array(lines, dtype=float)) + np.array([1, 1 + first_mode])
            edges += [(str(u), str(v), "") for u, v in places]
    if not nodes:
        raise InputError("it has no *Vertices line.")
    parsed = from_records(list(numbered(len(nodes) + 1)[1:]), nodes, edges)
    parsed.label = partitions[0] if len(partitions) == 1 else None
    return parsed


def _vertex(words: list[str]) -> dict[str, str]:
    """Keys and values may follow its number, name, coordinates and shape, as NetworkX writes."""
    _, name, *rest = (word.strip('"') for word in words)
    after = list(dropwhile(is_number, rest))
    keys, values = after[len(after) % 2 :: 2], after[len(after) % 2 + 1 :: 2]
    if len(rest) - len(after) < 2 or any(map(_NO_KEY.fullmatch, keys)):
        return {"name": name}
    pairs = zip(keys, values, strict=True)
    return {"name": name} | {key: text for key, text in pairs if not _DRAWING.fullmatch(key)}

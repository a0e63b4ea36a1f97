"""The graph, drawn."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gnnlab.figures import style
from gnnlab.figures.nodes import class_name, marker_size, node_name
from gnnlab.figures.style import Trace, literal, on, short
from gnnlab.graphs.graph import Array, Graph

MOST_EDGES = 6_000
UNTOUCHED = "rgba(160,165,175,0.35)"
INFLUENCE_DECADES = 3
_SHADES = 30


@dataclass(frozen=True)
class Drawing:
    graph: Graph
    positions: Array  # of every node
    nodes: Array  # the ones to draw

    @cached_property
    def points(self) -> Array:
        return short(self.positions[self.nodes])

    @cached_property
    def size(self) -> float:
        return 15 if self.graph.copies else marker_size(len(self.nodes)) * 0.85

    @cached_property
    def names(self) -> list[str]:
        return [literal(f"{node_name(self.graph, n)} · {self.role(n)}") for n in self.nodes]

    @cached_property
    def links(self) -> Array:
        """The edges among the nodes. The longest come first, so that thinning spares a bridge."""
        pairs = self.graph.edges[np.isin(self.graph.edges, self.nodes).all(axis=1)]
        spans = np.diff(self.positions[pairs], axis=1)
        return pairs[np.argsort(-np.sum(spans**2, axis=(1, 2)))]

    @property
    def thinning(self) -> int:
        return len(self.links) // MOST_EDGES + 1

    def panel(self, panel: int, x: Any, y: Any = (0, 1)) -> dict[str, Any]:
        rim = 0.15 if self.graph.copies or self.size > 8 else 0.06  # room for a ring
        return style.square(panel, x, y, (np.abs(self.positions).max(axis=0) + rim).tolist())

    def edges(self, panel: int, pairs: Array | None = None, **look: Any) -> Trace:
        """The given edges, or by default those among the drawn nodes, up to a limit."""
        pairs = self.links[:: self.thinning] if pairs is None else pairs
        ends = np.full((len(pairs), 3, 2), np.nan)
        ends[:, :2] = self.positions[pairs]
        x, y = short(ends.reshape(-1, 2)).T
        shade = f"rgba(138,143,152,{0.45 if len(pairs) < 500 else 0.14})"
        stroke = {"color": shade, "width": 1} | look
        trace = {"type": "scattergl", "mode": "lines", "x": x, "y": y, "line": stroke}
        return trace | style.QUIET | on(panel)

    def dots(self, panel: int, marker: dict[str, Any], click_offset: int = 0) -> Trace:
        """A click reports the node's position plus `click_offset`."""
        x, y = self.points.T
        trace = style.dots(x, y, None, None, type="scattergl", showlegend=False)
        trace["marker"] = {"size": self.size, "line": {"width": 0}, "opacity": 1} | marker
        trace |= {"text": self.names, "hovertemplate": "Node %{text}<extra></extra>"}
        if copies := self.graph.copies:
            roles = [copies.is_labelled(self.nodes), copies.is_source(self.nodes)]
            trace["marker"]["symbol"] = np.select(roles, ["star", "square"], "circle").tolist()
        return trace | {"customdata": self.nodes + click_offset} | on(panel)

    def role(self, node: int) -> str:
        """In a graph of copies, a node may be labelled or a source."""
        if (copies := self.graph.copies) is None or copies.is_labelled(node):
            return class_name(self.graph, self.graph.labels[node])
        return "source" if copies.is_source(node) else "unlabelled"

    def around(
        self, node: int, colour: str, panel: int, marker: dict[str, Any], click_offset: int = 0
    ) -> list[Trace]:
        """The edges, the nodes, and a ring around one of them."""
        x, y = short(self.positions[[node, node]]).T  # white beneath, to show on its own colour
        ring = style.dots(x, y, ["white", colour], self.size + 16, type="scattergl", **style.QUIET)
        ring["marker"] |= {"symbol": "circle-open", "line": {"width": [7, 2.5]}, "opacity": 1}
        return [self.edges(panel), self.dots(panel, marker, click_offset), ring | on(panel)]

    def lit(self, mask: Array, colour: str) -> dict[str, Any]:
        """Markers that pick out some of the nodes."""
        large = max(0.9 * self.size, marker_size(12 * mask.sum() + 1))
        size = short(np.where(mask, large, 0.7 * self.size), 1)
        return style.shaded(mask.astype(int), size, [[0, UNTOUCHED], [1, colour]], 0, 1)

    def label(self, node: int, text: str, colour: str) -> dict[str, Any]:
        """An annotation above a node of the first panel."""
        x, y = short(self.positions[node])
        look = {"ax": 0, "ay": -66, "standoff": self.size / 2 + 8, "arrowcolor": colour}
        look |= {"arrowwidth": 1, "font": {"color": colour}}
        return {"x": x, "y": y, "xref": "x", "yref": "y", "text": f"<b>{text}</b>"} | look

    def heat(self, values: Array, peak: float = 0, decades: int = INFLUENCE_DECADES) -> Trace:
        """Markers for non-negative values, on a log scale below `peak`, or their largest."""
        with np.errstate(divide="ignore"):
            level = 1 + np.log10(np.maximum(values, 0) / (peak or values.max() or 1)) / decades
        level = np.clip(level, 0, 1)
        scale = [[0, UNTOUCHED], *[[max(at, 1 / _SHADES), colour] for at, colour in style.HEAT]]
        size = short(0.7 * self.size + min(1.1 * self.size, 8) * level**2, 1)
        return style.shaded(np.ceil(level * _SHADES).astype(int), size, scale, 0, _SHADES)

    def note(self) -> str:
        edges = f"one in {self.thinning} of the edges" if self.thinning > 1 else "the edges"
        if len(self.nodes) == self.graph.num_nodes:
            return f" Showing {edges}." if self.thinning > 1 else ""
        if copies := self.graph.copies:
            shown, count = len(self.nodes) // copies.size, self.graph.num_nodes // copies.size
            return f" Showing {shown} of {count} copies: ★ labelled, ■ source."
        nodes = f"{len(self.nodes):,} of {self.graph.num_nodes:,} nodes"
        return f" Showing {nodes}, and {edges} among them."

"""Several figures as one, two to a row."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

from gnnlab.figures import style
from gnnlab.figures.style import Figure

_AXIS = re.compile(r"([xy])(axis)?(\d*)( domain)?")
_REFERENCES = ("xaxis", "yaxis", "anchor", "scaleanchor", "overlaying", "xref", "yref")
_MOST_PANELS = 10  # in one figure
_GAP = 84  # pixels above each, for its name and its legend


def tiled(figures: Sequence[Figure], names: Sequence[str]) -> Figure:
    first, rows = figures[0]["layout"], -(-len(figures) // 2)
    margin = first["margin"]
    inner = first["height"] - margin["t"] - margin["b"]
    height = rows * (inner + _GAP) - _GAP
    data: list[style.Trace] = []
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    for index, (figure, name) in enumerate(zip(figures, names, strict=True)):
        top = 1 - index // 2 * (inner + _GAP) / height
        cell = _Cell(index, style.columns(2, 0.07)[index % 2], (max(top - inner / height, 0), top))
        own, legend = figure["layout"], f"legend{index + 1 if index else ''}"
        for trace in figure["data"]:
            data.append(cell.renumbered(style.on(1) | trace) | {"legend": legend})
        for key in filter(_AXIS.fullmatch, own):
            anchored = {"anchor": {"x": "y", "y": "x"}[key[0]]} | own[key]
            domain = [cell.placed(key[0], at) for at in own[key].get("domain", (0, 1))]
            layout[cell.named(key)] = cell.renumbered(anchored) | {"domain": domain}
        for key in ("annotations", "shapes"):
            layout[key] += [cell.moved(cell.renumbered(item)) for item in own.get(key, ())]
        layout[legend] = cell.moved(own["legend"] | {"xref": "paper", "yref": "paper"})
        title = f"<b>{style.literal(textwrap.shorten(name, 56))}</b>"
        layout["annotations"].append(
            style.heading(title, cell.spans["x"], top) | {"yshift": margin["t"]}
        )
    metas = [figure["layout"]["meta"] for figure in figures]
    runs = [
        f"{line} {meta.get('lead', '')}".strip()
        for meta in metas
        for line in meta.get("runs", [meta["title"]])
    ]
    meta = {"title": " vs ".join(names), "runs": runs, "classes": metas[0].get("classes", ())}
    if any(other.get("classes", ()) != meta["classes"] for other in metas):
        meta["classes"] = ()
    around = (margin["l"], margin["r"], margin["t"] + 22, margin["b"])
    return style.figure(data, "", height + around[2] + around[3], around, meta=meta, **layout)


class _Cell:
    def __init__(self, index: int, x: Sequence[float], y: Sequence[float]) -> None:
        self.index, self.spans = index, {"x": x, "y": y}

    def placed(self, direction: str, share: float) -> float:
        low, high = self.spans[direction]
        return low + share * (high - low)

    def named(self, axis: str) -> str:
        if not (found := _AXIS.fullmatch(axis)):
            return axis
        number = self.index * _MOST_PANELS + int(found[3] or 1)
        return f"{found[1]}{found[2] or ''}{number if number > 1 else ''}{found[4] or ''}"

    def renumbered(self, item: dict[str, Any]) -> dict[str, Any]:
        return item | {key: self.named(item[key]) for key in _REFERENCES if key in item}

    def moved(self, item: dict[str, Any]) -> dict[str, Any]:
        on_paper = [key for key in "xy" if item.get(f"{key}ref") == "paper"]
        return item | {key: self.placed(key, item[key]) for key in on_paper}

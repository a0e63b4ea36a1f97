"""The look that all figures share.

A figure is Plotly's own dict form, which `plotly.graph_objects.Figure` accepts: building one takes
microseconds, where the checked classes take tens of milliseconds. `layout.meta.caption` is the
sentence under it. Away from the page, `title`, `runs` and `classes` there say what it shows.
"""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np

from gnnlab.graphs.graph import Array
from gnnlab.models.registry import models

type Figure = dict[str, Any]
type Trace = dict[str, Any]

# After Okabe and Ito. Classes stay apart for colour-blind readers, on white and on near-black.
PALETTE = (
    "#E69F00", "#56B4E9", "#009E73", "#D55E00", "#A03888",
    "#2A6FDB", "#9ED09A", "#B4141E", "#9678B4", "#326446",
)  # fmt: skip
SYMBOLS = {"circle": "●", "square": "■", "diamond": "◆", "triangle-up": "▲", "cross": "✚"}
ORANGE, SKY, GREEN, RED, _, BLUE = PALETTE[:6]
PINK, LIME, BROWN, VIOLET, TEAL = "#CC79A7", "#C5C832", "#8C6D46", "#8F6BE0", "#44C4B4"
GREY = "#8A8F98"
CLEAR = "rgba(0,0,0,0)"
ONE_COMPONENT = " Showing only the component where the signal ends up largest."
FAINT = "rgba(138,143,152,0.22)"
HEAT: list[list[Any]] = [[0, "#F6D97B"], [0.35, "#F08A3C"], [0.7, "#CC3D6E"], [1, "#9147DB"]]
SIGNED = [[0, BLUE], [0.5, "#C9CCD1"], [1, RED]]
WIDE = {"min_width": 680}  # as `meta`: on a phone it scrolls sideways, and is not squeezed
QUIET: dict[str, Any] = {"hoverinfo": "skip", "showlegend": False}
PERCENT: dict[str, Any] = {"tickformat": ".0%", "range": [0, 1.03]}

_MODEL_COLOURS = {
    "gcn": RED, "jknet": PINK, "appnp": GREEN, "gcnii": BLUE, "mlp": "#7A8CA8", "sgc": ORANGE,
}  # fmt: skip
_OTHER_COLOURS = (
    VIOLET, TEAL, LIME, SKY, "#E05C8A", "#6B8E23", "#B8860B", BROWN, "#C060D0",
    "#3D8B8B", "#A8506E", "#5C6BC0",
)  # fmt: skip
_SPARE_COLOURS = (VIOLET, TEAL, ORANGE, LIME, SKY, BROWN, PINK, GREEN)
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
MARKS = (*SYMBOLS, "triangle-down", "x", "star", "hourglass")  # of lines, beside their colours


def model_colour(name: str) -> str:
    others = [other for other in models() if other not in _MODEL_COLOURS]
    if name not in others:
        return _MODEL_COLOURS.get(name, TEAL)  # a module passed in Python is in no list
    return _OTHER_COLOURS[others.index(name) % len(_OTHER_COLOURS)]


def line_looks(names: Sequence[str]) -> list[tuple[str, str]]:
    """A colour and a dash for each of some models' lines. A model's first line has its colour."""
    looks: list[tuple[str, str]] = []
    for index, name in enumerate(names):
        turn, colour = names[:index].count(name), model_colour(name)
        used = [look[0] for look in looks]
        if turn or (colour in used and name not in models()):
            taken = {*used, *map(model_colour, names)}
            colour = next((one for one in _SPARE_COLOURS if one not in taken), colour)
        turn += used.count(colour)  # there are more models than colours
        looks.append((colour, DASHES[turn % len(DASHES)]))
    return looks


def class_colour(label: int) -> str:
    return GREY if label < 0 else PALETTE[label % len(PALETTE)]


def class_symbol(label: int) -> str:
    return list(SYMBOLS)[max(label, 0) // len(PALETTE) % len(SYMBOLS)]


def translucent(colour: str, opacity: float = 0.12) -> str:
    return "rgba({},{},{},{})".format(*bytes.fromhex(colour[1:]), opacity)


def literal(text: object) -> str:
    """A user's text, made safe from Plotly's markup and templates."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def rough(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.0f}" if 99.5 <= value < 1e7 else f"{value:.2g}"


def rough_percent(share: float) -> str:
    return f"{rough(100 * share)}%"


def part(share: float, decimals: int = 0) -> str:
    """As a percentage that is never rounded to all or to none."""
    least = 10.0 ** -(decimals + 2)
    if 0 < min(share, 1 - share) < least:
        return f"<{least:.{decimals}%}" if share < least else f">{1 - least:.{decimals}%}"
    return f"{share:.{decimals}%}"


def short(values: Array, decimals: int = 3) -> Array:
    """Rounded to what a screen can show, which keeps a figure small on the wire."""
    return np.round(np.asarray(values, dtype=np.float64), decimals)


def figure(
    data: Sequence[Trace], caption: str = "", height: int = 300,
    margin: Sequence[int] = (52, 12, 30, 42), **layout: Any
) -> Figure:  # fmt: skip
    """`margin` is left, right, top and bottom."""
    meta = {"caption": caption, **layout.pop("meta", {})}
    defaults: dict[str, Any] = {"height": height, "margin": dict(zip("lrtb", margin, strict=True))}
    defaults |= {"paper_bgcolor": CLEAR, "plot_bgcolor": CLEAR, "hovermode": "closest"}
    defaults |= {"dragmode": False, "legend": legend_at(0, 1.02)}
    return {"data": list(data), "layout": defaults | layout | {"meta": meta}}


def legend_at(x: float, y: float, yanchor: str = "bottom") -> dict[str, Any]:
    return {"orientation": "h", "x": x, "y": y, "yanchor": yanchor}


def with_frames(base: Figure, frames: list[Figure], label: str, start: int = 0) -> Figure:
    """Add a scrubber with a play button, which the browser runs with no round trip."""
    for each in frames:
        for index, change in zip(each["traces"], each["data"], strict=True):
            change["type"] = base["data"][index]["type"]
    base["layout"]["meta"] |= {"scrub": label, "start": start}
    return base | {"frames": frames}


def frame(name: object, changes: dict[int, Trace], caption: str, **layout: Any) -> Figure:
    """One position of a scrubber. `changes` holds what differs in each trace, by its index."""
    layout["meta"] = {"caption": caption}
    return {"name": str(name), "traces": [*changes], "data": [*changes.values()], "layout": layout}


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    text = {"text": title, "standoff": 6}
    return {"title": text, "gridcolor": FAINT, "zeroline": False, "automargin": True} | options


def count_axis(title: str, most: int) -> dict[str, Any]:
    """For layers or hops, which have no halves."""
    return axis(title, dtick=1) if most <= 8 else axis(title)


def log_axis(title: str, ticks: Sequence[float], **options: Any) -> dict[str, Any]:
    """It has room for a tick at 0, where `above_zero` puts that."""
    text = [f"{tick:g}" for tick in ticks]
    return axis(title, type="log", tickvals=above_zero(ticks), ticktext=text, **options)


def above_zero(counts: Any) -> Array:
    return np.where(np.equal(counts, 0), 0.5, counts)


def powers_axis(title: str = "", **options: Any) -> dict[str, Any]:
    return axis(
        title, type="log", exponentformat="power", nticks=6, minorloglabels="none", **options
    )


def on(panel: int) -> dict[str, str]:
    """The keys that put a trace on a panel, counted from 1."""
    return {"xaxis": f"x{_suffix(panel)}", "yaxis": f"y{_suffix(panel)}"}


def axes(panel: int, x: dict[str, Any], y: dict[str, Any]) -> dict[str, Any]:
    """The layout keys of a panel's two axes."""
    name = _suffix(panel)
    return {f"xaxis{name}": x | {"anchor": f"y{name}"}, f"yaxis{name}": y | {"anchor": f"x{name}"}}


def square(
    panel: int,
    x: Sequence[float],
    y: Sequence[float] = (0, 1),
    reach: Sequence[float] = (1.06, 1.06),
) -> dict[str, Any]:
    """A panel with fixed, equal, hidden axes, for a picture of nodes."""
    hidden = {"visible": False, "constrain": "domain"}
    across = hidden | {"domain": list(x), "range": [-reach[0], reach[0]]}
    up = hidden | {"domain": list(y), "range": [-reach[1], reach[1]]}
    return axes(panel, across, up | {"scaleanchor": on(panel)["xaxis"]})


def columns(count: int, gap: float = 0.06) -> list[list[float]]:
    """Domains of equal panels side by side."""
    width = (1 - gap * (count - 1)) / count
    return [[i * (width + gap), min(i * (width + gap) + width, 1)] for i in range(count)]


def heading(text: str, x: Sequence[float], y: float = 1.0, **font: Any) -> dict[str, Any]:
    """A title centred over the panel that spans `x`."""
    place = {"xref": "paper", "yref": "paper", "x": (x[0] + x[1]) / 2, "y": y}
    place |= {"xanchor": "center", "yanchor": "bottom"}
    return place | {"text": text, "showarrow": False, "font": font}


def rule(x: float, panel: int) -> dict[str, Any]:
    """A shape that marks a place on a panel's horizontal axis."""
    place = {"xref": on(panel)["xaxis"], "yref": f"{on(panel)['yaxis']} domain", "y0": 0, "y1": 1}
    return place | {"type": "line", "x0": x, "x1": x, "line": {"color": GREY, "width": 1}}


def line(x: Any, y: Any, name: str, colour: str, dash: str = "solid", **options: Any) -> Trace:
    look = {"color": colour, "width": 2.4 if dash == "solid" else 1.8, "dash": dash}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "name": name,
        "line": look,
    } | options


def dots(x: Any, y: Any, colour: Any, size: Any, opacity: float = 1, **options: Any) -> Trace:
    marker = {"color": colour, "size": size, "opacity": opacity}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker} | options


def shaded(values: Any, size: Any, scale: Any, low: float, high: float) -> dict[str, Any]:
    """A marker whose colours follow the values."""
    return {"color": values, "size": size, "colorscale": scale, "cmin": low, "cmax": high}


def bars(x: Any, y: Any, colour: Any, **options: Any) -> Trace:
    return {"type": "bar", "x": x, "y": y, "marker": {"color": colour}} | options


def band(x: Any, low: Any, high: Any, colour: str, **options: Any) -> Trace:
    around = np.concatenate([x, np.asarray(x)[::-1]]), np.concatenate([high, low[::-1]])
    area = {"mode": "none", "fill": "toself", "fillcolor": translucent(colour)}
    return line(*around, "", colour) | area | QUIET | options


def _suffix(panel: int) -> str:
    return "" if panel == 1 else str(panel)

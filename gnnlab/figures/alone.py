"""A figure away from its page: in a saved picture, or in a notebook."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from gnnlab.figures.style import GREY, Figure, literal
from gnnlab.training.naming import file_stem

LINE_LENGTH, LINE_HEIGHT = 118, 16  # characters of 12 pixels that fit in WIDTH, and pixels
WIDTH = 760
MOST_CLASSES = 40
SCRUBBER_HEIGHT, PLAY_MS = 64, 300
INK = "#787D86"  # a figure cannot see its notebook's theme: this reads on white and on black


def with_header(figure: Figure) -> Figure:
    """Put in `layout.meta.alone` the layout that adds its title, its point and its classes."""
    layout, frames = figure["layout"], figure.get("frames", [])
    meta = layout["meta"]
    parts = [layout, *(each["layout"] for each in frames)]
    headers = [list(_header(meta | part["meta"])) for part in parts]
    for part, lines in zip(parts, headers, strict=True):
        part["meta"]["alone"] = {"title": {"text": "<br>".join(lines)}}
    room = LINE_HEIGHT * max(map(len, headers)) + 20
    place = {"x": 0, "y": 1, "yanchor": "top", "pad": {"t": LINE_HEIGHT + 4, "l": 8}}
    meta["alone"]["title"] |= place | {"font": {"size": 12}}
    meta["alone"] |= {"margin": {"t": layout["margin"]["t"] + room}, "width": WIDTH}
    meta["alone"]["height"] = layout["height"] + room
    meta["file"] = file_stem(meta["title"])
    return figure


def for_plotly(figure: Figure, at: int | None = None) -> Figure:
    """With its header, and a scrubber that Plotly itself runs, which starts `at` that position."""
    frames = with_header(figure).get("frames", [])
    layout = merged(figure["layout"], figure["layout"]["meta"]["alone"] | {"width": None})
    layout |= {"font": {"color": INK, "size": 12}, "template": {"layout": {}}}
    layout["modebar"] = {"bgcolor": layout["paper_bgcolor"], "color": GREY, "activecolor": INK}
    if not frames:
        return {"data": figure["data"], "layout": layout}
    frames = [
        each | {"layout": merged(each["layout"], each["layout"]["meta"]["alone"])}
        for each in frames
    ]
    start = layout["meta"]["start"]
    if at is not None:
        start = max(sum(int(each["name"]) <= at for each in frames) - 1, 0)
    changes = dict(zip(frames[start]["traces"], frames[start]["data"], strict=True))
    data = [merged(trace, changes.get(i, {})) for i, trace in enumerate(figure["data"])]
    layout = merged(merged(layout, frames[start]["layout"]), _scrubber(layout, frames, start))
    return {"data": data, "layout": layout, "frames": frames}


def merged(base: Any, change: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(change, dict)):
        return change
    return base | {name: merged(base.get(name), value) for name, value in change.items()}


def _header(meta: dict[str, Any]) -> Iterator[str]:
    for name in meta.get("runs", [meta["title"]]):
        yield from (f"<b>{literal(line)}</b>" for line in textwrap.wrap(name, LINE_LENGTH - 18))
    yield from map(
        literal, textwrap.wrap(f"{meta.get('lead', '')} {meta['caption']}".strip(), LINE_LENGTH)
    )
    line, used = "", 0
    for glyph, colour, name in meta.get("classes", ())[:MOST_CLASSES]:
        if used + len(name := name[:40]) > LINE_LENGTH - 10:
            yield line
            line, used = "", 0
        line += f'<span style="color:{colour}">{glyph}</span> {literal(name)}\u2003'
        used += len(name) + 5
    if line:
        yield line + ("…" if len(meta["classes"]) > MOST_CLASSES else "")


def _scrubber(layout: dict[str, Any], frames: Sequence[Figure], start: int) -> dict[str, Any]:
    def animate(names: Any, ms: int = 0, **more: Any) -> dict[str, Any]:
        how = {"mode": "immediate", "frame": {"duration": ms}, "transition": {"duration": 0}}
        return {"method": "animate", "args": [names, how | more]}

    below = {"x": 0, "y": 0, "xanchor": "left", "yanchor": "top"}
    top = layout["margin"]["b"] + 8
    buttons = [
        {"label": "Play", **animate(None, PLAY_MS, fromcurrent=True)},
        {"label": "Pause", **animate([None])},
    ]
    slider = below | {"active": start, "pad": {"l": 140, "t": top - 20}, "ticklen": 3}
    slider["currentvalue"] = {"prefix": f"{layout['meta']['scrub']} ", "offset": 8}
    slider["steps"] = [{"label": each["name"], **animate([each["name"]])} for each in frames]
    menu = below | {"type": "buttons", "direction": "left", "showactive": False, "buttons": buttons}
    return {
        "sliders": [slider],
        "updatemenus": [menu | {"pad": {"t": top}}],
        "height": layout["height"] + SCRUBBER_HEIGHT,
        "margin": {"b": layout["margin"]["b"] + SCRUBBER_HEIGHT},
    }

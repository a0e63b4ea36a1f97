"""Show a figure through `Plotly.react`, since `st.plotly_chart` remounts on every change."""

import gzip
import threading
from collections.abc import Callable, Hashable
from pathlib import Path

import orjson
from cachetools import LRUCache, cached

from gnnlab.figures.alone import with_header
from gnnlab.figures.browser import as_json
from gnnlab.figures.style import Figure
from gnnlab.ui.server.address import tab
from gnnlab.ui.server.scripts import component
from gnnlab.ui.widgets.safe import st

PACKED_BYTES = 40_000_000
_HTML = '<div class="gnnlab-chart"></div>'

_packed: LRUCache[Hashable, bytes] = LRUCache(PACKED_BYTES, len)


def chart(
    name: str,
    draw: Callable[[], Figure],
    same: Hashable = None,
    at: int | None = None,
    on_click: Callable[[int], object] | None = None,
    on_scrub: Callable[[int], object] | None = None,
) -> None:
    """Show draw(), with its scrubber `at`. Viewers who give the same `same` share one copy.

    `on_click` gets the clicked point's customdata, and `on_scrub` the name of the frame.
    """

    def reported(event: str, handle: Callable[[int], object] | None) -> None:
        if handle and isinstance(value := st.session_state[f"chart-{name}"].get(event), int):
            handle(value)
            st.rerun()

    packed = _pack(draw) if same is None else _shared(same, draw)
    head = {"name": name, "at": at, "clickable": on_click is not None}
    head["version"] = _version(name, hash((packed, at, tab().visit)))
    component(Path(__file__).with_suffix(".js"), _HTML)(
        key=f"chart-{name}",
        data=orjson.dumps(head) + b"\n" + packed,
        on_click_change=lambda: reported("click", on_click),
        on_scrub_change=lambda: reported("scrub", on_scrub),
    )


def _version(name: str, content: int) -> int:
    """It makes a figure that comes back a new message.

    For one that it has sent before, Streamlit sends a reference. The browser may have dropped an
    old one while that was on its way, and then ends the page.
    """
    last: dict[str, tuple[int, int]] = st.session_state.setdefault("charts", {})
    before, version = last.get(name, (content, 0))
    last[name] = content, version + (content != before)
    return last[name][1]


def _pack(draw: Callable[[], Figure]) -> bytes:
    return gzip.compress(as_json(with_header(draw())), compresslevel=1, mtime=0)


# When forty viewers ask at once, one packs and the rest wait for it.
@cached(_packed, key=lambda same, draw: same, condition=threading.Condition())
def _shared(same: Hashable, draw: Callable[[], Figure]) -> bytes:
    return _pack(draw)

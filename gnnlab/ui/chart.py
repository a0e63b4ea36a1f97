"""Show a figure through `Plotly.react`, since `st.plotly_chart` remounts on every change."""

import gzip
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from importlib.resources import files
from pathlib import Path
from typing import Any

import orjson
import streamlit as st
from streamlit.components.v1 import declare_component

from gnnlab.figures.style import Figure

PACKED_BYTES = 40_000_000
_HTML = """<div class="gnnlab-chart">
<div class="view"><div class="plot" role="img"></div></div>
<div class="scrub" hidden><button class="play">Play</button>
<input type="range" min="0" max="0" value="0"><output></output></div>
<p class="caption"></p>
<div class="save"><button class="png" title="Save as PNG">PNG</button>
<button class="svg" title="Save as SVG">SVG</button></div>
</div>"""

_packed: OrderedDict[Hashable, bytes] = OrderedDict()
_packing = threading.Lock()


def chart(
    name: str,
    draw: Callable[..., Figure],
    *arguments: Any,
    same: Hashable = None,
    on_click: Callable[[Any], object] | None = None,
) -> None:
    """Show draw(*arguments). Viewers who give the same `same` share one copy of the figure.

    `on_click` gets the clicked point's customdata, which comes from the browser.
    """

    def pack() -> bytes:
        figure = draw(*arguments)
        figure["layout"]["meta"] |= {"name": name, "clickable": on_click is not None}
        text = orjson.dumps(figure, default=lambda a: a.tolist(), option=orjson.OPT_SERIALIZE_NUMPY)
        return gzip.compress(text, compresslevel=1, mtime=0)

    def clicked() -> None:
        if (
            on_click is not None
            and (value := st.session_state[f"chart-{name}"].get("click")) is not None
        ):
            on_click(value)
            st.rerun()

    data = pack() if same is None else _shared((name, same), pack)
    _component()(key=f"chart-{name}", data=data, on_click_change=clicked)


def _shared(key: Hashable, pack: Callable[[], bytes]) -> bytes:
    with _packing:  # when forty viewers ask at once, one packs and the rest wait for it
        data = _packed[key] = _packed.pop(key, b"") or pack()
        while sum(map(len, _packed.values())) > PACKED_BYTES:
            _packed.popitem(last=False)
    return data


@st.cache_resource(show_spinner=False)
def _component() -> Callable[..., Any]:
    # Declaring a component is the public way to have Streamlit serve a folder: plotly's own.
    served = declare_component("plotly", path=str(files("plotly") / "package_data"))
    script = Path(__file__).with_name("chart.js").read_text(encoding="utf-8")
    return st.components.v2.component(
        "gnnlab_chart",
        html=_HTML,
        js=script.replace("PLOTLY_COMPONENT", served.name),
        isolate_styles=False,
    )

"""The few scripts that run in the browser."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from gnnlab.figures.browser import chart_script
from gnnlab.machine import PACKAGE


@st.cache_resource(show_spinner=False)
def component(script: Path, html: str | None = None) -> Callable[..., Any]:
    # Declaring a component is the public way to have Streamlit serve a folder: plotly's own.
    served = declare_component("plotly", path=str(files("plotly") / "package_data"))
    code = script.read_text(encoding="utf-8").replace("PLOTLY_COMPONENT", served.name)
    code = code.replace("CHART_SCRIPT", chart_script())
    code = code.replace("PROGRESS_SCRIPT", (PACKAGE / "course" / "progress.js").read_text("utf-8"))
    return st.components.v2.component(
        f"gnnlab_{script.stem}", html=html, js=code, isolate_styles=False
    )

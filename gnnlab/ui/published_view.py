"""Our runs of the papers' recipes beside the papers' figures. It needs no download."""

import pandas as pd
import streamlit as st

from gnnlab.figures.sweeps import published_figure
from gnnlab.jobs.precomputed import COMMAND, shipped
from gnnlab.jobs.published import DEPTH_TABLE, reproduction_table
from gnnlab.models.registry import model_class
from gnnlab.ui.chart import chart
from gnnlab.ui.sweep_view import open_in_lab


def published_view() -> None:
    runs = list(shipped("published").values())
    rows = pd.DataFrame(
        scores
        | {"series": model_class(s.model).title, "x": s.depth, "model": s.model, "seed": s.seed}
        for s, scores in runs
    )

    def clicked(index: object) -> None:
        if isinstance(index, int) and 0 <= index < len(runs):
            open_in_lab(runs[index][0])

    st.caption(f"Precomputed by `{COMMAND}`, with each paper's recipe · 3 seeds on cora-public")
    chart("published", published_figure, rows, DEPTH_TABLE, same="shipped", on_click=clicked)
    st.caption(
        "Published: Chen et al. 2020, table 3. Its GCN and JKNet rows come from Rong et al. 2020, "
        "who tuned each depth at width 128. Ours keep one recipe throughout: GCN's has width 16, "
        "and its stopping rule ends most deep runs within 70 epochs."
    )
    st.table(reproduction_table(), hide_index=True)

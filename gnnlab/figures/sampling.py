"""A sampled receptive field beside the full one."""

from typing import Any

from gnnlab.figures import style
from gnnlab.figures.drawing import Drawing
from gnnlab.figures.style import GREY, Figure, Trace, heading, line, on
from gnnlab.graphs.graph import Array, Graph
from gnnlab.training.sampling_study import DRAWS, SAMPLERS, SIZES, SamplingStudy

_COLOURS = {"neighbor": style.VIOLET, "fastgcn": style.ORANGE, "vrgcn": style.TEAL}
_FULL, _SAMPLED, _CURVES = (0, 0.33), (0.34, 0.67), (0.74, 1)


def sampling_figure(
    graph: Graph, positions: Array, node: int, sampler: str, study: SamplingStudy
) -> Figure:
    drawing = Drawing(graph, positions, study.nodes)
    traces: list[Trace] = []
    for panel in (1, 2):
        dots = drawing.dots(panel, drawing.lit(study.full, style.BLUE))
        traces += [drawing.edges(panel), dots, drawing.ring(panel, node, style.RED)]
    for name, title in SAMPLERS.items():
        traces.append(line(SIZES, study.touched[name], title, _COLOURS[name], **on(3)))
        traces.append(
            line(SIZES, study.variance[name], title, _COLOURS[name], showlegend=False, **on(4))
        )
    traces.append(line([SIZES[0], SIZES[-1]], [study.full_size] * 2, "full", GREY, "dash", **on(3)))
    sizes: dict[str, Any] = {"ticks": SIZES, "domain": list(_CURVES)}
    base = style.figure(
        traces,
        height=420,
        meta=style.WIDE,
        margin={"l": 2, "r": 8, "t": 28, "b": 36},
        legend={"orientation": "h", "x": 0.1, "y": 0, "yanchor": "top"},
        annotations=[
            heading("The full two-layer field", _FULL),
            heading(f"One {SAMPLERS[sampler]} sample", _SAMPLED),
            heading("Nodes touched", _CURVES),
            heading("Relative variance", _CURVES, 0.42),
        ],
        **drawing.panel(1, _FULL),
        **drawing.panel(2, _SAMPLED),
        **style.axes(
            3, style.log_axis("", **sizes), style.axis(domain=[0.58, 1], rangemode="tozero")
        ),
        **style.axes(
            4,
            style.log_axis("sample size", **sizes),
            style.powers_axis(domain=[0, 0.42]),
        ),
    )
    unit = "nodes per layer" if sampler == "fastgcn" else "neighbours per node"
    frames = [
        style.frame(
            size,
            {4: {"marker": drawing.lit(study.example[sampler][index], _COLOURS[sampler])}},
            f"With {size} {unit}, {SAMPLERS[sampler]} touches {study.touched[sampler][index]:.0f} "
            "of the "
            f"field's {study.full_size:,} nodes, and its estimate of Â² X has a relative variance "
            "of "
            f"{study.variance[sampler][index]:.2g} ({DRAWS} draws; VR-GCN's history starts "
            f"empty).{drawing.note()}",
        )
        for index, size in enumerate(SIZES)
    ]
    return style.with_frames(base, frames, "size", start=1)

"""A sampled receptive field beside the full one."""

from gnnlab.errors import counted
from gnnlab.experiments.sampling_study import DRAWS, SIZES, SamplingStudy
from gnnlab.figures import style
from gnnlab.figures.drawing import Drawing
from gnnlab.figures.style import GREY, Figure, Trace, heading, line, on
from gnnlab.graphs.graph import Array, Graph
from gnnlab.settings import SAMPLERS

_COLOURS = {"neighbor": style.VIOLET, "fastgcn": style.ORANGE, "vrgcn": style.TEAL}
_FULL, _SAMPLED, _CURVES = (0, 0.33), (0.34, 0.67), (0.74, 1)


def sampling_figure(
    graph: Graph, positions: Array, node: int, sampler: str, study: SamplingStudy
) -> Figure:
    drawing = Drawing(graph, positions, study.nodes)
    traces: list[Trace] = []
    for panel in (1, 2):
        traces += drawing.around(node, style.RED, panel, drawing.lit(study.full, style.BLUE))
    for name, own in study.by_sampler.items():
        traces.append(line(SIZES, own.touched, SAMPLERS[name], _COLOURS[name], **on(3)))
        traces.append(traces[-1] | on(4) | {"y": own.median, "showlegend": False})
    traces.append(line([SIZES[0], SIZES[-1]], [study.full_size] * 2, "full", GREY, "dash", **on(3)))
    sizes = style.log_axis("", SIZES, domain=list(_CURVES))
    base = style.figure(
        traces,
        height=420,
        meta=style.WIDE,
        margin=(2, 8, 28, 36),
        legend=style.legend_at(0.1, 0, "top"),
        annotations=[
            heading("The full two-layer field", _FULL),
            heading(f"One {SAMPLERS[sampler]} sample", _SAMPLED),
            heading("Nodes touched", _CURVES),
            heading("Median squared error", _CURVES, 0.42),
        ],
        **drawing.panel(1, _FULL),
        **drawing.panel(2, _SAMPLED),
        **style.axes(3, sizes, style.axis(domain=[0.58, 1], rangemode="tozero")),
        **style.axes(4, sizes | style.axis("sample size"), style.powers_axis(domain=[0, 0.42])),
    )
    unit, per = ("node", "layer") if sampler == "fastgcn" else ("neighbour", "node")
    own = study.by_sampler[sampler]
    yardstick = "its squared size"
    if study.is_zero:
        yardstick = "a usual row's squared size, since the exact value here is zero"
    frames = [
        style.frame(
            size,
            {4: {"marker": drawing.lit(example, _COLOURS[sampler])}},
            f"With {counted(size, unit)} per {per}, {SAMPLERS[sampler]} touches {touched:.0f} of "
            f"the field's {study.full_size:,} nodes on average; one draw is shown. In {DRAWS} "
            f"draws, the median squared error of Â² X was {style.rough(median)} times "
            f"{yardstick}, and the worst {style.rough(worst)}. Rarer draws may be far worse, above "
            f"all FastGCN's; VR-GCN's history starts empty.{drawing.note()}",
        )
        for size, example, touched, median, worst in zip(SIZES, *vars(own).values(), strict=True)
    ]
    return style.with_frames(base, frames, "size", start=1)

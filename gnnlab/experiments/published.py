"""Published test accuracies on the public splits, and how our runs compare."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gnnlab.experiments.precomputed import shipped
from gnnlab.experiments.studies import DEPTHS, RESCUE, RESCUED_TITLE, Study
from gnnlab.graphs.catalogue import CATALOGUE
from gnnlab.models.registry import model_class


class Reproduction(NamedTuple):
    model: str
    graph: str
    published: float  # percent
    seeds: int = 5


def _on_all(model: str, figures: Sequence[float], seeds: Sequence[int] = (5, 5, 5)) -> Any:
    graphs = ("cora-public", "citeseer", "pubmed")
    return map(partial(Reproduction, model), graphs, figures, seeds, strict=True)


REPRODUCTIONS = [
    *_on_all("gcn", (81.5, 70.3, 79.0)),  # Kipf and Welling 2017, table 2
    *_on_all("appnp", (83.3, 71.8, 80.1)),  # Liu, Gao and Ji 2020, table 2
    *_on_all("gcnii", (85.5, 73.4, 80.2), seeds=(5, 3, 1)),  # Chen et al. 2020, table 2
    Reproduction("sgc", "cora-public", 81.0),  # Wu et al. 2019, table 2
    Reproduction("gat", "cora-public", 83.0),  # Veličković et al. 2018, table 2
    Reproduction("gcnii-star", "cora-public", 85.3, seeds=3),  # Chen et al. 2020, table 2
]

# Chen et al. 2020, table 3, on Cora; its GCN and JKNet rows are from Rong et al. 2020.
DEPTH_TABLE = {
    "gcn": {2: 0.811, 4: 0.804, 8: 0.695, 16: 0.649, 32: 0.603, 64: 0.287},
    "jknet": {4: 0.802, 8: 0.807, 16: 0.802, 32: 0.811, 64: 0.715},
    "gcnii": {2: 0.822, 4: 0.826, 8: 0.842, 16: 0.846, 32: 0.854, 64: 0.855},
}
RESCUED = Study("", "depth", DEPTHS, {RESCUED_TITLE: RESCUE}, graphs=("cora-public",))


def reproduction_table() -> pd.DataFrame:
    rows = []
    for target in REPRODUCTIONS:
        runs = [
            (settings.depth, 100 * scores["test_accuracy"])
            for settings, scores in shipped("reproductions").values()
            if (settings.model, settings.graph) == (target.model, target.graph)
        ]
        depths, ours = np.array(runs).T
        spread = f" ± {ours.std(ddof=1):.1f}" if len(ours) > 1 else ""
        rows.append(
            {
                "Model": model_class(target.model).title,
                "Graph": CATALOGUE[target.graph.removesuffix("-public")].title,
                "Depth": f"{depths[0]:.0f}",
                "Published": f"{target.published:.1f}",
                "gnnlab": f"{ours.mean():.1f}{spread}",
                "Difference": f"{round(ours.mean() - target.published, 1) + 0:+.1f}",
                "Seeds": str(len(ours)),
            }
        )
    return pd.DataFrame(rows)

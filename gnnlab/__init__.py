"""gnnlab: why deep graph neural networks over-smooth, and what fixes them.

Names load on first use, so that `import gnnlab` and `gnnlab --help` are instant.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Adjacency": "models.adjacency",
    "Features": "models.operators",
    "Linear": "models.operators",
    "Model": "models.base",
    "load_models": "training.own_models",
    "Graph": "graphs.graph",
    "InputError": "errors",
    "Run": "training.run",
    "Settings": "settings",
    "influence": "analysis.influence",
    "load_graph": "graphs.loading",
    "smoothness": "analysis.smoothness",
    "spectrum": "analysis.spectrum",
    "sweep": "jobs.sweep",
    "train": "training.run",
    "tsne": "analysis.projections",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gnnlab' has no attribute {name!r}")
    return getattr(import_module(f"gnnlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

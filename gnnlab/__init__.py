"""gnnlab: why deep graph neural networks fail, and what fixes them.

Names load on first use, so that `import gnnlab` and `gnnlab --help` are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0.dev4"

_HOMES = {
    "Adjacency": "models.adjacency",
    "Diagnosis": "experiments.diagnosis",
    "Features": "models.kernels.sparse",
    "Graph": "graphs.graph",
    "InputError": "errors",
    "Linear": "models.layers",
    "Model": "models.base",
    "Run": "run",
    "Setting": "settings",
    "Settings": "settings",
    "as_data": "run",
    "examine": "run",
    "influence": "analysis.influence",
    "load_graph": "graphs.loading",
    "load_models": "own_models",
    "plot": "plotting",
    "resistance": "analysis.resistance",
    "smoothness": "analysis.measures",
    "spectrum": "analysis.spectrum",
    "sweep": "experiments.sweep",
    "train": "run",
    "tsne": "analysis.projections",
}

if TYPE_CHECKING:  # editors follow these, and nothing runs them
    from gnnlab.analysis.influence import influence as influence
    from gnnlab.analysis.measures import smoothness as smoothness
    from gnnlab.analysis.projections import tsne as tsne
    from gnnlab.analysis.resistance import resistance as resistance
    from gnnlab.analysis.spectrum import spectrum as spectrum
    from gnnlab.errors import InputError as InputError
    from gnnlab.experiments.diagnosis import Diagnosis as Diagnosis
    from gnnlab.experiments.sweep import sweep as sweep
    from gnnlab.graphs.graph import Graph as Graph
    from gnnlab.graphs.loading import load_graph as load_graph
    from gnnlab.models.adjacency import Adjacency as Adjacency
    from gnnlab.models.base import Model as Model
    from gnnlab.models.kernels.sparse import Features as Features
    from gnnlab.models.layers import Linear as Linear
    from gnnlab.own_models import load_models as load_models
    from gnnlab.plotting import plot as plot
    from gnnlab.run import Run as Run
    from gnnlab.run import as_data as as_data
    from gnnlab.run import examine as examine
    from gnnlab.run import train as train
    from gnnlab.settings import Setting as Setting
    from gnnlab.settings import Settings as Settings
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'gnnlab' has no attribute {name!r}")
        return getattr(import_module(f"gnnlab.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

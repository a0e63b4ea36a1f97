"""The scores of each evaluation, and what a stopping rule makes of them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gnnlab.graphs.graph import Array
from gnnlab.training.recipes import Stopping

if TYPE_CHECKING:
    import pandas as pd


class Scores(NamedTuple):
    """One row of a run's history. Test accuracy is not among them, so nothing can tune on it."""

    epoch: float
    train_accuracy: float
    train_loss: float
    val_accuracy: float
    val_loss: float
    l2_term: float  # zero unless the stopping rule needs it


def column(history: Array, name: str) -> Array:
    return history[:, Scores._fields.index(name)]


def is_better(new: Scores, best: Scores, stopping: Stopping) -> bool:
    """Untrained weights are kept only until there are trained ones."""
    if stopping.keep == "last" or best.epoch == 0:
        return True
    if stopping.keep == "loss":
        return new.val_loss < best.val_loss
    if stopping.keep == "both":
        return new.val_accuracy >= best.val_accuracy and new.val_loss <= best.val_loss
    return (new.val_accuracy, -new.val_loss) > (best.val_accuracy, -best.val_loss)


def should_stop(history: Array, stopping: Stopping) -> bool:
    epochs = column(history, "epoch")
    losses = column(history, "val_loss") + column(history, "l2_term")
    if stopping.window is not None and epochs[-1] > stopping.window + 1:
        recent = losses[:-1][epochs[:-1] >= min(epochs[-1] - stopping.window, epochs[-2])]
        return bool(losses[-1] > recent.mean())
    if stopping.patience is not None:
        improved = epochs[np.argmin(losses)]
        if stopping.accuracy_counts:
            improved = max(improved, epochs[np.argmax(column(history, "val_accuracy"))])
        return bool(epochs[-1] - improved >= stopping.patience)
    return False


def history_table(history: Array) -> pd.DataFrame:
    import pandas as pd

    return (
        pd.DataFrame(history, columns=Scores._fields).drop(columns="l2_term").astype({"epoch": int})
    )

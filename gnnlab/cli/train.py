"""gnnlab train"""

import json
from typing import Any

import click

from gnnlab.cli.options import given, json_flag, progress_bar, setting_flags
from gnnlab.settings import Settings


@click.command()
@setting_flags()
@json_flag
def train(as_json: bool, **flags: Any) -> None:
    """Train one model. A setting left out takes the recipe's value."""
    values = given(flags)
    Settings.of(**values)  # a typo should not wait for torch to load
    from gnnlab.training import run as runs

    with progress_bar("Training") as report:
        run = runs.train(values.pop("graph", "cora"), progress=report, **values)
    outcome = run.outcome
    if as_json:
        scores = ("test_accuracy", "val_accuracy", "train_accuracy", "best_epoch", "diverged_at")
        summary = {name: getattr(outcome, name) for name in (*scores, "parameters")}
        click.echo(
            json.dumps({"settings": run.settings.given(), **summary, "smv": outcome.frame.smv})
        )
        return
    click.echo(f"{run.plan.model.title}, depth {run.settings.depth}, on {run.graph.name}")
    if run.plan.recipe.note:
        click.echo(run.plan.recipe.note)
    if outcome.diverged_at is not None:
        click.echo(f"Training diverged (NaN) at epoch {outcome.diverged_at}.")
    click.echo(
        f"At epoch {outcome.best_epoch}: test {run.test_accuracy:.1%}, "
        f"validation {run.val_accuracy:.1%}, training {run.train_accuracy:.1%}, "
        f"SMV {outcome.frame.smv:.3f}"
    )

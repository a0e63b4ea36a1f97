"""gnnlab sweep"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gnnlab.cli.options import (
    WithSettings,
    given,
    json_flag,
    models_flag,
    scheduler_flag,
    workers_flag,
)
from gnnlab.errors import InputError
from gnnlab.progress import progress_bar
from gnnlab.settings import in_group

if TYPE_CHECKING:
    import pandas as pd


@click.command(cls=WithSettings)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="The CSV to write.")
@models_flag
@workers_flag
@scheduler_flag
@json_flag
def sweep(
    out: Path | None, workers: int | None, scheduler: str | None, as_json: bool, **flags: Any
) -> None:
    """Train every combination of comma-separated values, such as --depth 2,4,8.

    Finished runs are cached, so the same command resumes after an interruption.
    """
    from gnnlab.experiments.sweep import crossed, follow, table
    from gnnlab.inspection.export import csv_text
    from gnnlab.jobs.scheduler import Scheduler

    typed = flags.pop("graph") or ["cora"]
    lists = flags.keys() - in_group("file")
    values = {n: _listed(v) if n in lists else v for n, v in given(flags, lists).items()}
    graphs = [one for text in typed for one in ([text] if Path(text).exists() else _listed(text))]
    if out is not None:
        _check_out(out, graphs)
    planned = crossed(graphs, values)
    total, results = len(planned), _Results(out)

    with (
        Scheduler.start(workers, scheduler, most=total) as running,
        progress_bar("Runs") as report,
    ):
        for points in follow(running, planned):
            finished = sum(point.done for point in points)
            report(finished, total)
            if finished > results.saved:
                results.save(table(points))
                if not sys.stderr.isatty():
                    click.echo(f"{results.saved} of {total} runs", err=True)
    results.save(table(points), is_last=True)
    rows, resumed = table(points), sum(point.cached for point in points)
    click.echo(f"Finished {total} runs; {resumed} came from the cache.", err=True)
    if as_json:
        click.echo(f'{{"runs": {rows.to_json(orient="records", double_precision=15)}}}')
    elif out is None:
        click.echo(csv_text(rows), nl=False)
    if len(failures := rows.error.dropna()):
        raise InputError(f"{len(failures)} of {total} runs failed. The first: {failures.iloc[0]}")


def _check_out(out: Path, inputs: Sequence[str]) -> None:
    if out.suffix.lower() in (".xlsx", ".xls", ".json", ".parquet"):
        raise InputError(f"--out writes CSV, so name it {out.with_suffix('.csv')}.")
    if out.resolve() in (Path(name).resolve() for name in inputs):
        raise InputError(f"{out} is the graph's own file. Choose another for --out.")


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


class _Results:
    """The output file, which is whole at every moment. Anything else in it is set aside."""

    def __init__(self, path: Path | None) -> None:
        self.path, self.saved, self.written = path, 0, ""
        if path is not None:
            self.partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
            try:
                self.partial.touch()
                self.partial.unlink()
            except OSError as error:
                raise InputError(f"Cannot write {path}: {error.strerror}.") from error

    def save(self, table: pd.DataFrame, is_last: bool = False) -> None:
        """On Windows, a file that Excel has open cannot be replaced. It is tried again later."""
        from gnnlab.inspection.export import csv_text

        self.saved = len(table)
        if self.path is None or not len(table):
            return
        self.partial.write_text(text := csv_text(table), encoding="utf-8")
        try:
            if self.path.exists():
                self._set_aside(self.path, self.written + text)
            self.partial.replace(self.path)
            self.written = text
        except PermissionError:
            if is_last:
                kept = self.partial.replace(_unused(self.path, "new"))
                click.echo(
                    f"{self.path} is open in another program, so the results are in {kept}.",
                    err=True,
                )

    @staticmethod
    def _set_aside(path: Path, text: str) -> None:
        if set(path.read_bytes().splitlines()) <= set(text.encode().splitlines()):
            return  # this very sweep's, perhaps from an interrupted start
        kept = path.replace(_unused(path, "old"))
        click.echo(f"{path} held other results; they are now in {kept}.", err=True)


def _unused(path: Path, word: str) -> Path:
    names = (path.with_name(f"{path.stem}.{word}{n or ''}{path.suffix}") for n in range(10_000))
    return next(name for name in names if not name.exists())

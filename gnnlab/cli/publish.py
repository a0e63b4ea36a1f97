"""gnnlab publish"""

import sys
from pathlib import Path

import click

from gnnlab.cli.options import models_flag, scheduler_flag, workers_flag
from gnnlab.errors import InputError, counted
from gnnlab.progress import progress_bar


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--quick", is_flag=True, help="Record a small grid, for a preview.")
@click.option("--app", metavar="URL", help="A hosted gnnlab, for the links that train live.")
@models_flag
@workers_flag
@scheduler_flag
def publish(
    folder: Path, quick: bool, app: str | None, workers: int | None, scheduler: str | None
) -> None:
    """Write the lab and the course as a site that needs no server.

    The same command resumes after an interruption. Files of your own in FOLDER are left alone.
    """
    if app is not None and not app.startswith(("http://", "https://")):
        raise InputError(f"--app must start with https:// or http://, not {app[:40]!r}.")
    from gnnlab.jobs.scheduler import Scheduler
    from gnnlab.site import publishing
    from gnnlab.site.grid import QUICK, Grid

    grid = QUICK if quick else Grid()
    with Scheduler.start(workers, scheduler) as running, progress_bar("Recordings") as bar:

        def report(done: int, total: int) -> None:
            bar(done, total)
            if done % 50 == 0 and not sys.stderr.isatty():
                click.echo(f"{done} of {total} recordings", err=True)

        failures = publishing.publish(folder, running, grid, report, app or publishing.LOCAL_APP)
    click.echo(f"Open {folder / 'index.html'}, or put the folder on any web server.")
    if failures:
        raise InputError(f"{counted(len(failures), 'recording')} failed. The first: {failures[0]}")

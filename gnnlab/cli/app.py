"""gnnlab app"""

import os
import socket

import click

from gnnlab.cli.options import models_flag, scheduler_flag, workers_flag
from gnnlab.errors import InputError
from gnnlab.machine import ROOT


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets the room in.")
@click.option("--port", type=click.IntRange(1, 65535), help="By default the first free from 8501.")
@models_flag
@workers_flag
@scheduler_flag
def app(host: str, port: int | None, workers: int | None, scheduler: str | None) -> None:
    """Start the dashboard."""
    _check_address(host, port)
    if workers is not None:
        os.environ["GNNLAB_WORKERS"] = str(workers)
    if scheduler is not None:
        from gnnlab.jobs.scheduler import Scheduler

        Scheduler.start(cluster=scheduler).close()  # fail here, in one line, and not in the server
        os.environ["GNNLAB_SCHEDULER"] = scheduler
    from streamlit.web.cli import main as streamlit

    flags = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    streamlit(["run", str(ROOT / "app.py"), *flags], prog_name="streamlit")


def _check_address(host: str, port: int | None) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port or 0), family=family).close()
    except OSError as error:
        place = f"{host}:{port}" if port else host
        raise InputError(f"Cannot listen on {place}: {error.strerror or error}") from error

"""gnnlab warm and gnnlab homework"""

import json

import click

from gnnlab.cli.options import json_flag, scheduler_flag, workers_flag
from gnnlab.errors import InputError
from gnnlab.progress import progress_bar
from gnnlab.settings import Settings


@click.command()
@workers_flag
@scheduler_flag
def warm(workers: int | None, scheduler: str | None) -> None:
    """Compute the course's runs before class, so that every lesson opens at once."""
    from gnnlab.course.lessons import course_jobs, lessons
    from gnnlab.jobs.scheduler import Scheduler

    with Scheduler.start(workers, scheduler) as running, progress_bar("Results") as report:
        jobs = course_jobs()
        for snapshots in running.follow(jobs):
            report(sum(snapshot.done for snapshot in snapshots), len(jobs))
    for lesson in lessons():
        if lesson.error:
            raise InputError(lesson.error)
    if failed := next((snapshot for snapshot in snapshots if snapshot.error), None):
        raise InputError(str(failed.error))
    if any(running.cache.get(job.key) is None for job in jobs):
        raise InputError(
            f"The results could not be kept in {running.cache.folder}. Set GNNLAB_CACHE to a "
            "writable folder."
        )
    fresh = sum(not snapshot.cached for snapshot in snapshots)
    click.echo(f"The course's {len(jobs)} results are in {running.cache.folder}; {fresh} are new.")


@click.command()
@click.option("--seed", required=True, help="The student's seed.")
@json_flag
def homework(seed: str, as_json: bool) -> None:
    """Print the answers to the six homework tasks for one student."""
    number = Settings(seed=seed).seed
    from gnnlab.course.homework import answers

    if as_json:
        click.echo(json.dumps({"seed": number, "answers": list(answers(number))}))
        return
    for task, answer in enumerate(answers(number), 1):
        click.echo(f"{task}. {answer}")

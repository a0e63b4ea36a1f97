"""gnnlab warm"""

import click

from gnnlab.cli.options import scheduler_flag, workers_flag
from gnnlab.errors import InputError
from gnnlab.progress import progress_bar

AT_ONCE_PER_WORKER = 40  # results, which stay in memory until their batch has ended


@click.command()
@click.option("--quick", is_flag=True, help="Only the course and the lab's opening pair.")
@workers_flag
@scheduler_flag
def warm(quick: bool, workers: int | None, scheduler: str | None) -> None:
    """Compute before class: the course, the opening pair at every depth, and a grid of α and β."""
    from gnnlab.course.lessons import course_jobs, lessons
    from gnnlab.jobs.scheduler import Scheduler
    from gnnlab.site.grid import lab_jobs

    if error := next((lesson.error for lesson in lessons() if lesson.error), None):
        raise InputError(error)
    jobs = list({job.key: job for job in course_jobs() + ([] if quick else lab_jobs())}.values())
    with Scheduler.start(workers, scheduler) as running, progress_bar("Results") as report:
        missing = [job for job in jobs if not running.cache.has(job.key)]
        size = AT_ONCE_PER_WORKER * len(running.lanes)
        for start in range(0, len(missing), size):
            for snapshots in running.follow(missing[start : start + size]):
                report(start + sum(snapshot.done for snapshot in snapshots), len(missing))
            if failed := next((snapshot for snapshot in snapshots if snapshot.error), None):
                raise InputError(str(failed.error))
            if not all(running.cache.has(snapshot.job.key) for snapshot in snapshots):
                raise InputError(
                    f"The results could not be kept in {running.cache.folder}. Set GNNLAB_CACHE "
                    "to a writable folder."
                )
    click.echo(f"{len(jobs):,} results are in {running.cache.folder}; {len(missing):,} are new.")

"""The course: its lessons, and their steps."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from gnnlab.course.lesson_files import Lesson, read_lesson
from gnnlab.errors import InputError
from gnnlab.graphs.readers.clutter import is_clutter
from gnnlab.graphs.readers.source import Source, blame
from gnnlab.jobs.job import Job
from gnnlab.machine import DATA
from gnnlab.views.link import Link
from gnnlab.views.table import VIEWS


def lessons() -> list[Lesson]:
    """In the order of their file names, 10 after 9. An edited file is read again.

    One that cannot be read keeps its place, with its `error` and no steps.
    """
    folder = Path(os.environ.get("GNNLAB_LESSONS") or DATA / "lessons")
    paths = sorted(filter(_is_lesson, folder.glob("*")), key=_in_number_order)
    if not paths:
        raise InputError(f"There are no lessons (.md files) in {folder}.")
    return [_read(path, path.stat().st_mtime) for path in paths]


def course_jobs() -> list[Job[Any]]:
    """All that the lab asks for as it opens, and each step as its figure first appears."""
    shown = [("lab", Link()), ("layers", Link())]
    shown += [(step.figure, step.link) for lesson in lessons() for step in lesson.steps]
    return list({job.key: job for name, link in shown for job in VIEWS[name].jobs(link)}.values())


def _is_lesson(path: Path) -> bool:
    name = path.name.lower()
    is_markdown = name.endswith((".md", ".markdown", ".md.txt"))  # the last is Notepad's
    return is_markdown and path.is_file() and not is_clutter(name)


def _in_number_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(9), path.name.casefold())


@lru_cache(maxsize=64)
def _read(path: Path, modified: float) -> Lesson:
    try:
        source = Source.from_path(path)
        with blame(path.name):
            text = source.text
        return read_lesson(path.name, text)
    except InputError as error:
        return Lesson(path.name, (), error=str(error))

"""Record what the pages need, a few at a time, and write the site."""

from collections.abc import Callable, Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from gnnlab.errors import InputError, NothingToShowError
from gnnlab.figures.browser import chart_script
from gnnlab.fingerprints import code_digest, digest_of
from gnnlab.jobs.job import jobs_in, with_results
from gnnlab.jobs.scheduler import Scheduler
from gnnlab.jobs.viewer import Viewer
from gnnlab.machine import DATA, PACKAGE
from gnnlab.site.folder import Folder
from gnnlab.site.grid import Grid
from gnnlab.site.markup import rendered
from gnnlab.site.pages import TABS, Page, pages
from gnnlab.site.recordings import Clip, Steps, as_script, of_message

LOCAL_APP = "http://127.0.0.1:8501/"
AT_ONCE_PER_WORKER = 3  # so that results are let go of, and no worker waits for the writing
_FAILED = b"/* failed */"
_HERE = Path(__file__).parent


def publish(
    path: Path,
    scheduler: Scheduler,
    grid: Grid,
    report: Callable[[int, int], object] = lambda done, total: None,
    app: str = LOCAL_APP,
) -> list[str]:
    """Returns why each recording that failed did so. Its place on the site says the same."""
    folder, planned, version = Folder(path), pages(grid), _version()

    def name_of(recording: Clip) -> str:
        return digest_of(version, recording.name)[:12]

    panels = (panel for page in planned for panel in page.board.recordings.values())
    wanted = {name_of(one): one for panel in panels for one in panel.values() if one}
    fixed = _assets() | {page.path: _html(page, name_of, app) for page in planned}
    folder.check_free([*fixed, *map(_file, wanted)])
    missing = {name: one for name, one in wanted.items() if not _is_recorded(folder, name)}
    failures, done = [], len(wanted) - len(missing)
    for name, content in _recorded(scheduler, missing):
        if isinstance(content, InputError):
            failures.append(str(content))
            folder.write(_file(name), _FAILED + as_script(name, of_message(str(content))))
        else:
            folder.write(_file(name), as_script(name, content))
        report(done := done + 1, len(wanted))
    for name, data in fixed.items():  # last, so that no page ever lacks a recording
        folder.write(name, data)
    folder.keep_only({*fixed, *map(_file, wanted)})
    return failures


def _recorded(scheduler: Scheduler, recordings: Mapping[str, Clip]) -> Iterator[tuple[str, Any]]:
    """Each one's content, or its InputError, as it is finished."""
    waiting, viewer = list(recordings)[::-1], Viewer()
    active: dict[str, tuple[Steps, Any]] = {}  # with what each needs next
    while waiting or active:
        while waiting and len(active) < AT_ONCE_PER_WORKER * len(scheduler.lanes):
            name = waiting.pop()
            active[name] = recordings[name].steps(), None
        scheduler.forget(viewer)
        for job in jobs_in([needs for _, needs in active.values()]):
            scheduler.want(viewer, job)

        def ready() -> list[str]:
            return [n for n, (_, needs) in active.items() if scheduler.are_done(jobs_in(needs))]

        scheduler.wait(ready, timeout=1)
        for name in ready():
            steps, needs = active.pop(name)
            try:
                active[name] = (
                    steps,
                    steps.send(with_results(needs, lambda j: _result(scheduler, j))),
                )
            except StopIteration as finished:
                yield name, finished.value
            except NothingToShowError as reason:
                yield name, of_message(str(reason))
            except InputError as error:
                yield name, error


def _result(scheduler: Scheduler, job: Any) -> Any:
    snapshot = scheduler.peek(job)
    assert snapshot is not None
    if snapshot.error is not None:
        raise InputError(snapshot.error)
    return snapshot.result


def _is_recorded(folder: Folder, name: str) -> bool:
    file = _file(name)
    return folder.owns(file) and not (folder.path / file).read_bytes().startswith(_FAILED)


def _file(name: str) -> str:
    return f"recordings/{name}.js"


def _version() -> str:
    """Of all that a recording is made from, besides its own settings."""
    sources = sorted([*(_HERE / "templates").iterdir(), *(DATA / "sweeps").iterdir()])
    return digest_of(code_digest(), [source.read_bytes() for source in sources])


def _assets() -> dict[str, bytes]:
    parts = PACKAGE / "course" / "progress.js", _HERE / "static" / "site.js"
    script = "\n".join([chart_script(), *(part.read_text("utf-8") for part in parts)])
    return {
        "assets/plotly.min.js": (files("plotly") / "package_data" / "plotly.min.js").read_bytes(),
        "assets/site.js": script.encode(),
        "assets/site.css": (_HERE / "static" / "site.css").read_bytes(),
        "assets/icon.svg": (PACKAGE / "ui" / "icon.svg").read_bytes(),
    }


def _html(page: Page, name_of: Callable[[Clip], str], app: str) -> bytes:
    root, section = "../" * page.path.count("/"), page.path.rpartition("/")[0]
    index = page.board.index(name_of) | {"root": root, "app": app.rstrip("/") + "/"}
    tab = f"{section}/index.html".removeprefix("/")
    values = {"classes": (), **page.values}
    return rendered(
        page.template, page=page, index=index, root=root, tabs=TABS, tab=tab, **values
    ).encode()

"""One progress bar, for terminals and notebooks."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yields report(done, total). Brief work shows none, and nor does redirected output."""
    from tqdm import tqdm

    in_notebook = "ipykernel" in sys.modules  # where stderr is drawn as an error
    with tqdm(
        desc=title,
        file=sys.stdout if in_notebook else sys.stderr,
        disable=False if in_notebook else None,
        delay=QUIET_SECONDS,
        leave=False,
        miniters=0,
        bar_format="{desc} {bar:30} {n}/{total}, {remaining} left",
    ) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report

"""A job says what to compute, and a snapshot how far that has got. Neither ever changes."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Protocol

from gnnlab.fingerprints import code_digest, digest_of

HEAVY_BYTES = 20_000_000


class Priority(IntEnum):
    URGENT = 0  # someone has an empty screen until its first call returns
    USUAL = 1
    LATER = 2  # it is below the fold, so its viewer's other jobs go first
    BACKGROUND = 3  # it runs only when no other job can


class Data(Protocol):
    """A large input that many jobs share, and that workers keep between calls."""

    @property
    def digest(self) -> str: ...
    @property
    def size_in_bytes(self) -> int: ...
    @property
    def private(self) -> bool: ...


class Job[Result]:
    """function(data, *arguments). An argument that is a job is done first, and gives its result.

    Jobs with one key are one job, whoever asks. The key follows from the arguments' repr.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        data: Data,
        *arguments: Any,
        priority: Priority = Priority.URGENT,
        stored: bool = True,
        heavy: bool = False,
    ) -> None:
        self.function, self.data, self.arguments = function, data, arguments
        self.priority, self.stored = priority, stored and not data.private
        self.inputs = jobs_in(arguments)
        # One call of it may take many seconds.
        self.heavy: bool = (
            heavy or data.size_in_bytes > HEAVY_BYTES or any(j.heavy for j in self.inputs)
        )
        code = code_digest(function.__module__), function.__qualname__
        self.key = digest_of(code, data.digest, arguments)

    def __repr__(self) -> str:
        return f"Job({self.key})"

    def check(self, budget_bytes: int) -> None:
        """Raise InputError if the job must not start."""

    def next_arguments(self, progress: Any) -> tuple[Any, ...]:
        """The next call's. A job that takes several calls adds where the last one left off."""
        return self.arguments

    def outcome_of(self, progress: Any, value: Any) -> tuple[Any, Result | None]:
        """The progress and the result, after a call that returned `value`."""
        return None, value

    def as_argument(self, result: Result) -> Any:
        """What a job that has this one as an argument is given."""
        return result


@dataclass(frozen=True)
class Snapshot[Result]:
    job: Job[Result]
    asked_at: float = 0.0
    progress: Any = None
    result: Result | None = None
    error: str | None = None
    cached: bool = False  # whether the result came from disk
    seconds: float = 0.0  # of a worker's time

    @property
    def done(self) -> bool:
        return self.result is not None or self.error is not None


def with_results(value: Any, result_of: Callable[[Job[Any]], Any]) -> Any:
    """A copy of some nested lists, tuples and dicts, with each job in them replaced."""
    if isinstance(value, Job):
        return result_of(value)
    if isinstance(value, dict):
        return {key: with_results(item, result_of) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [with_results(item, result_of) for item in value]
        return getattr(value, "_make", type(value))(items)
    return value


def jobs_in(value: Any) -> list[Job[Any]]:
    found: list[Job[Any]] = []
    with_results(value, found.append)
    return found

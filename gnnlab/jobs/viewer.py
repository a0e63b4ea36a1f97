"""Whoever waits for jobs, and how much work they have had."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gnnlab.jobs.job import Job

USAGE_HALF_LIFE = 20.0  # seconds


@dataclass(eq=False)
class Viewer:
    """One browser tab, or one command. A job gets slices only while a present viewer wants it."""

    is_present: Callable[[], bool] = lambda: True
    wants: dict[str, Job[Any]] = field(default_factory=dict)
    wanted_before: dict[str, Job[Any]] = field(default_factory=dict)  # kept, but not worked on
    _usage: float = 0.0
    _charged_at: float = 0.0

    def usage(self) -> float:
        """Seconds of work done for this viewer, with older ones counting less."""
        return self._usage * 0.5 ** ((time.monotonic() - self._charged_at) / USAGE_HALF_LIFE)

    def charge(self, seconds: float) -> None:
        self._usage, self._charged_at = self.usage() + seconds, time.monotonic()

"""Timing helpers, and results as Markdown tables."""

import statistics
import time
from collections.abc import Callable, Iterable
from itertools import chain


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def side_by_side(*works: Callable[[], object], rounds: int) -> list[float]:
    """Median times. The works alternate, so that a busy moment hits each alike.

    In each round a work runs once untimed and then twice timed, as epochs follow one another.
    """
    times = [[[seconds(work) for _ in range(3)][1:] for work in works] for _ in range(rounds)]
    return [statistics.median(chain(*column)) for column in zip(*times, strict=True)]


def duration(value: float) -> str:
    return f"{value:.2f} s" if value >= 1 else f"{value * 1e3:.3g} ms"


def ratio(peer: float, ours: float, target: float) -> list[str]:
    verdict = "" if peer / ours >= target else " **missed**"
    return [duration(peer), duration(ours), f"{peer / ours:.1f}×", f"{target:g}×{verdict}"]


def against(value: float, yardstick: float, most: float) -> list[str]:
    verdict = "" if value <= most * yardstick else " **missed**"
    times = f"{value / yardstick:.1f}× {duration(yardstick)}"
    return [f"{duration(value)}, {times}", f"{most:g}×{verdict}"]


def within(value: float, target: float) -> list[str]:
    return [duration(value), f"{target:g} s{'' if value <= target else ' **missed**'}"]


def table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)

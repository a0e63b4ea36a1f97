"""Timing helpers, and results as Markdown tables."""

import statistics
import time
from collections.abc import Callable, Iterable


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def side_by_side(*works: Callable[[], object], rounds: int) -> list[float]:
    """Median times, taken in alternation so that a busy moment hits each alike."""
    times = [[seconds(work) for work in works] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def duration(value: float) -> str:
    return f"{value:.2f} s" if value >= 1 else f"{value * 1e3:.3g} ms"


def ratio(peer: float, ours: float, target: float) -> list[str]:
    verdict = "" if peer / ours >= target else " **missed**"
    return [duration(peer), duration(ours), f"{peer / ours:.1f}×", f"{target:g}×{verdict}"]


def within(value: float, target: float) -> list[str]:
    return [duration(value), f"{target:g} s{'' if value <= target else ' **missed**'}"]


def table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)

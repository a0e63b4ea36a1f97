"""When a call must be ended: by the memory and the time that its worker really takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gnnlab.machine import IDLE_WORKER_BYTES

FULL = 0.86  # of the host's memory; the rest is for what a call takes between two looks
UNWANTED_SECONDS = 3.0  # about what a new worker costs
STILL_SECONDS = 10.0
CROWDING_SECONDS = 4.0
LONGEST_SECONDS = 120.0
BLOATED_BYTES, IDLE_SECONDS = IDLE_WORKER_BYTES + 100_000_000, 5.0


class Usage(NamedTuple):
    memory: int
    cpu_seconds: float


@dataclass(eq=False)
class Call:
    """What a lane is doing, or that it is idle. Its times count from its start."""

    key: str | None = None
    seconds: float = 0.0
    unwanted: float = 0.0
    still: float = 0.0  # without any use of the processor
    first: Usage | None = None
    usage: Usage | None = None
    ending: Ending | None = None

    def note(self, passed: float, usage: Usage | None, wanted: bool) -> None:
        moved = usage is None or self.usage is None or usage.cpu_seconds != self.usage.cpu_seconds
        self.seconds += passed
        self.unwanted = 0.0 if wanted else self.unwanted + passed
        self.still = 0.0 if moved else self.still + passed
        self.first, self.usage = self.first or usage, usage

    @property
    def cpu_seconds(self) -> float:
        return self.usage.cpu_seconds - self.first.cpu_seconds if self.usage and self.first else 0.0

    @property
    def memory(self) -> int:
        return self.usage.memory if self.usage else 0


class Ending(NamedTuple):
    """Without an error, the call is tried again."""

    error: str | None = None
    lost: bool = False  # it counts as a death of its worker
    heavy: bool = False  # from now on, the job keeps out of the newcomers' lane


def endings(
    calls: Sequence[Call], spare_bytes: float, budget_bytes: int, crowded: bool, shared: bool
) -> Iterator[tuple[Call, Ending]]:
    """`spare_bytes` is what the workers may take together. `crowded`: a light job is waiting.

    Only a `shared` scheduler limits time: whoever runs a command can wait, or interrupt it.
    """
    if any(call.ending for call in calls):  # one at a time, since each changes the sums
        return
    largest = max(calls, key=lambda call: call.memory)
    if sum(call.memory for call in calls) > spare_bytes and largest.memory > BLOATED_BYTES:
        grown = largest.memory - (largest.first.memory if largest.first else 0)
        # What an earlier job left behind is not this one's fault.
        is_guilty = grown > min(budget_bytes, largest.memory - IDLE_WORKER_BYTES) / 2
        error = (
            f"It was stopped at {largest.memory / 1e9:.1f} GB, more memory than this machine has "
            "to spare. Try a smaller graph, depth or width."
        )
        yield largest, Ending(error if is_guilty else None, lost=True)
    for call in calls:
        if call.key is None:
            if call.memory > BLOATED_BYTES and call.seconds > IDLE_SECONDS:
                yield call, Ending()
        elif call.unwanted > UNWANTED_SECONDS:
            yield call, Ending()
        elif shared and call.still > STILL_SECONDS:
            yield call, Ending(lost=True)
        elif shared and call.seconds > LONGEST_SECONDS:
            error = f"It was stopped, because one step of it took over {LONGEST_SECONDS:.0f} s."
            yield call, Ending(f"{error} Try a smaller graph or model, or run gnnlab train.")
    all_taken = len(calls) > 1 and all(
        call.key and call.seconds > CROWDING_SECONDS for call in calls
    )
    if shared and crowded and all_taken:
        yield calls[0], Ending(heavy=True)

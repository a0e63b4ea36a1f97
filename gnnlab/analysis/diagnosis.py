"""Why did it fail? A low score, or collapsed embeddings, do not name the cause: controls do.

Every accuracy here is on the validation nodes unless it says otherwise. None is on the test nodes.
"""

import math
from collections import defaultdict
from dataclasses import dataclass

HEALTHY, INCONCLUSIVE = "healthy", "inconclusive"
FAILED, OVER_SMOOTHED = "failed to train", "over-smoothed"
OVER_FITTED, GRAPH_HARMS = "over-fitted", "graph harms"
TOO_SHALLOW, OVER_SQUASHED = "too shallow", "over-squashed"

NEAR, NEAR_SHARE = (
    0.06,
    0.12,
)  # no failure: a shortfall of this, or this share of what can be gained
CLEAR = 0.09  # a failure, if there are enough nodes to tell
MOST = 2 / 3  # of the shortfall
FITS, UNFIT = 0.93, 0.85  # training accuracy, as a share of the probe's
WIDE_GAP = 0.35  # between training and validation accuracy
ROOM = 0.25  # where guessing leaves less than this to gain, NEAR and CLEAR shrink with it


@dataclass(frozen=True)
class Controls:
    """What a linear probe reaches, which has no deep weights that could fail."""

    features: float  # with no propagation
    best: float
    best_depth: int
    with_graph: float  # the best with one step or more
    two_steps: float
    at_depth: float  # after the propagation that the model does
    training: float  # the same, on the training nodes
    hops: float  # how far that propagation goes, on average
    deeper: float  # the best after more of that same propagation
    shallower: float  # after as many steps of it as the best probe takes, if those are fewer
    nearby: float  # of a non-linear probe that looks no farther than one hop
    within_reach: float | None  # on the plain mean of all nodes within the model's reach
    rewired: float | None  # as `at_depth`, once edges are added. These two only if it falls short
    as_given: float | None  # the best probe without the edges that a remedy adds, if one does
    certain: bool  # false if the model's own propagation is unknown, and a plain one stands in
    guessing: float  # naming the most common class
    nodes: int  # that validate


@dataclass(frozen=True)
class Evidence:
    """A run at its chosen epoch, and its controls."""

    epoch: int | None  # None if it was trained elsewhere
    training: float
    validation: float
    controls: Controls
    retried: float | None = None  # the best second try with other training, if clearly better
    reseeded: float | None = None  # one with only another seed, likewise

    @property
    def near(self) -> float:
        return NEAR * scale_of(self.controls.guessing)

    @property
    def reachable(self) -> float:
        """What propagation leaves. A model that beats the probe shows that it leaves more."""
        return min(
            max(self.controls.at_depth, self.validation, self.retried or 0), self.controls.best
        )

    @property
    def lost_to_propagation(self) -> float:
        return self.controls.best - self.reachable

    @property
    def is_near_the_best(self) -> bool:
        best = self.controls.best
        return best - self.validation <= max(
            self.near, NEAR_SHARE * (best - self.controls.guessing)
        )

    @property
    def beats_guessing(self) -> bool:
        return self.is_clear(self.validation, self.controls.guessing)

    @property
    def is_a_little_behind(self) -> bool:
        """It has learned, and is not near the best, but not far from it either."""
        is_short = (
            not self.is_near_the_best and self.controls.best - self.validation < 2 * self.near
        )
        return is_short and self.beats_guessing

    @property
    def fits(self) -> bool | None:
        """Whether it fits its training nodes as the probe does; None if it is in between."""
        share = self.training / max(self.controls.training, self.controls.at_depth, 1e-9)
        if share < UNFIT:
            return False
        return True if share >= FITS or self.training - self.validation > WIDE_GAP else None

    @property
    def edges_mislead(self) -> bool:
        """No depth beats the features alone, and already a shallow one is worse."""
        controls = self.controls
        worse = self.is_clear(controls.features, controls.two_steps, NEAR, errors=1.5)
        return worse and controls.with_graph <= controls.features + self.near / 2

    @property
    def misses_what_is_near(self) -> bool:
        """The linear probes are then no measure of what can be had."""
        return self.is_clear(self.controls.nearby, max(self.validation, self.controls.best))

    @property
    def lost_to_added_edges(self) -> float:
        """By the best probe, if that is clear, and the run does not make up for it."""
        before, now = self.controls.as_given or 0, self.controls.best
        return before - now if self.is_clear(before, max(now, self.validation)) else 0.0

    def is_clear(self, high: float, low: float, least: float = CLEAR, errors: float = 2) -> bool:
        return is_clear(high, low, self.controls.nodes, self.controls.guessing, least, errors)

    def wins_back_half(self, accuracy: float) -> bool:
        return accuracy - self.reachable >= self.lost_to_propagation / 2

    def recovers(self, accuracy: float | None) -> bool:
        """Whether a control wins back half of what propagation loses, and not by chance."""
        if accuracy is None:
            return False
        return self.wins_back_half(accuracy) and self.is_clear(accuracy, self.reachable, least=0)


def scale_of(guessing: float) -> float:
    return min((1 - guessing) / ROOM, 1)


def is_clear(
    high: float, low: float, nodes: int, guessing: float, least: float = CLEAR, errors: float = 2
) -> bool:
    """Whether a difference is large, and more than some standard errors."""
    mean, least = (high + low) / 2, least * scale_of(guessing)
    return high > low and high - low >= max(least, errors * math.sqrt(mean * (1 - mean) / nodes))


def causes_of(run: Evidence) -> tuple[str, ...]:
    """The one that costs the most points comes first."""
    causes = _on_its_own_graph(run)
    if not run.lost_to_added_edges:
        return causes
    others = [cause for cause in causes if cause not in (HEALTHY, INCONCLUSIVE, GRAPH_HARMS)]
    is_main = run.lost_to_added_edges >= run.controls.best - run.validation or not others
    return (GRAPH_HARMS, *others) if is_main else (*others, GRAPH_HARMS)


def _on_its_own_graph(run: Evidence) -> tuple[str, ...]:
    controls = run.controls
    if run.is_clear(run.retried or 0, controls.best):  # so no probe shows what the graph allows
        return (FAILED,)
    # The chosen epoch flatters a run, so where the edges mislead, any shortfall counts.
    behind = max(run.validation, controls.at_depth + run.near / 2) < controls.features
    if run.edges_mislead and behind and run.fits is not False:
        return (GRAPH_HARMS,)
    if run.is_near_the_best:
        is_ahead = run.is_clear(run.validation, controls.best)
        if run.training - run.validation > WIDE_GAP and not is_ahead:
            return (OVER_FITTED,)
        learned = run.beats_guessing and run.fits is not False
        return (HEALTHY,) if learned and not run.misses_what_is_near else (INCONCLUSIVE,)
    if not run.is_clear(controls.best, run.validation):
        return (INCONCLUSIVE,)
    shortfall, costs = controls.best - run.validation, defaultdict[str, float](float)
    for cause, high, low in (
        (_of_propagation(run), controls.best, run.reachable),
        (_of_training(run), run.reachable, run.validation),
    ):
        if cause and (run.is_clear(high, low) or high - low >= MOST * shortfall):
            costs[cause] += high - low
    if sum(costs.values()) < shortfall / 2:  # to name it would be a guess at the greater part
        return (INCONCLUSIVE, *costs)
    return tuple(sorted(costs, key=costs.__getitem__, reverse=True))


def _of_propagation(run: Evidence) -> str | None:
    controls = run.controls
    if run.recovers(controls.within_reach) and run.recovers(controls.rewired):
        return OVER_SQUASHED  # the class is within reach, and wider paths let it through
    if controls.hops <= controls.best_depth and run.wins_back_half(controls.deeper):
        is_within_reach = controls.hops >= 1 and run.recovers(controls.nearby)
        return TOO_SHALLOW if run.recovers(controls.deeper) and not is_within_reach else None
    if controls.hops <= controls.best_depth:  # more of it would have made up for the few labels
        has_lost_more = run.is_clear(run.reachable, run.validation)
        is_alone = _of_training(run) == OVER_FITTED and not controls.hops
        return _of_training(run) if is_alone or has_lost_more else None
    if run.edges_mislead:
        return GRAPH_HARMS
    is_too_much = controls.hops > 2 and run.wins_back_half(controls.shallower)
    return OVER_SMOOTHED if controls.certain and is_too_much else None


def _of_training(run: Evidence) -> str | None:
    if run.retried is not None:
        return FAILED
    if run.fits and run.is_clear(run.training, run.validation):
        # Trained elsewhere, it has had no second try, and may only have been stopped early.
        may_be_unfinished = run.epoch is None and run.training < run.controls.training
        return None if may_be_unfinished else OVER_FITTED
    return FAILED if run.fits is False else None

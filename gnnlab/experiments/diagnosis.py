"""One verdict on a run, with its mechanism, in words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

import numpy as np

from gnnlab.analysis import diagnosis as causes
from gnnlab.analysis.diagnosis import Controls, Evidence, causes_of
from gnnlab.errors import counted
from gnnlab.experiments import controls as tried
from gnnlab.experiments.run_jobs import Recording, Training
from gnnlab.inspection.signals import Signals, signals
from gnnlab.jobs.job import Job, Priority
from gnnlab.training.naming import full_name
from gnnlab.training.plan import Plan

VANISHING, EXPLODING, DEAD_UNITS = "a vanishing signal", "an exploding signal", "dead units"
MOST_SHRINKAGE, MOST_GROWTH = 1e-3, 100.0
MOST_DEAD_UNITS, MOST_DEAD_ROWS = 0.75, 0.2

_VERDICTS = {
    causes.HEALTHY: "it does about as well as the best probe, or better",
    causes.FAILED: "it does not even fit its own training nodes",
    causes.OVER_SMOOTHED: "{where}propagation alone costs {lost}",
    causes.OVER_FITTED: "it fits its training nodes, but what it learned does not carry over",
    causes.GRAPH_HARMS: "the features say more alone than mixed with the neighbours'",
    causes.TOO_SHALLOW: "what it needs lies farther away than its layers carry it",
    causes.OVER_SQUASHED: "what it needs is within its reach, but too little of that gets through",
    causes.INCONCLUSIVE: "the controls single out no one cause",
}
_SECOND_TRIES = {
    tried.SMALL_STEP: "With its recipe's learning rate, the same run reaches {:.0%}.",
    tried.LARGE_STEP: "With its recipe's learning rate, the same run reaches {:.0%}.",
    tried.DECAY: "With its recipe's weight decay, the same run reaches {:.0%}.",
    tried.EARLY_STOP: "Left to train on, the same run reaches {:.0%}.",
    tried.DROPOUT: "With its recipe's dropout, the same run reaches {:.0%}.",
    tried.WITHHELD["drop_edge"]: "Without DropEdge, the same run reaches {:.0%}.",
    tried.WITHHELD["sampler"]: "Trained on the whole graph at once, the same run reaches {:.0%}.",
    tried.WITHHELD["inductive"]: "With every node in sight, the same run reaches {:.0%}.",
    tried.WITHHELD["objective"]: "Trained on the labels, the same run reaches {:.0%}.",
    tried.TOGETHER: "With its recipe's training settings, the same run reaches {:.0%}.",
}


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """Why a run scores what it does. Its numbers are from its chosen epoch, and never a test's."""

    causes: tuple[str, ...]  # the main one first
    mechanisms: Mapping[str, str]  # of a failure to train, each with a sentence that shows it
    evidence: Evidence
    plan: Plan = field(compare=False)

    def __repr__(self) -> str:
        return self.sentence

    def _repr_html_(self) -> str:
        name, headline, rest = map(escape, (full_name(self.plan), self.headline, self._grounds()))
        return f"<p>{name}</p><p><b>{headline}</b>: {rest}</p>"

    @property
    def headline(self) -> str:
        """Its first words."""
        how = f" ({', '.join(self.mechanisms)})" if self.mechanisms else ""
        first, *others = (one + how if one == causes.FAILED else one for one in self.causes)
        text = first.capitalize() + "".join(f", and {cause}" for cause in others)
        if first == causes.INCONCLUSIVE and others:
            text = f"Inconclusive, though in part {others[0]}"
        elif first == causes.INCONCLUSIVE and self.evidence.is_a_little_behind:
            text = "A little behind (inconclusive)"
        elif first == causes.TOO_SHALLOW and self.plan.model.walk == "none":
            text = text.replace("shallow", "shallow (it reads no edges)")
        return text

    @property
    def sentence(self) -> str:
        return f"{self.headline}: {self._grounds()}"

    @property
    def facts(self) -> str:
        """The numbers, without the verdict."""
        run, controls = self.evidence, self.evidence.controls
        whose = "this model's" if controls.certain else "plain"
        would_gain = self.plan.model.walk != "none" and run.recovers(controls.deeper)
        is_open = run.misses_what_is_near or causes.INCONCLUSIVE in self.causes
        is_near = is_open and run.is_clear(controls.nearby, run.validation)
        more = {
            "With more depth the probe scores {:.0%}.": controls.deeper if would_gain else None,
            "On the mean of all that is within reach it scores {:.0%}.": controls.within_reach,
            "On a rewired graph it scores {:.0%}.": controls.rewired,
            "A non-linear probe within one hop scores {:.0%}.": controls.nearby
            if is_near
            else None,
            "Without the added edges, the best one scores {:.0%}.": controls.as_given,
            "With another seed, the same settings reach {:.0%}.": run.reseeded,
        }
        who = "It" if run.epoch is None else f"At epoch {run.epoch} it"
        far = [text.format(value) for text, value in more.items() if value is not None]
        return (
            f"{who} scores {run.validation:.0%} on {controls.nodes:,} validation "
            f"nodes, and {run.training:.0%} on its training nodes. A linear probe scores "
            f"{controls.features:.0%} on the features alone, {controls.best:.0%} at its best "
            f"depth ({controls.best_depth}), and {controls.at_depth:.0%} after {whose} propagation."
        ) + "".join(f" {sentence}" for sentence in far)

    @property
    def percentages(self) -> tuple[int, int, int]:
        """The best probe, what propagation leaves, and the run: rounded, so that losses add up."""
        run = self.evidence
        return (
            round(100 * run.controls.best),
            round(100 * run.reachable),
            round(100 * run.validation),
        )

    @property
    def propagation(self) -> str:
        """What the points that the probe loses are lost to."""
        controls = self.evidence.controls
        if causes.OVER_SQUASHED in self.causes:
            return "squashing"
        if controls.hops == 0 < controls.best_depth:
            return "ignoring the graph"
        return "too little propagation" if controls.hops < controls.best_depth else "propagation"

    @property
    def points(self) -> str:
        """Where the points went, in a few words."""
        best, reachable, reached = self.percentages
        if self.evidence.lost_to_added_edges:
            return (
                f"It validates at {reached}%. The best linear probe has {best}% with the added "
                f"edges, and {self.evidence.controls.as_given:.0%} without them."
            )
        if self.evidence.misses_what_is_near and self.evidence.is_near_the_best:
            return (
                f"It validates at {reached}%. The best linear probe has {best}%, but a non-linear "
                f"one within one hop {self.evidence.controls.nearby:.0%}."
            )
        if self.evidence.is_near_the_best and causes.GRAPH_HARMS not in self.causes:
            text = f"It validates at {reached}%, and the best linear probe at {best}%."
            return f"{text} But {self._doubt}." if self._doubt else text
        gap = f"It scores {self.evidence.training:.0%} in training, and trails"
        return (
            f"{gap if causes.OVER_FITTED in self.causes else 'It trails'} the best linear probe "
            f"by {counted(best - reached, 'point')}: "
            f"{best - reachable} lost to {self.propagation}, {reachable - reached} to training."
        )

    @property
    def _doubt(self) -> str:
        """Why a run that is near the best probe is not called healthy."""
        run = self.evidence
        if self.causes[0] != causes.INCONCLUSIVE or not run.is_near_the_best:
            return ""
        if not run.beats_guessing:
            nodes = counted(run.controls.nodes, "node")
            return f"on {nodes} it is not clearly above the {run.controls.guessing:.0%} of guessing"
        return f"it fits only {run.training:.0%} of its training nodes" if run.fits is False else ""

    def _grounds(self) -> str:
        return " ".join([f"{self._reason()}.", *self.mechanisms.values(), self.facts])

    def _reason(self) -> str:
        run, controls = self.evidence, self.evidence.controls
        if self.causes[0] == causes.INCONCLUSIVE:
            if self.plan.model.is_random:
                return "it is random even in evaluation mode, as with a dropout that is always on"
            if run.misses_what_is_near:
                return "there is more to learn here than either it or a linear probe finds"
            if not run.is_clear(max(controls.best, run.validation), controls.guessing):
                return "neither it nor any probe is clearly better than guessing"
            if not (controls.certain or run.lost_to_propagation < causes.CLEAR):
                return "plain propagation would lose the classes, but this model's may differ"
            if self._doubt:
                return f"it is near the best probe, but {self._doubt}"
            if not run.is_clear(controls.best, run.validation):
                return (
                    f"its shortfall is too small to explain from {counted(controls.nodes, 'node')}"
                )
        if self.causes[0] == causes.FAILED and run.fits is not False:
            return "a second try does clearly better"
        if self.causes[0] == causes.TOO_SHALLOW and self.plan.model.walk == "none":
            return "what it needs is in other nodes, and at no depth does it read the edges"
        is_starved = controls.hops < controls.best_depth and run.is_clear(
            controls.best, run.reachable
        )
        if self.causes[0] == causes.OVER_FITTED and is_starved:
            return f"{_VERDICTS[causes.OVER_FITTED]} without more help from the graph"
        best, reachable, _ = self.percentages
        if self.causes[0] == causes.GRAPH_HARMS and run.lost_to_added_edges:
            lost = round(100 * (controls.as_given or 0)) - best
            return f"the added edges cost the best probe {counted(lost, 'point')}"
        where = "at this depth, " if self.plan.depth else ""
        return _VERDICTS[self.causes[0]].format(
            where=where, lost=counted(best - reachable, "point")
        )


def diagnosis_inputs(run: Training) -> tuple[Any, ...]:
    """The arguments of `diagnose`, as jobs."""
    suspects = tried.suspects(run.plan) if run.plan.trains else {}
    tries = {name: tried.SecondTry(run, plan) for name, plan in suspects.items()}
    return run.plan, run, tried.controls_job(run.graph, run.plan), *signal_jobs(run), tries


def signal_jobs(run: Training) -> tuple[Job[Signals] | None, Job[Signals]]:
    """Before training, unless that happened elsewhere, and at the chosen epoch."""
    untrained: Job[Signals] = Job(
        signals, run.graph, run.plan, None, priority=Priority.LATER, heavy=run.heavy
    )
    return untrained if run.plan.trains else None, run.then(signals)


def diagnose(
    plan: Plan,
    run: Recording,
    controls: Controls,
    before: Signals | None,
    after: Signals | None,
    tries: Mapping[str, float],
) -> Diagnosis:
    """The signals only add mechanisms, and are None until they are there."""
    evidence = tried.evidence_of(run.outcome, controls)
    better = {
        name: one for name, one in tries.items() if evidence.is_clear(one, evidence.validation)
    }
    reseeded = better.pop(tried.RESEEDED, None)
    evidence = replace(evidence, retried=max(better.values(), default=None), reseeded=reseeded)
    found, mechanisms = causes_of(evidence), {}
    if plan.model.is_random and found != (causes.HEALTHY,):
        found = (causes.INCONCLUSIVE,)
    if causes.FAILED in found:
        mechanisms = dict(_to_blame(better, evidence))
        if run.outcome.diverged_at is not None:
            mechanisms[EXPLODING] = "Later the loss became NaN."
        if (before is not None or not plan.trains) and after is not None and len(after.norm) > 2:
            # A second try starts from the same weights, so if it does well they are not at fault.
            is_cured = replace(evidence, validation=evidence.retried or 0).is_near_the_best
            mechanisms.update(_inside(before, after, blames_start=not is_cured))
    return Diagnosis(found, mechanisms, evidence, plan)


def _to_blame(better: Mapping[str, float], run: Evidence) -> Iterator[tuple[str, str]]:
    """The best first. Each must clearly beat what a simpler explanation reaches."""
    luck = run.reseeded or 0
    alone = max((one for name, one in better.items() if name != tried.TOGETHER), default=0)
    # Left to train on, it is the very same run, with the same luck.
    bars = {tried.EARLY_STOP: 0, tried.TOGETHER: max(alone, luck)}
    for name in sorted(better, key=better.__getitem__, reverse=True):
        if run.is_clear(better[name], bars.get(name, luck)):
            yield name, _SECOND_TRIES[name].format(better[name])


def _inside(
    before: Signals | None, inside: Signals, blames_start: bool
) -> Iterator[tuple[str, str]]:
    """From layer 1, since layer 0 may be the features, on a scale of their own.

    Growth is judged before training, because a network that learns well grows its signal too.
    An initial residual carries the gradient to layer 0, past layer 1.
    """
    norms, slopes = inside.norm[1:], inside.gradient[1:]
    start = before.norm[1:] if before is not None and blames_start else np.ones(1)
    if before is None and norms[0] and not norms.max() <= MOST_GROWTH**2 * norms[0]:
        yield EXPLODING, f"The signal swells to {norms.max() / norms[0]:.0e} times layer 1's size."
    elif start[0] and not start.max() <= MOST_GROWTH * start[0]:
        yield EXPLODING, "From its first weights on, the signal swells with every layer."
    elif start[-1] < MOST_SHRINKAGE * start[0]:
        yield VANISHING, "With its first weights, the signal all but fades out on the way through."
    elif 0 < norms[-1] < MOST_SHRINKAGE * norms[0]:
        yield VANISHING, f"The last layer is {norms[-1] / norms[0]:.0e} of the size of the first."
    elif 0 < np.fmax(inside.gradient[0], slopes[0]) < MOST_SHRINKAGE * slopes[-1]:
        yield VANISHING, f"Layer 1 gets {slopes[0] / slopes[-1]:.0e} of the last layer's gradient."
    units, rows = inside.dead_units[1:], inside.dead_rows[1:] - inside.dead_rows[0]
    if units.max() >= MOST_DEAD_UNITS or rows.max() >= MOST_DEAD_ROWS:
        layer = int(np.argmax(units + rows)) + 1
        dead, nodes = inside.dead_units[layer], inside.dead_rows[layer]
        text = f"In layer {layer}, {dead:.0%} of the units are zero for every node"
        if nodes >= 0.01:
            text += f", and {nodes:.0%} of the nodes in every unit"
        yield DEAD_UNITS, f"{text}."

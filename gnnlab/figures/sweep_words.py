"""What a sweep's rows allow one to say: of their means, and of how far the seeds bear those out."""

from functools import partial
from typing import Any

import pandas as pd

from gnnlab.errors import counted
from gnnlab.experiments.scoring import SCORES
from gnnlab.settings import SETTINGS
from gnnlab.training.naming import in_words


def number_format(measure: str) -> str:
    """Python and Plotly read it alike."""
    return ".1%" if SCORES[measure].percent else ".3g"


def as_score(value: float, measure: str) -> str:
    return format(value, number_format(measure))


def seeds_behind(rows: pd.DataFrame) -> str:
    """Of each point."""
    counts = rows.groupby(["series", "x"]).size()
    most = counted(int(counts.max()), "seed")
    return most if counts.min() == counts.max() else f"{counts.min()} to {most}"


def largest_change(rows: pd.DataFrame, x: str, measure: str) -> str:
    points, said = _points(rows, measure), partial(as_score, measure=measure)
    lines = points["mean"].groupby("series", sort=False)
    moved = (lines.max() - lines.min()).idxmax()
    own = points.loc[moved]
    low, high = own["mean"].idxmin(), own["mean"].idxmax()
    if said(own["mean"][low]) == said(own["mean"][high]):
        return f"Along {SETTINGS[x].title}, no line moves." if len(own) > 1 else ""
    is_noise = own["max"][low] >= own["min"][high]

    def at(place: Any, word: str) -> str:
        mean, least, most = own.loc[place]
        is_wide = most - least > (own["mean"][high] - own["mean"][low]) / 2 and not is_noise
        seeds = f" (its seeds: {said(least)} to {said(most)})" if is_wide else ""
        return f"{said(mean)} {word} {in_words(x, place)}{seeds}"

    text = ("The largest change: " if lines.ngroups > 1 else "") + _quoted(moved)
    doubt = " Its seeds overlap, so the change may be chance." if is_noise else ""
    if SETTINGS[x].kind not in (int, float):
        return f"{text} has {at(low, 'with')}, and {at(high, 'with')}.{doubt}"
    early, late = sorted([low, high])
    text += f" goes from {at(early, 'at')} to {at(late, 'at')}"
    there = points["mean"].xs(late, level="x")
    if said(there[moved]) != said(last := own["mean"].iloc[-1]):
        text += f", and ends at {said(last)}"
    highest = f"{_quoted(there.idxmax())}, with {said(there.max())}"
    best = f" Compare {highest} at {in_words(x, late)}."  # others may tie with it
    return f"{text}.{doubt}" + (best if said(there.max()) != said(there[moved]) else "")


def best_cell(rows: pd.DataFrame, measure: str) -> str:
    cells, said = _points(rows, measure), partial(as_score, measure=measure)
    means, title = cells["mean"], SCORES[measure].title
    whose = f"GCNII's mean {title.lower() if SCORES[measure].percent else title}"
    if said(means.min()) == said(means.max()):
        return f"{whose} is {said(means.max())} in every cell."
    high, low = (
        f"α = {alpha:g}, β = {beta} ({said(means[beta, alpha])})"
        for beta, alpha in (means.idxmax(), means.idxmin())
    )
    ties = int((cells["max"] >= cells["min"][means.idxmax()]).sum()) - 1
    doubt = f" The seeds of {counted(ties, 'other cell')} overlap those of the highest."
    return f"{whose} is highest at {high} and lowest at {low}." + (doubt if ties else "")


def divergences(rows: pd.DataFrame) -> str:
    if not (count := rows.diverged_at.count() if "diverged_at" in rows else 0):
        return ""
    return f" {count} of {counted(len(rows), 'run')} diverged: those scores are from before that."


def _points(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    scores = rows[measure].astype(float).groupby([rows.series, rows.x])
    return scores.agg(["mean", "min", "max"]).loc[list(rows.series.unique())]


def _quoted(name: str) -> str:
    return name if name[0].isupper() else f"“{name}”"

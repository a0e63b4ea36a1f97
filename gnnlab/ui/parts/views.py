"""Any view on a page: its place while it waits, its chart, and what a click or a scrub does."""

from collections.abc import Callable, Collection, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from gnnlab.figures.style import Figure
from gnnlab.ui.server import address
from gnnlab.ui.widgets.chart import chart
from gnnlab.ui.widgets.live import explained, need
from gnnlab.ui.widgets.safe import markdown, st
from gnnlab.views.link import Link
from gnnlab.views.table import VIEWS
from gnnlab.views.view import View


@dataclass
class _Inputs:
    values: tuple[Any, ...]


_on_show: WeakValueDictionary[Hashable, _Inputs] = WeakValueDictionary()


def show(name: str, link: Link, ask: bool = False) -> None:
    """Call it inside `live`. With `ask`, the view's question follows its chart."""
    view = VIEWS[name]
    panels = view.panels(link)
    for panel, place in zip(panels, st.columns(len(panels), gap="medium"), strict=True):
        with place, st.container(gap="xsmall"), explained():
            results = need(inputs_of(view, panel), view.waiting, view.height)
            view_chart(view, panel, partial(view.drawn, panel, results))
            if ask and view.question is not None:
                _ask(*view.question(*results))


def show_grid(names: Collection[str], link: Link) -> None:
    """Given a dict, its values are the views' headings."""
    places = [place for _ in range(0, len(names), 2) for place in st.columns(2, gap="medium")]
    for name, place in zip(names, places, strict=False):
        with place:
            if isinstance(names, dict):
                st.markdown(markdown("#### {}", names[name]))
            show(name, link)


def _ask(question: str, measured: str) -> None:
    key = f"guess-{hash((question, measured))}"  # a new question starts without a guess
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(markdown("**Predict.** {}", question), width="content")
        guess = st.number_input(
            "Your guess", 0, 100_000, None, key=key, label_visibility="collapsed",
            placeholder="Your guess", width=190,
        )  # fmt: skip
        if guess is not None:
            st.markdown(markdown("You said {}. **{}**", guess, measured), width="content")


def inputs_of(view: View, link: Link) -> tuple[Any, ...]:
    """Worked out once, however many tabs show it and however often a live part is redrawn."""
    key = _identity(view, link)
    found = _on_show.get(key) or _Inputs(view.inputs(view.narrowed(link)))
    st.session_state.inputs[key] = _on_show[key] = found  # the tabs keep it alive
    return found.values


def view_chart(view: View, link: Link, draw: Callable[[], Figure], final: bool = True) -> None:
    def clicked(value: int) -> None:
        assert view.click is not None
        with suppress(IndexError):  # a point of the chart that was there a moment ago
            step = view.click(link, value)
            if isinstance(step, Link):
                address.go(step)
            else:
                address.change(**step)

    chart(
        f"{view.name}-{link.sides[0]}" if view.each_run else view.name,
        draw,
        same=_identity(view, link) if final else None,
        at=link.value(view.scrubber) if view.scrubber else None,
        on_click=view.click and clicked,
        on_scrub=(lambda at: address.change(**{view.scrubber: at})) if view.scrubber else None,
    )


def _identity(view: View, link: Link) -> Hashable:
    upload = link.upload and (link.upload.digest, repr(link.upload.origin))  # titles name its files
    return view.name, view.narrowed(link).address, link.sides, upload

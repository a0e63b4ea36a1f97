"""Streamlit, but text stays text. Only what is marked as `Markdown` is rendered as such.

Labels, captions and messages all take Markdown, so a node's name could make the browser fetch an
image. Pages get their `st` from here, and the lint refuses any other.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit

# These take no Markdown. Every other element's first text, and its help, is escaped.
_LITERAL = {"code", "html", "latex", "logo", "set_page_config", "fragment", "get_option"}
_KEYWORDS = ("body", "label", "text", "help", "title")
_MARKUP = re.compile(r"[\\`*_\[\]<>~$&|#]|[:@](?=\S)|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|-(?=-)")


class Markdown(str):
    """Ours, or an instructor's."""


def markdown(template: str, *values: object) -> Markdown:
    """The template's markup, around values that stay text."""
    return Markdown(template.format(*map(_escaped, values)))


def _escaped(text: object) -> str:
    if isinstance(text, Markdown):
        return text
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))
    # Streamlit turns addresses into links and :words: into emoji even when they are escaped.
    return re.sub(r"(\\[:@](?=[\w/+-])|www(?=\.))", "\\1\u2060", escaped)


def _element(draw: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    place = next((i for i, one in enumerate(arguments[:2]) if isinstance(one, str)), None)
    safe = [_escaped(one) if i == place else one for i, one in enumerate(arguments)]
    if draw.__name__ == "tabs":
        safe[0] = list(map(_escaped, safe[0]))
    texts = {n: _escaped(options[n]) for n in _KEYWORDS if isinstance(options.get(n), str)}
    return draw(*safe, **options | texts)


class _Escaping:
    def __getattr__(self, name: str) -> Any:
        found = getattr(streamlit, name)
        return partial(_element, found) if callable(found) and name not in _LITERAL else found


if TYPE_CHECKING:
    import streamlit as st
else:
    st = _Escaping()

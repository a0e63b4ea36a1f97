"""Templates, Markdown and mathematics, as HTML that needs no script."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin


def rendered(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def maths(latex: str, block: bool = True) -> Markup:
    rows = latex.replace("{gathered}", "{matrix}").replace("{aligned}", "{split}")
    try:
        found = convert(rows, display="block" if block else "inline")
        return Markup(found.replace("<mover>", '<mover accent="true">'))
    except Exception:  # an instructor's formula that the converter lacks is better shown as typed
        return Markup("<code>{}</code>").format(latex)


@cache
def _templates() -> Environment:
    def formula(latex: str, options: dict[str, Any]) -> str:
        return str(maths(latex, options["display_mode"]))

    markdown = MarkdownIt("js-default").use(dollarmath_plugin, renderer=formula, double_inline=True)
    found = Environment(
        loader=PackageLoader("gnnlab.site"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found.filters |= {
        "markdown": lambda text: Markup(markdown.render(text)),
        "inline": lambda text: Markup(markdown.renderInline(text)),
        "maths": maths,
    }
    return found

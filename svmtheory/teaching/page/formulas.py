"""Mathematics in HTML, for quizzes, slides and exams."""

import re
from collections.abc import Callable
from html import escape

from markdown_it import MarkdownIt
from markupsafe import Markup
from math_core import LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

Typesetter = Callable[[str], str]

_FORMULA = r'<span class="math inline">(?:(?!</span>).)*</span>'
_PUNCTUATED = re.compile(rf"\({_FORMULA}[.,;:?)]*|{_FORMULA}[.,;:?)]+")


def for_mathjax(tex: str, is_display: bool = False) -> str:
    """The book, Moodle and Canvas all typeset what stands between these brackets."""
    return (r"\[{}\]" if is_display else r"\({}\)").format(escape(tex, quote=False))


def as_mathml(tex: str, is_display: bool = False, *, strict: bool = True) -> str:
    """A browser draws this by itself. Not every notebook program typesets TeX in an output.

    `strict` refuses the commands that some browsers draw badly, such as a wide tilde.
    """
    converter = LatexToMathML(allow_unreliable_rendering=not strict)
    return converter.convert_with_local_state(tex, displaystyle=is_display)


def unbroken(html: str) -> Markup:
    """A browser may break a line between a formula and its comma, unless they share a span."""
    return Markup(_PUNCTUATED.sub(r'<span class="svm-unbroken">\g<0></span>', html))


def inline_html(text: str, typeset: Typesetter = for_mathjax) -> Markup:
    """Return one paragraph of Markdown as HTML."""
    markdown = MarkdownIt(options_update={"html": False, "typographer": True}).enable("smartquotes")
    markdown.use(dollarmath_plugin, renderer=lambda tex, _: typeset(tex))
    return unbroken(markdown.renderInline(text))

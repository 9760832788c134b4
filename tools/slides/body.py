"""Turn a slide's Markdown into HTML, with the book's material in place of its labels."""

from collections.abc import Callable
from functools import partial
from html import escape
from itertools import pairwise
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt
from math_core import LatexError

from svmtheory.teaching.page.formulas import as_mathml, for_mathjax, unbroken
from tools.ipynb.works import CITED, Works
from tools.slides.material import FIGURES, BuiltBook, highlighted, listing, own_image, within
from tools.slides.outline import DeckError, markdown

PAUSE = ". . ."
#: The roles that stand alone in a paragraph, and replace it.
BLOCK_ROLES = "take", "steps", "still", "code"


class Writer:
    """Writes the slides of one chapter."""

    def __init__(self, chapter: str, book: BuiltBook, works: Works) -> None:
        self.chapter, self.book, self.works = chapter, book, works
        self._for_slides = self._parser(for_mathjax)
        # The speaker's window has no MathJax.
        self._for_notes = self._parser(partial(as_mathml, strict=False))

    def text(self, source: str) -> Tag:
        return _rendered(self._for_slides, source)

    def notes(self, source: str) -> Tag:
        return _rendered(self._for_notes, source)

    def _parser(self, maths: Callable[[str, bool], str]) -> MarkdownIt:
        def formula(token: Any) -> str:
            kind = "inline" if token.type == "math_inline" else "display"
            try:
                return f'<span class="math {kind}">{maths(token.content, kind == "display")}</span>'
            except LatexError as error:
                raise DeckError(f"the notes cannot show ${token.content}$: {error}") from None

        rules: dict[str, Callable[[Any], str]] = {
            **dict.fromkeys(["math_inline", "math_inline_double", "math_block"], formula),
            "myst_role": lambda token: self._role(token.meta["name"], token.content),
            "fence": lambda token: highlighted(token.content),
            "image": lambda token: own_image(token.attrs["src"], token.content),
            "list_item_open": lambda token: (
                '<li class="fragment">' if token.markup in "+)" else "<li>"
            ),
        }
        parser = markdown()
        for kind, rule in rules.items():
            parser.add_render_rule(kind, lambda _, tokens, at, *__, rule=rule: rule(tokens[at]))
        return parser

    def body(self, source: str) -> tuple[Tag | None, list[list[Tag]]]:
        """Return a slide's figure, if it has one, and the blocks of each column of the rest."""
        figure, is_paused, step = None, False, None
        columns: list[list[Tag]] = [[]]
        for block in self.text(source).find_all(recursive=False):
            block = self._filled(block)
            if block.name in FIGURES:
                if figure:
                    raise DeckError("a slide has room for one figure.")
                figure = block
            elif block.name == "hr":
                columns.append([])
                step = None
            elif block.name == "p" and block.text == PAUSE:
                is_paused, step = True, None
            elif any(PAUSE in text.split("\n") for text in block.strings if not block.pre):
                raise DeckError(f"the pause {PAUSE!r} needs a blank line before and after it.")
            elif is_paused:
                if step is None:
                    columns[-1].append(step := Tag(name="div", attrs={"class": "fragment"}))
                step.append(block)
            else:
                columns[-1].append(block)
        return figure, columns

    def _role(self, name: str, content: str) -> str:
        if name in BLOCK_ROLES:
            return f'<slot name="{name}">{escape(content)}</slot>'
        if name == "ref":
            text, address = self.book.reference(content, self.chapter)
            return f'<a href="{address}">{text}</a>'
        if name in {"cite:t", "cite:p"}:
            for _, key, _ in CITED.findall(content):
                if key not in self.works.entries:
                    raise DeckError(f"the bibliography has no {key!r}.")
            return escape(self.works.citation(name[-1], content, lambda text, _: text))
        raise DeckError(f"an outline has no role {{{name}}}.")

    def _filled(self, block: Tag) -> Tag:
        """Return the block itself, or the figure or material that it stands for."""
        if block.name == "p" and block.img and block.contents == [block.img]:
            block.name = "picture"
            figure = Tag(name="figure", attrs={"data-wide": ""})
            figure.append(block)
            return figure
        if not (slot := block.find("slot")):
            return block
        if block.name != "p" or block.contents != [slot]:
            raise DeckError(f"{{{slot['name']}}}`{slot.text}` must be a paragraph of its own.")
        role, (label, _, span) = slot["name"], slot.text.partition(" ")
        if role == "code":
            return BeautifulSoup(listing(label, self.chapter, span), "html.parser").select("div")[0]
        taken = self.book.take(label, self.chapter)
        if role == "still":
            if taken.name not in FIGURES:
                raise DeckError(f"{label!r} is not a figure, and so has no still.")
            taken.attrs |= {"data-still": "", "inert": ""}
        elif span or role == "steps":
            _cut(taken, span, label, in_steps=role == "steps")
        return taken


def _rendered(parser: MarkdownIt, source: str) -> Tag:
    return BeautifulSoup(unbroken(parser.render(source)), "html.parser")


def _cut(result: Tag, span: str, label: str, in_steps: bool) -> None:
    """Keep some of a result's paragraphs, formulas and list items."""
    if not (content := result.select_one(".content")):
        raise DeckError(f"{label!r} is not a result, an example or an exercise: take it whole.")
    parts = content.select(":scope > :not(ol, ul), :scope > :is(ol, ul) > li")
    for number, item in (pair for ol in content.select("ol") for pair in _numbered(ol)):
        item["value"] = str(number)
    kept = within(parts, span, f"parts of {label}")
    for part in parts:
        if not any(part is other for other in kept):
            part.decompose()
    for before, part in pairwise(kept) if in_steps else ():
        # A formula ends the sentence that leads to it, and appears with it.
        if "math" in part.get_attribute_list("class") and before.name == "p":
            before.append(part)
        else:
            part["class"] = " ".join([*part.get_attribute_list("class"), "fragment"])


def _numbered(ordered: Tag) -> list[tuple[int, Tag]]:
    return list(
        enumerate(ordered.find_all("li", recursive=False), int(str(ordered.get("start", "1"))))
    )

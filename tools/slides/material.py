"""Find what a label names in the built book, and copy it for a slide."""

import ast
import base64
import copy
import json
import mimetypes
import re
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urljoin

from bs4 import BeautifulSoup, Tag
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from tools.pages import code_cells, read_page
from tools.slides.outline import OUTLINES, DeckError

Item = TypeVar("Item")

FIGURES = "svm-experiment", "svm-live", "figure"
#: A picture this many times as wide as high has its caption below it, and not beside it.
WIDE = 2.2
CELL_LABEL = re.compile("tag_(live|tbl)-")


class BuiltBook:
    """The pages in a folder of built HTML, each parsed when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._parsed: dict[str, Tag] = {}

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {file.stem: file.read_text("utf-8") for file in sorted(self.folder.glob("*.html"))}

    def article(self, page: str) -> Tag:
        if page not in self._parsed:
            text = self._texts.get(page, "")
            if not (article := re.search(r'(?s)<article class="bd-article">.*</article>', text)):
                raise DeckError(f"{self.folder / page}.html is not built: run `make book`.")
            self._parsed[page] = BeautifulSoup(article[0], "html.parser")
        return self._parsed[page]

    def title(self, page: str) -> str:
        return self.article(page).select("h1")[0].text.removesuffix("#")

    def find(self, label: str, chapter: str) -> tuple[Tag, str]:
        """Return what has this label, and its page. A figure or a table is the chapter's own."""
        article = self.article(chapter)
        if figure := article.find("figure", attrs={"data-label": label}):
            return figure.find_parent("svm-experiment") or figure, chapter
        if CELL_LABEL.match(tag := f"tag_{label}") and (cell := article.find(class_=tag)):
            return _tagged_output(cell, label), chapter
        for page in chapter, *self._texts:
            for place in label, f"equation-{label}":
                if f' id="{place}"' in self._texts[page]:
                    found = self.article(page).find(id=place)
                    if found and {"proof", "exercise", "math"} & {
                        *found.get_attribute_list("class")
                    }:
                        return found, page
        raise DeckError(f"no result, equation, exercise, figure or table has the label {label!r}.")

    def reference(self, label: str, chapter: str) -> tuple[str, str]:
        """Return the book's name for a label, such as "Theorem 2.1", and its address."""
        found, page = self.find(label, chapter)
        if not (number := found.select_one(".caption-number, .eqno, .svm-figure-number")):
            raise DeckError(f"{label!r} has no number to cite.")
        anchor = (found.find("figure") if found.name in FIGURES else None) or found
        return number.text.strip(" #"), f"../book/{page}.html#{anchor['id']}"

    def take(self, label: str, chapter: str) -> Tag:
        """Return a copy whose links lead back to the book."""
        found, page = self.find(label, chapter)
        taken = copy.copy(found)
        for extra in taken.select(".headerlink, .footnote-reference, span.target"):
            extra.decompose()
        for link in taken.select("a[href]"):
            link["href"] = "../" + urljoin(f"book/{page}.html", str(link["href"]))
        for content in taken.select("section"):  # reveal.js would take it for a slide.
            content.name, content["class"] = "div", "content"
        for image in taken.select("img"):
            del image["loading"]  # Or a printed handout would lack most of them.
            if int(str(image["width"])) > WIDE * int(str(image["height"])):
                taken["data-wide"] = ""
        for source in taken.select("source"):  # A slide has one shape on every screen.
            source["media"] = "not all"
        if taken.name == "svm-live":
            taken["style"] = f"--aspect: {json.loads(str(taken['data-spec']))['aspect']}"
        return taken


def _tagged_output(cell: Tag, label: str) -> Tag:
    """A cell has a tag for each of its live figures and tables, in their order."""
    labels = [tag[4:] for tag in cell.get_attribute_list("class") if CELL_LABEL.match(tag)]
    shown = cell.select("svm-live, .svm-table")
    if len(shown) != len(labels):
        raise DeckError(f"a cell has the labels {labels}, and {len(shown)} live figures or tables.")
    return shown[labels.index(label)]


def listing(name: str, chapter: str, span: str) -> str:
    """Return the highlighted source of a function or class that the chapter defines."""
    for cell in code_cells(read_page(chapter)):
        for node in ast.parse(cell.source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
                lines = cell.source.splitlines()[node.lineno - 1 : node.end_lineno]
                code = "\n".join(within(lines, span, f"lines of {name}"))
                return highlighted(code)
    raise DeckError(f"book/{chapter}.md defines no function or class {name!r}.")


def own_image(address: str, alt: str) -> str:
    """Return an image from beside the outline, embedded so that the deck needs no other file."""
    file = OUTLINES / unquote(address)
    kind = mimetypes.guess_type(file.name)[0] or ""
    if not (kind.startswith("image/") and file.is_file()):
        raise DeckError(f"{unquote(address)!r} is not an image file in the outline's folder.")
    data = base64.b64encode(file.read_bytes()).decode()
    return f'<img src="data:{kind};base64,{data}" alt="{escape(alt)}">'


def highlighted(code: str) -> str:
    return highlight(code, PythonLexer(), HtmlFormatter())


def within(items: list[Item], span: str, what: str) -> list[Item]:
    """Return the items in a span such as "2-4 of 6" or "3 of 6", or all if it is empty.

    The total shows when an item has been added or removed, which may have moved the span.
    """
    if not span:
        return items
    ends = re.fullmatch(r"(\d+)(?:-(\d+))?(?: of (\d+))?", span)
    if ends and ends[3] and int(ends[3]) != len(items):
        raise DeckError(
            f"there are now {len(items)} {what}, so {span!r} may have moved. Choose the span again."
        )
    if not ends or not 1 <= int(ends[1]) <= int(ends[2] or ends[1]) <= len(items):
        raise DeckError(f"{span!r} is not a span of the {len(items)} {what}.")
    if not ends[3]:
        raise DeckError(f"give the number of {what} too, as '{span} of {len(items)}'.")
    return items[int(ends[1]) - 1 : int(ends[2] or ends[1])]

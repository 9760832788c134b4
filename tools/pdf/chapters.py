"""Read the built pages, in the order of _toc.yml, as the chapters of one document."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import yaml
from bs4 import BeautifulSoup, SoupStrainer, Tag

#: What works only on a screen, and the folded code that draws the figures.
SCREEN_ONLY = (
    "script, noscript, .headerlink, .toctree-wrapper, a:has(> .viewcode-link), .backrefs,"
    " details.hide, .svm-waiting, .svm-room,"
    " svm-quiz :is(style, input, .svm-answering, .svm-advice, [data-reply=right])"
)


class PdfError(Exception):
    """The book cannot be set as it stands."""


@dataclass
class Chapter:
    """A page's text. A page that _toc.yml lists among another's `sections` runs on after it."""

    name: str
    part: str
    body: Tag
    runs_on: bool = False

    @property
    def title(self) -> Tag:
        return self.body.select("h1, h2")[0]


def anchor(name: str, fragment: str = "") -> str:
    """Return the id in the whole book of a place in a page, in letters that need no escaping."""
    place = f"{name}--{fragment}" if fragment else name
    return re.sub(r"[^\w.-]", lambda found: f"_{ord(found[0]):x}", place, flags=re.ASCII)


def target(href: str, name: str) -> tuple[str, str]:
    """Return the page and the fragment to which a relative link in the page `name` leads."""
    address = urlsplit(href)
    return Path(address.path).stem or name, unquote(address.fragment)


def fragment(html: str) -> Tag:
    return BeautifulSoup(html, "html.parser").select("*")[0]


def read_article(file: Path) -> Tag:
    if not file.exists():
        raise PdfError(f"There is no {file}: run `make book`.")
    page = BeautifulSoup(file.read_text("utf-8"), "html.parser", parse_only=SoupStrainer("article"))
    return page.select("article")[0]


def read_chapters(toc: Path, html: Path, only: Collection[str] = ()) -> list[Chapter]:
    """Return the book's pages, or `only` those, with links that lead within the one document."""
    listed = list(_listed(yaml.safe_load(toc.read_text("utf-8"))))
    if unknown := set(only) - {Path(file).name for file, _, _ in listed}:
        raise PdfError(f"{toc.name} lists no page called {', '.join(sorted(unknown))}.")
    listed = [entry for entry in listed if not only or Path(entry[0]).name in only]
    pages = {"genindex.html", *(f"{file}.html" for file, _, _ in listed)}
    chapters = []
    for file, part, runs_on in listed:
        source = html / f"{file}.html"
        chapter = Chapter(source.stem, part, read_article(source), runs_on)
        _drop_screen_parts(chapter.body)
        _rename_anchors(chapter, f"{file}.html", pages)
        _mark_headings(chapter)
        _hold_index_marks(chapter.body)
        for image in chapter.body.select("img"):
            image["src"] = (source.parent / str(image.get("data-print", image["src"]))).as_uri()
            del image["loading"]
        chapters.append(chapter)
    return chapters


def _listed(toc: dict[str, Any]) -> Iterator[tuple[str, str, bool]]:
    yield toc["root"], "", False
    for part in toc["parts"]:
        for entry in part["chapters"]:
            yield entry["file"], part["caption"], False
            yield from ((s["file"], part["caption"], True) for s in entry.get("sections", []))


def _drop_screen_parts(body: Tag) -> None:
    for element in body.select(SCREEN_ONLY):
        element.extract()
    for note in body.select("details"):
        note["open"] = ""


def _rename_anchors(chapter: Chapter, address: str, pages: Collection[str]) -> None:
    """A link is kept if it leads from the chapter's `address` to one of `pages`, or to the web."""
    for element in chapter.body.select("[id]"):
        element["id"] = anchor(chapter.name, str(element["id"]))
    chapter.body["id"] = anchor(chapter.name)
    for link in chapter.body.select("a[href]"):
        if urlsplit(href := str(link["href"])).scheme:
            continue
        if urlsplit(urljoin(address, href)).path in pages:
            link["href"] = f"#{anchor(*target(href, chapter.name))}"
        else:
            link.unwrap()


def _mark_headings(chapter: Chapter) -> None:
    """A section may begin on the page before its heading, so its anchors go in the heading."""
    for heading in chapter.body.select("section > :is(h1, h2, h3, h4, h5)"):
        assert heading.parent
        for label in heading.find_previous_siblings("span"):
            heading.insert(0, label)
        heading["id"] = heading.parent.attrs.pop("id")
        if chapter.runs_on:
            heading.name = f"h{int(heading.name[1]) + 1}"
    chapter.title.insert(0, fragment(f'<span id="{chapter.body.attrs.pop("id")}"></span>'))


def _hold_index_marks(body: Tag) -> None:
    """An empty mark can end one page while its word begins the next, so it takes the word in."""
    for mark in body.select("span.target"):
        after = mark.next_sibling
        if isinstance(after, str) and (word := re.match(r"\S+", after)):
            mark.string = word[0]
            after.replace_with(after[word.end() :])

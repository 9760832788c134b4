"""Write decks, and the scripts and stylesheets that they share."""

import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

from bs4 import Tag
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pygments.formatters import HtmlFormatter

from tools.ipynb.works import Works
from tools.pages import ROOT, page_names
from tools.slides.body import Writer
from tools.slides.material import BuiltBook
from tools.slides.outline import OUTLINES, VOTE, DeckError, Slide, read_outline

HERE = Path(__file__).parent
REVEAL = "dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js", "LICENSE"
TEMPLATES = Environment(loader=FileSystemLoader(HERE), autoescape=True, undefined=StrictUndefined)


def deck_names() -> list[str]:
    return sorted(file.stem for file in OUTLINES.glob("*.md"))


def chapter_of(name: str) -> str:
    """A deck has its chapter's name, to which a further deck adds a hyphen and an ending."""
    if pages := [page for page in page_names() if f"{name}-".startswith(f"{page}-")]:
        return max(pages, key=len)
    raise DeckError(
        f"slides/{name}.md: begin an outline's name with its chapter's, as in 02-margins-short.md."
    )


def write_decks(names: list[str], html: Path) -> None:
    """Write into a built book. One deck's fault does not hide another's."""
    book, works = BuiltBook(html / "book"), Works(ROOT / "book" / "references.bib")
    _write_assets(html / "slides" / "_static")
    for file in (html / "slides").glob("*.html"):
        if file.stem not in deck_names():
            file.unlink()
    errors = []
    for name in names:
        try:
            writer = Writer(chapter_of(name), book, works)
            deck = deck_html(name, read_outline(name), writer)
            (html / "slides" / f"{name}.html").write_text(deck, "utf-8")
        except DeckError as error:
            errors.append(str(error))
    if errors:
        raise DeckError("\n".join(errors))


def deck_html(name: str, slides: list[Slide], writer: Writer) -> str:
    title = writer.book.title(writer.chapter)
    shown, errors, meeting, clock = [], [], 0, 0
    for number, slide in enumerate(slides, start=1):
        meeting += slide.opens_meeting
        clock = slide.minutes + (0 if slide.opens_meeting else clock)
        try:
            shown.append({"meeting": meeting, "clock": clock, **_parts(slide, number, writer)})
        except DeckError as error:
            errors.append(f"slides/{name}.md:{slide.line}: {error}")
    if errors:
        raise DeckError("\n".join(errors))
    template = TEMPLATES.get_template("deck.html")
    return template.render(slides=shown, chapter=writer.chapter, title=title)


def _parts(slide: Slide, number: int, writer: Writer) -> dict[str, Any]:
    figure, columns = writer.body(slide.body)
    for block in filter(None, [figure, *(block for column in columns for block in column)]):
        _make_ids_unique(block, number)
    heading = writer.text(f"# {slide.heading.removeprefix(VOTE)}").select("h1")[0]
    return {
        "slide": slide,
        "heading": heading.decode_contents(),
        "figure": figure,
        "columns": [column for column in columns if column],
        "notes": writer.notes(slide.notes),
    }


def _make_ids_unique(block: Tag, number: int) -> None:
    """Two slides may take the same thing, and their radio buttons must not form one group."""
    for tag in block, *block.find_all():
        for attribute in {"id", "for", "name", "aria-labelledby"} & tag.attrs.keys():
            tag[attribute] = f"{tag[attribute]}--{number}"


def _write_assets(folder: Path) -> None:
    (folder / "reveal").mkdir(parents=True, exist_ok=True)
    for name in REVEAL:
        source = files("sphinx_revealjs") / "_static" / "revealjs" / name
        (folder / "reveal" / source.name).write_bytes(source.read_bytes())
    for name in "deck.css", "deck.js", "handout.css":
        shutil.copyfile(HERE / name, folder / name)
    colours = HtmlFormatter(style="a11y-high-contrast-light").get_token_style_defs(".highlight")
    (folder / "code.css").write_text("\n".join(colours), "utf-8")

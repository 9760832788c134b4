"""The PDF, as Poppler reads its words and pypdf its links, held against the built pages."""

import io
import re
import subprocess
from collections import Counter
from html import unescape
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from tools.browser import visit
from tools.pages import ROOT, page_names
from tools.pdf.chapters import PdfError, read_chapters
from tools.pdf.press import print_volume
from tools.pdf.volume import assemble

MM = 72 / 25.4
LEFT, RIGHT, TOP, BOTTOM = 30 * MM, 180 * MM, 29 * MM, 271 * MM
WORD = re.compile(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>')


class Word(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    text: str


class Leaf(NamedTuple):
    label: str
    head: str
    words: list
    #: The words under each link, and the index of the page where it lands.
    links: list

    @property
    def text(self):
        return " ".join(word.text for word in self.words)


def letters(text):
    return re.sub(r"[^a-z0-9]", "", text.lower().replace("ﬁ", "fi").replace("ﬂ", "fl"))


@pytest.fixture(scope="module")
def pdf(pdf_file):
    return PdfReader(pdf_file)


@pytest.fixture(scope="module")
def leaves(pdf, pdf_file):
    listing = subprocess.check_output(["pdftotext", "-bbox", pdf_file, "-"], encoding="utf-8")
    index = {page.indirect_reference.idnum: i for i, page in enumerate(pdf.pages)}
    lands = {name: index[place.page.idnum] for name, place in pdf.named_destinations.items()}
    found = []
    for page, label, text in zip(
        pdf.pages, pdf.page_labels, listing.split("<page ")[1:], strict=True
    ):
        words = [Word(*map(float, box), unescape(word)) for *box, word in WORD.findall(text)]
        body = [w for w in words if w.bottom > TOP and w.top < BOTTOM]
        head = " ".join(w.text for w in words if not (w.bottom > TOP and w.top < BOTTOM))
        links = [
            (under(link["/Rect"], body, float(page.mediabox.height)), lands.get(link["/Dest"]))
            for link in page.annotations or []
            # Chromium leaves a sliver of the next page's first link at the foot of a page.
            if "/Dest" in link and link["/Rect"][3] - link["/Rect"][1] > 4
        ]
        found.append(Leaf(label, head, body, links))
    return found


def under(rectangle, words, height):
    left, low, right, high = map(float, rectangle)
    return " ".join(
        w.text
        for w in words
        if w.right > left + 1
        and w.left < right - 1
        and low < height - (w.top + w.bottom) / 2 < high
    )


@pytest.fixture(scope="module")
def openings(pdf):
    """The index of the first page of each chapter, by its title."""
    top = [item for item in pdf.outline if not isinstance(item, list)]
    return {item.title: pdf.get_destination_page_number(item) for item in top}


@pytest.fixture(scope="module")
def built(html):
    return "".join((html / f"{name}.html").read_text("utf-8") for name in page_names())


def test_pages_carry_their_numbers_and_page_one_is_on_the_right(leaves):
    assert [leaf.label for leaf in leaves[:3]] == ["i", "ii", "iii"]
    assert [leaf.label for leaf in leaves].index("1") % 2 == 0
    assert [leaf.label for leaf in leaves[2:] if leaf.label not in leaf.head.split()] == []


def test_a_left_page_is_headed_by_its_chapter(leaves, openings):
    for at in set(range(3, len(leaves), 2)) - set(openings.values()):
        chapter = [title for title, first in openings.items() if first < at][-1]
        assert letters(chapter) in letters(leaves[at].head)


def test_the_contents_give_the_page_of_each_heading(leaves, openings):
    contents = leaves[2 : sorted(openings.values())[1]]
    lines = [link for leaf in contents for link in leaf.links]
    assert len(lines) > 100
    for line, at in lines:
        title, number = line.rsplit(maxsplit=1)
        assert number == leaves[at].label
        assert letters(title) in letters(leaves[at].text), line


def test_bookmarks_land_on_headings_that_have_text_below_them(pdf, leaves):
    def flat(items):
        return [b for item in items for b in (flat(item) if isinstance(item, list) else [item])]

    bookmarks = flat(pdf.outline)
    assert len(bookmarks) > 200
    for bookmark in bookmarks:
        leaf = leaves[pdf.get_destination_page_number(bookmark)]
        assert letters(bookmark.title) in letters(leaf.text), bookmark.title
        lowest = max(word.bottom for word in leaf.words)
        last_line = " ".join(word.text for word in leaf.words if word.bottom > lowest - 5)
        assert letters(last_line) != letters(bookmark.title)


def test_the_indexes_give_the_pages_that_they_link_to(leaves, openings):
    links = [link for leaf in leaves[openings["Index of the library"] :] for link in leaf.links]
    assert len(links) > 300
    for text, at in links:
        assert leaves[at].label in re.findall(r"\d+", text)


@pytest.mark.parametrize("term", ["SVC", "SVDD", "support vector", "representer theorem"])
def test_a_term_stands_on_the_page_that_the_index_gives(leaves, openings, term):
    index = " ".join(leaf.text for leaf in leaves[openings["Index of the library"] :])
    number = re.search(rf"(?:\d|Index) {term} ?, (\d+)", index)[1]
    (leaf,) = [leaf for leaf in leaves if leaf.label == number]
    assert letters(term) in letters(leaf.text)


@pytest.mark.parametrize("kind", ["Hint", "Solution"])
def test_each_answer_is_at_the_back_once_and_linked_both_ways(leaves, openings, built, kind):
    exercises = re.findall(r'"caption-number">Exercise (\S+)', built)
    titles = list(openings)
    back = range(openings[f"{kind}s"], openings[titles[titles.index(f"{kind}s") + 1]])
    answered = []
    for at in back:
        for text, there in leaves[at].links:
            if found := re.fullmatch(r"Exercise (\S+), page (\d+)", text):
                answered.append(found[1])
                assert f"{kind} {found[1]}" in leaves[at].text
                assert found[2] == leaves[there].label
                assert f"Exercise {found[1]}" in leaves[there].text
                onward = leaves[there].links + leaves[there + 1].links  # It may end overleaf.
                assert (f"{kind}, page {leaves[at].label}", at) in onward
    assert len(exercises) > 90
    assert answered == exercises


def test_a_quiz_has_its_options_in_the_chapter_and_its_reasons_at_the_back(leaves, openings, built):
    back = range(openings["Answers to the quizzes"], openings["Hints"])
    answered = []
    for at in back:
        for text, there in leaves[at].links:
            if found := re.fullmatch(r"Question (\d), page (\d+)", text):
                answered.append(found[1])
                assert f"Answer {found[1]}" in leaves[at].text
                assert found[2] == leaves[there].label
                assert f"Question {found[1]}" in leaves[there].text
                assert (f"Answer, page {leaves[at].label}", at) in leaves[there].links
    assert answered
    assert answered == re.findall(r"<b>Question (\d)</b>", built)
    verdicts = [len(re.findall(r"\([a-d]\) is (?:right|wrong)\.", leaf.text)) for leaf in leaves]
    assert sum(verdicts[at] for at in back) == sum(verdicts) == built.count('class="svm-option"')


def test_every_figure_is_there_with_its_caption_and_no_controls(leaves, built):
    figures = re.findall(r'class="svm-figure-number"[^>]*>(Figure [^<]+)', built)
    own_links = Counter(
        text for at, leaf in enumerate(leaves) for text, there in leaf.links if there == at
    )
    assert len(figures) > 100
    assert [figure for figure in figures if not own_links[figure]] == []
    text = " ".join(leaf.text for leaf in leaves)
    assert "Show the code" not in text
    assert not re.search(r"\\\(|\\frac", text)


def test_a_still_says_which_setting_it_shows(leaves, built):
    sliders = re.findall(r'<label for="[^"]*">([^<]*)</label>.*?aria-valuetext="([^"]*)"', built)
    brackets = re.findall(r"\[[^\[\]]*:\s[^\]]*\]", " ".join(leaf.text for leaf in leaves))
    stated = letters("".join(brackets))
    assert len(sliders) > 20
    assert [s for s in sliders if letters(unescape("".join(s))) not in stated] == []
    assert len(brackets) >= built.count("<svm-experiment ")


def test_links_land_in_the_book_or_on_the_web(pdf, pdf_file, leaves):
    assert [text for leaf in leaves for text, at in leaf.links if at is None] == []
    links = [link for page in pdf.pages for link in page.annotations or []]
    addresses = [link["/A"]["/URI"] for link in links if "/Dest" not in link]
    assert addresses
    assert [address for address in addresses if not address.startswith("http")] == []
    assert b"file:/" not in pdf_file.read_bytes()
    assert not any(str(ROOT) in leaf.text for leaf in leaves)


def test_nothing_runs_into_the_margin(leaves):
    words = [(leaf.label, word) for leaf in leaves for word in leaf.words]
    # MathJax draws a bar or a brace by stretching one glyph enormously, and clipping it.
    words = [(at, w) for at, w in words if len(w.text) > 1 or w.right - w.left < RIGHT - LEFT]
    assert [(at, w) for at, w in words if w.left < LEFT - 4 or w.right > RIGHT + 4] == []
    # Chromium would answer an overflow by shrinking the whole book.
    assert sum(word.right > RIGHT - 1 for _, word in words) > len(leaves)


def test_only_the_last_page_of_a_chapter_is_half_empty(leaves, openings):
    last = {first - 1 for first in openings.values()} | {len(leaves) - 1}
    ends = {
        leaves[at].label: max(word.bottom for word in leaves[at].words)
        for at in set(range(sorted(openings.values())[1], len(leaves))) - last
    }
    assert [label for label, end in ends.items() if end < (TOP + BOTTOM) / 2] == []


def test_the_pages_link_to_a_copy_beside_them(pdf_file, browser, html):
    with visit(browser, html / "notation.html") as (page, problems):
        link = page.locator(".bd-links").get_by_role("link", name="The book as a PDF")
        assert link.get_attribute("href") == (html.parent / pdf_file.name).as_uri()
        assert problems == []
    assert (html.parent / pdf_file.name).read_bytes() == pdf_file.read_bytes()


@pytest.mark.parametrize(
    ("href", "kept"),
    [
        ("#top", "#data--top"),
        ("data.html", "#data"),
        ("../book/data.html?highlight=x#top", "#data--top"),
        ("../genindex.html", "#genindex"),
        ("https://example.org/data.html", "https://example.org/data.html"),
        ("../slides/data.html", None),
        ("../handouts/data.html", None),
        ("data.ipynb", None),
        ("notation.html", None),
    ],
)
def test_a_link_to_a_file_that_is_not_printed_becomes_text(tmp_path, href, kept):
    (tmp_path / "book").mkdir()
    (tmp_path / "book" / "data.html").write_text(
        f'<article><section id="top"><h1>Title</h1><p><a href="{href}">See</a></section></article>'
    )
    (chapter,) = read_chapters(ROOT / "_toc.yml", tmp_path, ["data"])
    assert chapter.body.p.text == "See"
    assert (chapter.body.a and chapter.body.a["href"]) == kept


def print_alone(browser, html, folder, body):
    """Print a book whose one page has this body."""
    (folder / "book").mkdir()
    (folder / "_static").symlink_to(html.parent / "_static")
    (folder / "genindex.html").write_text("<article></article>")
    (folder / "book" / "data.html").write_text(
        f'<article><section id="top"><h1>Title</h1>{body}</section></article>'
    )
    return print_volume(browser, assemble(ROOT, folder, ["data"]))


def test_what_cannot_be_printed_is_refused_by_name(browser, html, tmp_path):
    body = rf"""<div class="math" id="long">\[{"x+" * 90}x\]</div> <a href="#gone">Theorem 9</a>
        <div class="math" id="shrinks">\[{"x+" * 22}x\]</div>"""
    with pytest.raises(PdfError, match=r"(?s)Too wide.*--long.*Theorem 9.*nowhere") as refusal:
        print_alone(browser, html, tmp_path, body)
    assert "shrinks" not in str(refusal.value)


def test_a_tall_bar_is_drawn(pdf_file, browser, html, tmp_path):
    body = r'<div class="math">\[\left| \Rule{0em}{4em}{4em} \right.\]</div>'
    pdf = print_alone(browser, html, tmp_path, body)
    command = ["pdftoppm", "-gray", "-r", "144", "-f", str(len(pdf.pages)), "-"]
    picture = Image.open(io.BytesIO(subprocess.check_output(command, input=pdf.stream.getvalue())))
    assert (np.asarray(picture) < 200).sum(axis=0).max() > 2 * 7 * 10.5  # Seven em, in pixels.

"""The decks: what an outline becomes, and every built deck in Chromium."""

import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from PIL import Image
from pypdf import PdfReader

from tools.browser import visit
from tools.ipynb.works import Works
from tools.pages import ROOT, page_names
from tools.slides.body import Writer
from tools.slides.deck import deck_html, deck_names, write_decks
from tools.slides.faults import HEIGHT, WIDTH, lapses, misfits
from tools.slides.material import BuiltBook
from tools.slides.outline import DeckError, read_outline, read_slides

CHAPTERS = [name for name in page_names() if name[:2].isdigit()]
OPENING = "# Margins\n\n> 1 min. Begin.\n\n"


@pytest.fixture(scope="module")
def writer(html):
    return Writer("02-margins", BuiltBook(html), Works(ROOT / "book" / "references.bib"))


def second_slide(writer, body):
    slides = read_slides(f"{OPENING}## Heading\n\n{body}\n\n> 2 min. Say $x^2$.", "outline")
    deck = BeautifulSoup(deck_html("02-margins", slides, writer), "html.parser")
    return deck.select(".slides > section")[1]


@pytest.fixture
def own_deck(html, tmp_path, monkeypatch):
    """Write a deck from the bytes of an outline, in a folder of its own, and return its file."""
    for module in "outline", "material", "deck":
        monkeypatch.setattr(f"tools.slides.{module}.OUTLINES", tmp_path)
    monkeypatch.setattr("tools.slides.deck.BuiltBook", lambda _: BuiltBook(html))

    def write(name, outline):
        (tmp_path / f"{name}.md").write_bytes(outline)
        write_decks([name], tmp_path / "html")
        return tmp_path / "html" / "slides" / f"{name}.html"

    return write


def open_deck(browser, html, name="02-margins", ending="", width=WIDTH, height=HEIGHT):
    address = (html.parent / "slides" / f"{name}.html").as_uri() + ending
    return visit(browser, address, width=width, height=height)


def go_to(page, selector):
    page.wait_for_function("Reveal.isReady()")
    page.evaluate(
        "s => Reveal.slide(Reveal.getSlides().findIndex(slide => slide.querySelector(s)))", selector
    )
    return page.locator("section.present")


def test_every_chapter_has_an_outline():
    assert set(CHAPTERS) <= set(deck_names())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("## No title\n\n> 1 min. Go.", "outline: begin with the first meeting's title"),
        (f"{OPENING}## No notes\n\nText.", "outline:5: end the slide with its notes"),
        (f"{OPENING}## No time\n\n> Say it.", "outline:5: end the slide with its notes"),
    ],
)
def test_a_malformed_outline_names_its_line(text, cause):
    with pytest.raises(DeckError, match=cause):
        read_slides(text, "outline")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{take}`thm-margins-gone`", "has the label 'thm-margins-gone'"),
        ("See {ref}`eq-gone`.", "has the label 'eq-gone'"),
        ("{take}`live-moons`", "has the label 'live-moons'"),
        ("{code}`gone`", "defines no function or class 'gone'"),
        ("{cite:t}`nobody1900`", "the bibliography has no 'nobody1900'"),
        ("{take}`thm-margins-hard 3-9`", "'3-9' is not a span of the 3 parts"),
        ("{take}`thm-margins-hard 1-2`", "as '1-2 of 3'"),
        ("See {take}`three_lines`.", "must be a paragraph of its own"),
        ("{take}`three_lines`\n\n{take}`by_hand`", "room for one figure"),
        ("{still}`thm-margins-hard`", "is not a figure"),
        ("{eq}`eq-margins-dual`", "no role {eq}"),
        ("One.\n. . .\nTwo.", "needs a blank line"),
        ("![A graph](gone.png)", "'gone.png' is not an image file"),
        ("![An outline](02-margins.md)", "is not an image file"),
    ],
)
def test_what_the_book_lacks_is_an_error_with_its_line(writer, body, cause):
    with pytest.raises(DeckError, match=f"slides/02-margins.md:5: .*{cause}"):
        second_slide(writer, body)


def test_material_comes_under_the_books_numbers(writer):
    slide = second_slide(
        writer,
        "{take}`thm-margins-hard`\n\n"
        "{ref}`eq-margins-geometric`, {ref}`three_lines`, {ref}`live-hard-margin`, "
        "{ref}`thm-kernels-representer`, {cite:t}`cortes1995` <b>",
    )
    assert slide.select_one(".admonition-title").text.split()[:2] == ["Theorem", "2.1"]
    assert "has exactly one solution" in slide.text
    *cited, representer = slide.select(".columns > div > p a")
    assert [
        (link.text, link["href"].removeprefix("../book/02-margins.html")) for link in cited
    ] == [
        ("(2.1)", "#equation-eq-margins-geometric"),
        ("Figure 2.1", "#figure-2-1"),
        ("Figure 2.2", "#figure-2-2"),
    ]
    assert representer.text.startswith("Theorem 3.")
    assert "Cortes and Vapnik (1995) <b>" in slide.text
    assert "2 min, to minute 3 of meeting 1" in slide.select_one("aside").text
    assert slide.select_one("aside msup")


def test_a_slide_has_tex_and_its_notes_have_mathml(tmp_path):
    writer = Writer("02-margins", BuiltBook(tmp_path), Works(ROOT / "book" / "references.bib"))
    source = "$\\widetilde{K}$\n\n$$x$$"
    inline, display = writer.notes(source).select("math")
    assert inline.mover
    assert [inline.get("display"), display.get("display")] == [None, "block"]
    assert writer.text(source).text.split() == [r"\(\widetilde{K}\)", r"\[x\]"]
    with pytest.raises(DeckError, match=r"the notes cannot show \$\\nothing\$"):
        writer.notes(r"$\nothing$")


def test_a_span_fails_when_its_result_gains_or_loses_a_part(tmp_path):
    works = Works(ROOT / "book" / "references.bib")

    def taken(parts):
        content = "".join(f"<p>{part}</p>" for part in parts)
        result = f'<div class="proof" id="eg"><section>{content}</section></div>'
        (tmp_path / "page.html").write_text(f'<article class="bd-article">{result}</article>')
        _, [[block]] = Writer("page", BuiltBook(tmp_path), works).body("{take}`eg 2-3 of 4`")
        return block.text

    assert taken("abcd") == "bc"
    for edited in "xabcd", "bcd", "cd":
        with pytest.raises(DeckError, match=f"now {len(edited)} parts of eg, so '2-3 of 4' may"):
            taken(edited)


def test_steps_are_revealed_one_at_a_time(writer):
    slide = second_slide(writer, "- a\n\nb\n\n. . .\n\nc\n\nd\n\n1) e\n2) f\n\n---\n\ng")
    steps = ["".join(step.text.split()) for step in slide.select(".fragment")]
    assert steps == ["cdef", "e", "f", "g"]
    assert len(slide.select(".columns > div")) == 2


def test_an_instructors_own_outline_from_windows(own_deck, tmp_path):
    Image.new("RGB", (4, 3)).save(tmp_path / "my graph.png")
    outline = (
        f"{OPENING}## Fees\n\n![A graph](<my graph.png>)\n\n"
        "Pay $5, or $10 if $x > 1$: see {ref}`three_lines`.\n> 2 min. Café.\n"
    )
    file = own_deck("02-margins-short", outline.replace("\n", "\r\n").encode("utf-8-sig"))
    slide = BeautifulSoup(file.read_text("utf-8"), "html.parser").select("section")[1]
    assert (
        slide.select_one(".columns").text.strip() == r"Pay $5, or $10 if \(x > 1\): see Figure 2.1."
    )
    assert slide.select_one(".stage img[alt='A graph']")["src"].startswith("data:image/png;")
    assert "Café." in slide.select_one("aside").text
    with pytest.raises(DeckError, match=r"02-margins-short\.md:10: this is not UTF-8"):
        own_deck("02-margins-short", outline.encode("cp1252"))


def test_a_deck_needs_a_chapter_and_goes_with_its_outline(own_deck, tmp_path):
    file = own_deck("02-margins-old", OPENING.encode())
    assert file.exists()
    (tmp_path / "02-margins-old.md").unlink()
    with pytest.raises(DeckError, match=r"revision\.md: begin an outline's name with its chapter"):
        own_deck("revision", OPENING.encode())
    assert not file.exists()


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_deck_is_a_lecture_that_fits_the_screen(browser, html, name):
    assert f'href="../slides/{name}.html"' in (html / f"{name}.html").read_text("utf-8")
    assert f'href="../slides/{name}.html"' in (html / "teaching.html").read_text("utf-8")
    slides = read_outline(name)
    with open_deck(browser, html, name) as (page, problems):
        assert [*problems, *misfits(page), *lapses(slides, page)] == []
        assert "$" not in page.locator(".slides").text_content()  # A formula was not recognised.
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        for address in set(page.locator(".slide a").evaluate_all("a => a.map(l => l.href)")):
            if address.startswith("file:"):
                assert (html / address.partition("#")[0].rpartition("/")[2]).exists()
        handout = PdfReader(io.BytesIO(page.pdf(format="A4")))
    assert len(handout.pages) == (len(slides) + 1) // 2


@pytest.mark.parametrize(
    ("selector", "style", "fault"),
    [
        (".columns li", "height: 700px", "the text overflows"),
        ("div.math mjx-math", "padding-left: 1200px", "too wide"),
        ("figcaption", "height: 700px", "caption overflow"),
    ],
)
def test_an_overflow_is_found(browser, html, selector, style, fault):
    with open_deck(browser, html) as (page, _):
        page.add_style_tag(content=f".slide {selector} {{ {style} }}")
        assert any(fault in found for found in misfits(page))


def test_a_slider_takes_the_arrows_and_leaves_the_remotes_keys(browser, html):
    with open_deck(browser, html) as (page, problems):
        slide = go_to(page, "svm-experiment:not([data-still])")
        place, picture = page.evaluate("Reveal.getIndices()"), slide.locator("img")
        before = picture.get_attribute("src")
        page.keyboard.press("Tab")
        slide.locator("[type=range]").focus()
        page.keyboard.press("ArrowRight")
        slide.get_by_text("At C = 1,").first.wait_for()
        assert picture.get_attribute("src") != before
        assert page.evaluate("Reveal.getIndices()") == place
        page.keyboard.press("PageDown")
        assert page.evaluate("Reveal.getIndices()") != place
    assert problems == []


def test_the_decks_keys_work_after_a_click_on_a_figure(browser, html):
    with open_deck(browser, html) as (page, problems):
        go_to(page, "[data-label=three_lines]").locator("img").click()
        assert page.locator("dialog").count() == 0
        slide = go_to(page, "svm-live:not([data-still])")
        place = page.evaluate("Reveal.getIndices()")
        slide.get_by_text("Reset").click()
        page.keyboard.press("Tab")
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Space")
        assert page.evaluate("Reveal.getIndices()") == place
        slide.get_by_text("Reset").click()
        page.keyboard.press("Space")
        assert page.evaluate("Reveal.getIndices()") != place
        slide.get_by_text("Reset").click()
        page.keyboard.press("O")
        assert page.evaluate("Reveal.isOverview()")
    assert problems == []


def test_a_point_follows_the_pointer_on_a_magnified_slide(browser, html):
    with open_deck(browser, html, width=1920, height=1080) as (page, problems):
        live = go_to(page, "svm-live:not([data-still])").locator("svm-live")
        on_screen = """({figure: {canvas, painter, points}}) => {
          const box = canvas.getBoundingClientRect(), zoom = box.width / canvas.clientWidth;
          const [x, y] = painter.toPixels(points[0]);
          return [box.left + zoom * x, box.top + zoom * y];
        }"""
        x, y = live.evaluate(on_screen)
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x - 60, y + 40, steps=3)
        page.mouse.up()
        assert live.evaluate(on_screen) == pytest.approx([x - 60, y + 40], abs=3)
        canvas = live.locator("canvas")
        assert canvas.evaluate("c => c.width") == pytest.approx(
            canvas.bounding_box()["width"], 0.01
        )
    assert problems == []


def test_the_speakers_window_opens_from_disk_with_the_notes(browser, html):
    with open_deck(browser, html, ending="#/2") as (page, _):
        page.wait_for_function("Reveal.isReady()")
        with page.expect_popup() as opened:
            page.keyboard.press("s")
        notes = opened.value.locator(".speaker-controls-notes .value")
        notes.get_by_text("Misconception.").wait_for()
        assert notes.locator("math").count() > 0


def test_a_handout_has_every_step_and_notes_only_on_request(browser, html):
    texts = []
    for ending in "", "?notes":
        with open_deck(browser, html, ending=ending) as (page, _):
            pages = PdfReader(io.BytesIO(page.pdf(format="Letter"))).pages
            texts.append("".join("".join(leaf.extract_text() for leaf in pages).split()))
    assert all("Thatisimpossible" in text for text in texts)
    assert ["Misconception" in text for text in texts] == [False, True]


def test_slides_of_each_kind_pass_axe(browser, html):
    with open_deck(browser, html) as (page, _):
        for kind in ".opening", ".vote", ".admonition", "pre", "table", "svm-live:not([inert])":
            go_to(page, kind)
            found = Axe().run(page, "section.present", {"resultTypes": ["violations"]})
            assert found.violations_count == 0, found.generate_report()

"""A live figure in a reader's hands: the mouse, a finger, keys, a link, and awkward points."""

import re

import numpy as np
import pytest

from svmtheory import SVC
from svmtheory.teaching import Range
from svmtheory.teaching.canvas.assets import LIVE_MIME, STYLESHEET, page_script
from svmtheory.teaching.canvas.figure import describe
from svmtheory.teaching.canvas.settings import MIRRORED
from svmtheory.teaching.page.markup import live_html
from svmtheory.teaching.playground import Playground
from tools.browser import PHONE, visit
from tools.pages import ROOT

FIGURE = "document.querySelector('svm-live').figure"


def write_page(folder, spec):
    head = f"<meta charset=utf-8><style>{STYLESHEET.read_text('utf-8')}</style>"
    body = f"{live_html(spec, '1')}<p style='height:200vh'></p><script>{page_script()}</script>"
    (folder / "page.html").write_text(f"<!doctype html>{head}{body}", "utf-8")
    return folder / "page.html"


@pytest.fixture
def pair(tmp_path):
    """The margin is half the distance between the points, which is 2."""
    model, controls = SVC(kernel="linear", C=100), {"C": Range(0.01, 100, log=True)}
    labels = ["<b>no</b>", "yes"]
    spec = describe("Two.", model, [[-1, 0], [1, 0]], labels, (-4, 4, -2, 2), None, controls)
    return write_page(tmp_path, spec)


@pytest.fixture
def playground(tmp_path, monkeypatch):
    monkeypatch.setenv("SVMTHEORY_BUILD", "all")
    return write_page(tmp_path, Playground()._repr_mimebundle_()[LIVE_MIME])


def on_screen(page, x, y):
    box = page.locator("canvas").bounding_box()
    across, down = page.evaluate(f"point => {FIGURE}.painter.toPixels(point)", [x, y])
    return box["x"] + across, box["y"] + down


def points(page):
    return np.array(page.evaluate(f"{FIGURE}.points"))


def margin(page):
    return float(re.search(r"is ([\d.]+),", page.inner_text("figcaption"))[1])


def test_the_mouse_drags_adds_and_removes_and_reset_undoes_it(browser, pair):
    with visit(browser, pair) as (page, problems):
        assert margin(page) == 1
        page.mouse.move(*on_screen(page, 1, 0))
        page.mouse.down()
        page.mouse.move(*on_screen(page, 3, 0), steps=3)
        assert margin(page) == pytest.approx(2, abs=0.02)  # While the button is still held.
        page.mouse.move(*on_screen(page, 4.1, 0))
        page.mouse.up()
        assert points(page)[1, 0] == 4
        page.mouse.dblclick(*on_screen(page, 2, 0))
        page.mouse.move(*on_screen(page, 0, 1))
        assert points(page)[2:] == pytest.approx(np.array([[2, 0, 0]]), abs=0.03)
        page.mouse.click(*on_screen(page, 4, 0), button="right")
        assert "two classes" in page.inner_text("figcaption")
        page.get_by_role("button", name="Reset").click()
        assert points(page).tolist() == [[-1, 0, 0], [1, 0, 1]]
        assert page.get_by_label("<b>no</b>").is_checked()
        page.get_by_role("slider").fill("0")
        assert margin(page) == 50  # Both α are at C = 0.01, so w = 0.02.
        assert problems == []


def test_a_finger_drags_a_point_and_scrolls_elsewhere(browser, pair):
    with visit(browser, pair, width=PHONE) as (page, _):
        touch = page.context.new_cdp_session(page)

        def swipe(start, end):
            places = np.linspace(on_screen(page, *start), on_screen(page, *end), 6)
            for kind, (x, y) in zip(["touchStart", *["touchMove"] * 5], places, strict=True):
                touch.send(
                    "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
                )
            touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        swipe((1.2, 0), (1.2, 1.5))
        assert points(page)[1] == pytest.approx([1, 1.5, 1], abs=0.05)
        assert page.evaluate("scrollY") == 0
        page.touchscreen.tap(*on_screen(page, -3, -1))
        page.wait_for_function(f"{FIGURE}.points.length === 3", timeout=20_000)
        page.get_by_role("radio", name="remove").tap()
        page.touchscreen.tap(*on_screen(page, -3, -1))
        swipe((3, -1.8), (3, 1.8))
        page.wait_for_function("scrollY > 0", timeout=20_000)
        assert len(points(page)) == 2


def test_the_keyboard_does_all_that_the_mouse_does(browser, pair):
    with visit(browser, pair) as (page, _):
        for key in "Tab", "n", "Shift+ArrowRight", "Shift+ArrowRight", "ArrowLeft":
            page.keyboard.press(key)
        assert margin(page) == pytest.approx(1.45)
        assert "yes at (1.9, 0)" in page.get_by_role("status").inner_text()
        for key in "Enter", "ArrowUp", "n", "Delete":
            page.keyboard.press(key)
        assert points(page) == pytest.approx(np.array([[1.9, 0, 1], [2.1, 0.1, 0]]))


def test_the_regions_are_painted_where_they_are_and_print_as_a_still(browser, pair):
    with visit(browser, pair, dark=True) as (page, _):
        colour = f"""point => {{
          const {{ painter }} = {FIGURE};
          return [...painter.pen.getImageData(...painter.toPixels(point), 1, 1).data];
        }}"""
        left, middle, right = (page.evaluate(colour, [x, 1]) for x in (-0.2, 0, 0.2))
        assert left[2] > left[0] > 200
        assert right[0] > right[2] > 200
        assert max(middle[:3]) < 100
        page.emulate_media(media="print")
        assert page.inner_text(".svm-live-controls").split() == ["C", "100"]


def test_a_link_restores_the_playground_and_a_damaged_one_says_so(browser, playground):
    with visit(browser, playground) as (page, problems):
        page.get_by_role("combobox", name="Points").select_option("two labels")
        page.get_by_role("combobox", name="Model").select_option("SVDD")
        page.get_by_label("linear").check()
        page.get_by_role("slider", name="ν").fill("60")
        page.mouse.click(*on_screen(page, 3.5, -2.5))
        before, caption = points(page), page.inner_text("figcaption")
        page.get_by_role("button", name="Copy link").click()
        link = page.url
        page.goto("about:blank")
        page.goto(link)
        assert points(page) == pytest.approx(before, abs=1e-3)
        assert page.inner_text("figcaption") == caption
        page.goto(link[: link.rindex("_")])
        assert "damaged" in page.get_by_role("status").inner_text()
        assert problems == []


def test_every_model_has_a_sensible_caption_for_awkward_points(browser, playground):
    states = [
        [],
        [[0, 0, 0]],
        [[0, 0, -1], [1, 1, -1]],
        [[0, 0, 0], [0, 0, 1]],
        [[1, 1, 0], [1, 1, 1], [1, 1, -1]],
        [[1, 1, 0], [1, 1, 1], [1, 1, 2]],
        [[-1, 0, 0], [0, 0, 2], [1, 0, 0], [2, 0, -1]],
        [[4, 3, 0], [-4, -3, 1], [4, -3, 2], [-4, 3, -1]],
    ]
    sweep = f"""async states => {{
      const figure = {FIGURE}, captions = [];
      figure.painter.paint = () => {{}};
      for (const {{ label: model }} of figure.spec.models)
        for (const kernel of ["rbf", "linear", "poly"])
          for (const points of states) {{
            figure.points = points;
            Object.assign(figure.values, {{ model, kernel }});
            await figure.refit();
            const isSound = figure.scene.layers.every(layer => layer.values.every(isFinite));
            captions.push([model, kernel, points, isSound || NaN, figure.scene.caption].join(" "));
          }}
      return captions;
    }}"""
    with visit(browser, playground) as (page, problems):
        captions = page.evaluate(sweep, states)
    assert len(captions) == len(MIRRORED) * 3 * len(states)
    assert [text for text in captions if re.search("NaN|Infinity|undefined", text)] == []
    assert problems == []


@pytest.mark.parametrize(
    "name", ["welcome", "playground", *(f"{n:02}-*" for n in (2, 3, 4, 7, 8, 9, 10, 11, 12))]
)
def test_the_built_page_has_a_live_figure(html, name):
    (source,) = (ROOT / "book").glob(f"{name}.md")
    text = (html / f"{source.stem}.html").read_text("utf-8")
    assert "<svm-live " in text
    assert "_static/live.js" in text

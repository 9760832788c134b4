import base64
import io
from itertools import pairwise

import matplotlib as mpl
import numpy as np
import pytest
from PIL import Image

from svmtheory.teaching import experiments, source
from svmtheory.teaching.experiments import FRAMES_MIME, Choice, Slider, experiment, figure
from svmtheory.teaching.frames import Painter
from svmtheory.teaching.style import STYLE
from tools import figures
from tools.figures import figure_html


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(experiments, "display", lambda output, **_: outputs.append(output))
    monkeypatch.setattr(experiments, "_frames_on_page", 0)
    return outputs


@pytest.fixture
def built(shown, monkeypatch):
    monkeypatch.setenv("SVMTHEORY_BUILD", "all")
    return shown


def pixels(frame):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(frame.image))), dtype=float)


def line(ax, slope, style="-"):
    ax.plot([0, 1], [0, slope], style)
    return f"{slope} {style}"


def test_the_build_draws_every_setting_with_the_last_control_fastest(built):
    experiment("A line", slope=Slider([1, 2, 3], start=2), style=Choice(["-", ":"]))(line)
    record = built[0][figures.FRAMES_MIME]
    assert [f["caption"] for f in record["frames"]] == ["1 -", "1 :", "2 -", "2 :", "3 -", "3 :"]
    assert record["start"] == 2
    assert len({f["image"] for f in record["frames"]}) == 6


def test_an_exception_at_any_setting_fails_the_build_and_names_it(built):
    with pytest.raises(ZeroDivisionError, match="'x': 0"):
        experiment("A", x=Slider([1, 0]))(lambda ax, x: f"{1 / x}")


def test_the_frame_limit_counts_the_whole_page(built, monkeypatch):
    monkeypatch.setattr(experiments, "MAX_FRAMES", 3)
    experiment("A", slope=Slider([1, 2]))(line)
    figure("Free")(lambda ax: "A figure costs no frame.")
    with pytest.raises(ValueError, match="need 4 frames"):
        experiment("B", slope=Slider([1, 2]))(line)


def test_captions_and_labels_stay_text(built, tmp_path):
    markup = '<i a="b">'
    experiment(markup, x=Choice([markup, 1], label=markup), y=Slider([markup, 1]))(
        lambda ax, x, y: markup
    )
    assert "<i " not in figure_html(built[0][FRAMES_MIME], "2.1", tmp_path, "frames")
    assert "<i " not in Painter(lambda ax: markup, dpi=30)().html(markup)


def test_a_widget_redraws_with_the_data_it_was_declared_with(shown):
    page = {}
    exec("X = 1\ndef scaled(k): return k * X\ndef draw(ax, k): return f'is {scaled(k)}'", page)
    experiment("A", k=Slider([2, 3]))(page["draw"])
    page["X"] = 100
    slider, _, picture = shown[0].children
    assert "is 2<" in picture.value
    slider.index = 1
    assert "is 3<" in picture.value


def test_a_widget_calls_a_redefined_helper_on_the_data_it_was_declared_with(shown):
    page = {}
    exec("X = 1\ndef scaled(k): return k * X\ndef draw(ax, k): return f'is {scaled(k)}'", page)
    experiment("A", numbered="Figure 2.3", k=Slider([2, 3, 4]))(page["draw"])
    slider, _, picture = shown[0].children
    exec("X, SHIFT = 100, 10\ndef scaled(k): return k * X + SHIFT", page)
    slider.index = 1
    assert "<b>Figure 2.3</b> is 13<" in picture.value
    page["scaled"] = [0.5]  # A later cell takes the name for data.
    slider.index = 2
    assert "is 4<" in picture.value


def test_a_shared_layout_gives_the_same_picture():
    def draw(axes, k):
        figure = axes[0].figure
        figure.colorbar(axes[0].imshow(np.eye(3) * k, vmin=0, vmax=2), label="size")
        axes[1].plot([0, k], label="line")
        axes[1].set(ylim=(0, 2), xlabel="x")
        axes[1].twinx().set_ylabel("twin")
        figure.legend(loc="outside lower center")
        figure.suptitle("Both")
        return "A caption."

    paint = Painter(draw, dpi=80, panels=2)
    paint(k=1)
    assert np.abs(pixels(paint(k=2)) - pixels(Painter(draw, dpi=80, panels=2)(k=2))).mean() < 0.1
    assert len(paint._layouts) == 1


def test_the_style_applies_only_while_drawing():
    before = mpl.rcParams["font.size"]
    assert Painter(lambda ax: f"{mpl.rcParams['font.size']}", 30)().caption == str(
        STYLE["font.size"]
    )
    assert mpl.rcParams["font.size"] == before


def test_labels_and_start():
    slider = Slider(np.linspace(-0.1, 0.3, 5), start=0.2)
    assert (slider.labels[0], slider.start) == ("−0.1", 3)
    assert Slider([1e-5, 1]).labels == ["1e-05", "1"]
    assert Choice([True, False], start=False).start == 1


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: Slider([1]), "at least two"),
        (lambda: Slider([1, 2], start=3), "not among"),
        (lambda: Choice([1, 2], labels=["a"]), "label of its own"),
        (lambda: experiment("A", C=[1, 2]), "C must be a Slider"),
        (lambda: figure(line), "Describe the picture"),
        (lambda: figure("A")(lambda ax: None), "returns its caption"),
    ],
)
def test_a_bad_declaration_names_its_fault(declare, message):
    with pytest.raises((TypeError, ValueError), match=message):
        declare()


def test_source_is_shown_without_its_docstring(monkeypatch):
    def double(x):
        """Twice.

        And more.
        """
        return 2 * x

    outputs = []
    monkeypatch.setattr(source, "display", outputs.append)
    source.show_source(double)
    assert outputs[0].data == "````python\ndef double(x):\n    return 2 * x\n````"


@pytest.mark.parametrize("height", [2.8, 3.2, 3.4])
def test_titles_over_equal_axes_stay_inside_the_picture(height):
    def draw(axes):
        for ax in axes:
            ax.set(
                xlim=(-4, 4), ylim=(-4, 4), aspect="equal", title="Title", xlabel="x", ylabel="y"
            )
            ax.label_outer()
        return "Two squares."

    frame = Painter(draw, dpi=100, panels=2, height=height, sharey=True)()
    picture = Image.open(io.BytesIO(base64.b64decode(frame.image))).convert("L")
    assert picture.crop((0, 0, frame.width, 2)).getextrema()[0] > 200


@pytest.mark.parametrize("panels", [2, 3])
def test_a_y_label_stands_clear_of_the_panel_on_its_left(panels):
    drawn = []

    def draw(axes):
        drawn[:] = axes
        for ax in axes:
            ax.set(ylabel="frequency", xticks=[0.5])
        return "Panels."

    Painter(draw, dpi=100, panels=panels)()
    boxes = [ax.get_tightbbox() for ax in drawn]
    assert all(right.x0 - left.x1 > 20 for left, right in pairwise(boxes))
    assert 0 < boxes[0].x0 < 8
    assert 632 < boxes[-1].x1 < 640

"""Turn a draw function and one setting of its controls into a picture and a caption."""

import base64
import io
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from svmtheory.teaching.narrow import make_narrow, spare_height
from svmtheory.teaching.style import STYLE
from svmtheory.teaching.vector import as_vector

#: In inches.
WIDTH = 6.4
#: In inches: between a panel's y label and the panel on its left.
LABEL_GAP = 0.25


@dataclass(frozen=True)
class Picture:
    """A WebP picture in base 64, and its size in pixels."""

    image: str
    width: int
    height: int


@dataclass(frozen=True)
class Frame(Picture):
    """A picture, its caption in plain text, and on request its forms for a phone and for paper."""

    caption: str
    narrow: Picture | None = None
    vector: str | None = None

    def html(self, alt: str, numbered: str = "") -> str:
        """Return the frame as it is shown in a notebook."""
        caption = (f"<b>{escape(numbered)}</b> " if numbered else "") + escape(self.caption)
        return (
            '<figure style="margin:0;max-width:680px">'
            f'<img src="data:image/webp;base64,{self.image}" alt="{escape(alt)}" decoding="sync"'
            f' width="{self.width}" height="{self.height}" style="width:100%;height:auto">'
            f'<figcaption style="line-height:1.5">{caption}</figcaption></figure>'
        )


class Painter:
    """Draws each frame on a new figure, so that no colorbar or legend outlives its frame."""

    def __init__(
        self,
        draw: Callable[..., str],
        dpi: int,
        panels: int | tuple[int, int] = 1,
        height: float | None = None,
        projection: str | None = None,
        stack: bool = True,
        narrow_height: float | None = None,
        **subplots: Any,
    ) -> None:
        self.draw, self.dpi = draw, dpi
        self.shape = (1, panels) if isinstance(panels, int) else panels
        rows, columns = self.shape
        row_height = {1: 3.6 if rows == 1 else 2.2, 2: 3.0 if rows == 1 else 2.7}.get(columns, 2.4)
        self.height = height or rows * row_height
        self.subplots = {"subplot_kw": {"projection": projection}, **subplots}
        self.stack, self.narrow_height = stack, narrow_height
        self._layouts: dict[Hashable, list[Any]] = {}

    def __call__(self, **setting: Any) -> Frame:
        return self.frame(setting, narrow=False)

    def frame(self, setting: dict[str, Any], *, narrow: bool, vector: bool = False) -> Frame:
        """Call the draw function once, so that all forms show the same numbers."""
        with self._drawn(setting) as (figure, caption):
            wide = self._render(figure)
            svg = base64.b64encode(as_vector(figure, "svg")).decode() if vector else None
            second = self._render_narrow(figure) if narrow else None
        return Frame(wide.image, wide.width, wide.height, caption, second, svg)

    def vector(self, setting: dict[str, Any], form: str, alt: str) -> bytes:
        """Return a file in the format "pdf" or "svg", laid out as the frame is."""
        with self._drawn(setting) as (figure, caption):
            self._render(figure)
            return as_vector(figure, form, alt, caption)

    @contextmanager
    def _drawn(self, setting: dict[str, Any]) -> Iterator[tuple[Figure, str]]:
        with mpl.rc_context(STYLE):
            figure = Figure((WIDTH, self.height), dpi=self.dpi, layout="constrained")
            FigureCanvasAgg(figure)
            try:
                caption = self.draw(figure.subplots(*self.shape, **self.subplots), **setting)
                if not isinstance(caption, str) or not caption.strip():
                    raise TypeError(f"A draw function returns its caption, not {caption!r}.")
                _part_labelled_panels(figure)
                yield figure, " ".join(caption.split())
            except Exception as error:
                error.add_note(f"While drawing {self.draw.__name__} with {setting}.")
                raise

    def _render_narrow(self, figure: Figure) -> Picture:
        """The first frame decides the height, so that the page does not move with a slider."""
        figure.set_layout_engine("constrained")
        make_narrow(figure, self.stack)
        if self.narrow_height is None:
            self.narrow_height = figure.get_figheight()
            if _has_fixed_shapes(figure):
                _settle(figure)
                self.narrow_height -= spare_height(figure)
        figure.set_figheight(round(self.narrow_height * self.dpi) / self.dpi)
        return self._render(figure)

    def _render(self, figure: Figure) -> Picture:
        """Laying out costs as much as drawing, so frames with the same axes share one layout."""
        outlines = map(_outline, figure.axes)
        key = figure.get_figwidth(), len(figure.texts), len(figure.legends), *outlines
        artists: list[Any] = [*figure.axes, *figure.texts]
        if key in self._layouts:
            figure.set_layout_engine("none")
            for artist, place in zip(artists, self._layouts[key], strict=True):
                in_layout = artist.get_in_layout()
                artist.set_position(place)
                artist.set_in_layout(in_layout)  # The narrow form may yet need a layout.
        elif _has_fixed_shapes(figure):
            _settle(figure)
        canvas: Any = figure.canvas
        canvas.draw()
        self._layouts[key] = [
            *(ax.get_position(original=True) for ax in figure.axes),
            *(text.get_position() for text in figure.texts),
        ]
        pixels, file = Image.fromarray(np.asarray(canvas.buffer_rgba())), io.BytesIO()
        pixels.convert("RGB").save(file, "webp", quality=85, method=2)
        return Picture(base64.b64encode(file.getvalue()).decode(), *pixels.size)


def _part_labelled_panels(figure: Figure) -> None:
    """The layout sets a y label as near to the panel on its left as to its own tick labels."""
    places = [ax.get_subplotspec() for ax in figure.axes if _is_labelled_on_the_left(ax)]
    if any(place and not place.is_first_col() for place in places):
        engine: Any = figure.get_layout_engine()
        # The padding goes round every panel, so `rect` takes it back at the figure's two sides.
        extra = (LABEL_GAP / 2 - mpl.rcParams["figure.constrained_layout.w_pad"]) / WIDTH
        engine.set(w_pad=LABEL_GAP / 2, rect=(-extra, 0, 1 + 2 * extra, 1))


def _is_labelled_on_the_left(ax: Any) -> bool:
    return bool(ax.axison and ax.get_ylabel()) and ax.yaxis.get_label_position() == "left"


def _has_fixed_shapes(figure: Figure) -> bool:
    return any(ax.get_aspect() != "auto" for ax in figure.axes)


def _settle(figure: Figure) -> None:
    """Equal axes grow with each pass of the layout, and until they stop a title can be cut off."""
    engine: Any = figure.get_layout_engine()
    for _ in range(8):
        before = [ax.get_position().bounds for ax in figure.axes]
        engine.execute(figure)
        if np.allclose(before, [ax.get_position().bounds for ax in figure.axes], atol=2e-3):
            break


def _outline(ax: Any) -> Hashable:
    """What decides the room that a panel needs around it."""
    texts = ax.get_title(), ax.get_title("left"), ax.get_xlabel(), ax.get_ylabel()
    lines = tuple(len(text.splitlines()) for text in texts)
    return ax.get_xlim(), ax.get_ylim(), ax.get_xscale(), ax.get_yscale(), ax.axison, lines

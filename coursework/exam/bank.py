"""The book's chapters, as people name them, and the problems of each."""

import re
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from coursework.assignment import CourseError
from coursework.exam.problem import Setter

BOOK = Path(__file__).parents[2] / "book"


@dataclass(frozen=True, order=True)
class Chapter:
    #: Its page's file name without the suffix, such as "10-one-class".
    name: str
    title: str

    @property
    def number(self) -> int:
        return int(self.name[:2])

    @property
    def topic(self) -> str:
        """The name of its modules, such as "one_class"."""
        return self.name[3:].replace("-", "_")

    @property
    def setters(self) -> list[Setter]:
        module = f"coursework.problems.{self.topic}"
        if not find_spec(module):
            raise CourseError(f"Chapter {self.number} has no problems: {module} is missing.")
        return import_module(module).PROBLEMS


def chapters() -> dict[int, Chapter]:
    found = {}
    for page in sorted(BOOK.glob("[0-9][0-9]-*.md")):
        title = re.findall(r"^# \d+\. (.+)", page.read_text("utf-8"), re.MULTILINE)[0]
        chapter = Chapter(page.stem, title)
        found[chapter.number] = chapter
    return found


def read_chapters(text: str) -> list[Chapter]:
    """Return the chapters in "2", "1-6" or "1–4, 7 11", in the book's order and each once."""
    known, wanted = chapters(), set[int]()
    joined = re.sub(r"\s*(?:[-‐‑–—−]+|\.\.+|\bto\b)\s*", "-", text)
    for item in re.findall(r"[^\s,;]+", re.sub(r"\band\b", ",", joined)):
        if not (match := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", item)):
            raise CourseError(f"{item!r} is neither a chapter's number nor a range such as 1-6.")
        first, last = int(match[1]), int(match[2] or match[1])
        if unknown := [number for number in (first, last) if number not in known]:
            raise CourseError(f"There is no chapter {unknown[0]}. The book has {listed([*known])}.")
        if first > last:
            raise CourseError(f"The range {item} runs backwards. Write {last}-{first}.")
        wanted.update(range(first, last + 1))
    if not wanted:
        raise CourseError("Name the chapters: make exam CHAPTERS=1-6, or CHAPTERS=2 for a sheet.")
    return [chapter for number, chapter in known.items() if number in wanted]


def listed(numbers: list[int]) -> str:
    """Return rising numbers as "1-4,7", which `read_chapters` reads."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)

"""What holds for every pencil problem. Each chapter's answers are checked in problems/."""

import os
import re
import subprocess
import sys
from functools import cache
from random import Random

import pytest
from bs4 import BeautifulSoup

from coursework.exam.bank import chapters
from coursework.exam.printing import as_html
from tools.pages import ROOT

each_chapter = pytest.mark.parametrize("chapter", chapters().values(), ids=lambda c: c.topic)

#: What a formula or a sentence shows when a number was put in without care.
SLIPS = {
    "two signs in a row": r"(?<![_^])[-+] *\+ *[\d\\]|(?<![_^])[-+] +-|\\(?:times|cdot) *-",
    "a float's rounding": r"\d\.\d{8}|\de-\d|\bnan\b",
    "a negative zero": r"(?:^|[(=,$]) *-0(?![.\d])",
    "a Python object": r"Fraction\(|np\.|\bNone\b(?! [a-z])|<function",
    "a lost backslash": r"[\a\b\t\v\f\r]",
}


@cache
def drawn(setter):
    return [setter(Random(seed)) for seed in range(200)]


def texts(problem):
    return [*problem.asked, *(step.working for part in problem.parts for step in part.steps)]


@each_chapter
def test_a_chapter_has_three_problems_or_more_with_names_of_their_own(chapter):
    assert len({setter.__name__ for setter in chapter.setters}) == len(chapter.setters) >= 3


@each_chapter
def test_the_seed_changes_the_numbers_and_answers_but_not_the_marks(chapter):
    for setter in chapter.setters:
        problems = drawn(setter)
        outlines = {(p.title, p.minutes, *(part.marks for part in p.parts)) for p in problems}
        assert len(outlines) == 1, setter.__name__
        assert all(step.marks > 0 for p in problems for part in p.parts for step in part.steps)
        assert len({p.asked for p in problems}) >= 50, setter.__name__
        assert len({repr(p.answers) for p in problems}) >= 20, setter.__name__


@each_chapter
def test_numbers_are_written_as_a_person_would(chapter):
    for setter in chapter.setters:
        text = "\n".join({text for problem in drawn(setter) for text in texts(problem)})
        for slip, pattern in SLIPS.items():
            found = re.search(pattern, text)
            assert not found, (setter.__name__, slip, text[found.start() - 30 : found.end() + 30])


@each_chapter
def test_no_square_is_left_under_a_root(chapter):
    for setter in chapter.setters:
        text = "\n".join(text for problem in drawn(setter) for text in texts(problem))
        for number in map(int, set(re.findall(r"\\sqrt\{(\d+)\}", text))):
            assert number > 1, setter.__name__
            assert all(number % k**2 for k in range(2, number)), (setter.__name__, number)


@each_chapter
def test_no_markup_is_left_showing(chapter):
    for setter in chapter.setters:
        for text in {text for problem in drawn(setter)[:20] for text in texts(problem)}:
            page = BeautifulSoup(as_html(text), "html.parser")
            for formula in page.select(".math"):
                formula.decompose()
            assert not re.search(r"[$\\|{}^*]", page.text), (setter.__name__, text)
            assert not page.pre, (setter.__name__, text)


def test_a_problem_depends_on_nothing_but_its_generator():
    """The order of a set of strings, and the global generator, differ between processes."""
    script = (
        "from random import Random; from coursework.exam.bank import chapters\n"
        "for setter in (s for chapter in chapters().values() for s in chapter.setters):\n"
        "    for p in map(setter, map(Random, range(5))): print(ascii((p.statement, p.parts)))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": order}
        ).splitlines()
        for order in "12"
    )
    assert first == second != []

"""Reading the chapters, choosing the problems and keeping the seed. tests/book prints them."""

import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass

import pytest

from coursework.__main__ import main
from coursework.assignment import CourseError
from coursework.exam.bank import Chapter, listed, read_chapters
from coursework.exam.paper import set_paper
from coursework.exam.problem import Part, Problem, Step
from coursework.exam.seed import Seed
from tools.pages import ROOT

SEEDS = [Seed(str(number)) for number in range(8)]


@dataclass(frozen=True, order=True)
class Invented(Chapter):
    lengths: tuple = (15, 20, 25)
    variants: int = 10**6

    @property
    def setters(self):
        def setter(minutes):
            def draw(rng):
                parts = [Part("Why?", [Step(2, "So.")])]
                return Problem("Title", str(int(rng.random() * self.variants)), parts, minutes)

            draw.__name__ = f"takes_{minutes}"
            return draw

        return [setter(minutes) for minutes in self.lengths]


def invented(count, **changes):
    return [Invented(f"{n:02}-topic{n}", "", **changes) for n in range(1, count + 1)]


def numbers(paper):
    return {(q.chapter.number, q.place): q.problem.statement for q in paper.questions}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2", "2"),
        ("1–4,7,11", "1-4,7,11"),
        (" 11, 7  1 - 3; 04, ", "1-4,7,11"),
        ("1 to 3 and 17", "1-3,17"),
        ("1..3,2-5", "1-5"),
    ],
)
def test_chapters_are_read_as_people_type_them(typed, meant):
    assert listed([chapter.number for chapter in read_chapters(typed)]) == meant


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([""], "Name the chapters"),
        (["1-18"], "no chapter 18. The book has 1-17"),
        (["0"], "no chapter 0"),
        (["6-1"], "runs backwards. Write 1-6"),
        (["1-"], "'1-' is neither"),
        (["1,two"], "'two' is neither"),
        (["2", "--minutes=30"], "MINUTES needs several chapters"),
        (["1-2", "--minutes=3"], "No problem fits in 3 minutes"),
        (["2", "--seed=\udcff"], "seed is not text"),
        (["2"], "needs Chromium"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(arguments, message, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CHROMIUM", raising=False)
    with pytest.raises(SystemExit, match=message):
        main(["exam", *arguments, f"--output={tmp_path / 'exams'}"])
    assert list(tmp_path.iterdir()) == []


def test_a_sheet_has_all_its_problems_in_order():
    sheet = set_paper(invented(1, lengths=(20, 15, 16)), SEEDS[0])
    assert [question.minutes for question in sheet.questions] == [20, 15, 16]
    assert (sheet.title, sheet.marks, sheet.minutes) == ("Problem sheet 1", 6, 55)


@pytest.mark.parametrize("count", [2, 3, 6, 8, 9, 17])
@pytest.mark.parametrize("minutes", [None, 50, 180])
def test_an_exam_fills_its_time_evenly(count, minutes):
    chapters, limit = invented(count), minutes or 120
    for seed in SEEDS:
        exam = set_paper(chapters, seed, minutes)
        taken = Counter(question.chapter for question in exam.questions)
        counts = [taken[chapter] for chapter in chapters]
        assert exam.minutes == min(limit, 60 * count)
        assert exam.minutes - 25 < sum(q.minutes for q in exam.questions) <= exam.minutes
        assert max(counts) - min(counts) <= 1
        assert exam.left_out == [chapter.number for chapter in chapters if not taken[chapter]]
        assert bool(exam.left_out) == (15 * count > limit)
        assert exam.minutes_to_cover == 15 * count


def test_a_short_exam_is_spread_through_the_book_and_varies_with_the_seed():
    exams = [set_paper(invented(17), seed) for seed in SEEDS]
    for exam in exams:
        covered = {question.chapter.number for question in exam.questions}
        assert all(covered & set(range(first, first + 5)) for first in range(1, 14))
    assert len({tuple(exam.left_out) for exam in exams}) > 4


def test_the_numbers_of_a_problem_do_not_depend_on_the_others():
    few = numbers(set_paper(invented(6)[3:], SEEDS[0], 60))
    assert few.items() < numbers(set_paper(invented(6), SEEDS[0], 600)).items()


def test_an_exam_never_has_the_numbers_of_the_same_seeds_sheet():
    chapters = invented(2, variants=2)
    for seed in SEEDS:
        sheet, exam = (numbers(set_paper(each, seed)) for each in (chapters[:1], chapters))
        assert sheet.keys() < exam.keys()
        assert not sheet.items() & exam.items()
    with pytest.raises(CourseError, match="same numbers for every seed"):
        set_paper(invented(2, variants=1), SEEDS[0])


def test_a_seed_means_the_same_on_every_machine():
    """A change here changes every paper that an instructor has set."""
    rng = Seed("Cafe\u0301  γ ").random("purpose")
    draws = rng.randint(0, 999), rng.choice("abcdef"), rng.sample(range(99), 3), rng.choices("xyz")
    assert draws == (201, "e", [22, 40, 21], ["y"])
    assert numbers(set_paper(invented(3), Seed("Café γ"), 60)) == {
        (1, 0): "443662",
        (2, 1): "336685",
        (3, 2): "183558",
    }
    assert Seed("Cafe\u0301  γ ").text == "Café γ"


def test_any_change_to_a_paper_changes_its_code():
    seed, chapters = SEEDS[0], invented(3)
    papers = [
        set_paper(chapters, seed),
        set_paper(chapters, SEEDS[1]),
        set_paper(chapters, seed, 121),
        set_paper(chapters, seed, title="Resit"),
        set_paper(invented(3, variants=99), seed),
    ]
    assert len({paper.code for paper in papers}) == len(papers)
    assert set_paper(chapters, Seed(seed.text)).code == papers[0].code


def test_only_a_drawn_seed_is_taken_for_safe():
    drawn = Seed()
    assert drawn.text != Seed(" ").text
    assert not Seed(drawn.text).is_guessable
    assert all(Seed(text).is_guessable for text in ("2026", "machine learning, spring 2026"))


@pytest.mark.skipif(not shutil.which("make"), reason="It needs make.")
def test_make_passes_on_what_was_typed(tmp_path):
    (python := tmp_path / "python").write_text(
        f"#!{sys.executable}\nimport sys; print(sys.argv[4:])"
    )
    python.chmod(0o755)
    text = """-it's "$5" `a` $(b, \\ #1; 100%"""
    values = [f"SEED={text}", f"TITLE={text}", "CHAPTERS=1–4, 7", "MINUTES=90"]
    command = ["make", "--silent", "exam", f"BIN={tmp_path}", "READY=", *values]
    passed = [f"--seed={text}", f"--title={text}", "--minutes=90", "--", "1–4, 7"]
    assert subprocess.check_output(command, cwd=ROOT, text=True) == f"{passed}\n"

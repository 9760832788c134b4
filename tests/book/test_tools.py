import re
import shutil
import subprocess
import sys

import jupytext
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from tools import execute, pages, replication
from tools.ipynb.works import Works
from tools.repository import public_address

HEAD = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {name: python3, display_name: Python 3, language: python}
---
"""
CHAPTER = f"""{HEAD}
# 7. Sums

$$
1 + 1 = 2
$$ (eq-sum)

:::{{prf:lemma}}
Unlabelled.
:::

:::{{prf:lemma}} Two
:label: lem-two
So says {{eq}}`eq-sum`.
:::

```{{code-cell}} ipython3
:tags: [hide-input]

one = 1
```

:::{{exercise}}
:label: ex-add
Add.
:::

:::{{solution}} ex-add
:class: dropdown
Thus:

```python
print(one + 41)
```

```py
never_run()
```
:::

```python
outside_a_solution()
```
"""
WELCOME = """# Welcome

{prf:ref}`lem-two`, {eq}`eq-sum`, {ref}`ex-add`; {cite:t}`a1`, {cite:p}`a1,b2`.

```{bibliography}
```
"""
BIB = r"""@misc{a1, author={A. Sch{\"o}n and B. Bee}, title={T}, year={2001}}
@misc{b2, author={C. Cee and D. Dee and E. Eff}, title={U}, year={2002}}"""


@pytest.fixture
def book(tmp_path, monkeypatch):
    """A book of two pages, with the real configuration and tools."""
    for folder in "tools", "book/_static", "book/_templates", "svmtheory/teaching/page/static":
        shutil.copytree(pages.ROOT / folder, tmp_path / folder)
    for file in "_config.yml", "pyproject.toml", "README.md", "LICENSE", "svmtheory/version.py":
        shutil.copy(pages.ROOT / file, tmp_path / file)
    for name, text in {
        "_toc.yml": "format: jb-book\nroot: book/welcome\nparts: [chapters: [file: book/07-sums]]",
        "book/welcome.md": WELCOME,
        "book/07-sums.md": CHAPTER,
        "book/references.bib": BIB,
        "requirements.txt": "",
    }.items():
        (tmp_path / name).write_text(text, "utf-8")
    monkeypatch.setattr(pages, "ROOT", tmp_path)
    monkeypatch.setattr(execute, "ROOT", tmp_path)
    return tmp_path


def build(book):
    program = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", program, "build", ".", "-W", "--keep-going"]
    return subprocess.run(command, cwd=book, capture_output=True, text=True)


def test_only_python_fences_in_solutions_become_cells(book):
    sources = [cell.source for cell in pages.code_cells(pages.read_page("07-sums"))]
    assert sources == ["one = 1", "print(one + 41)"]


def test_a_page_reruns_for_its_cells_and_the_library_but_not_its_prose(book):
    def ran():
        return execute.execute("07-sums", book / "cache", execute.library_digest())

    assert ran()
    (book / "book/07-sums.md").write_text(CHAPTER.replace("Add.", "Please add."))
    assert not ran()
    assert "Please add." in str(execute.executed("07-sums", book / "cache"))
    (book / "book/07-sums.md").write_text(CHAPTER.replace("41", "42"))
    assert ran()
    (book / "svmtheory/new.py").touch()
    assert ran()


@pytest.mark.parametrize(
    ("code", "message"),
    [("1 / 0", "ZeroDivisionError"), ("import warnings; warnings.warn('Slow')", "Slow")],
)
def test_an_exception_or_a_warning_fails_a_page(book, code, message):
    (book / "book/07-sums.md").write_text(CHAPTER.replace("print(one + 41)", code))
    with pytest.raises(execute.PageError, match=f"(?s)07-sums.*{message}"):
        execute.execute_all(["07-sums"], book / "cache")
    assert not (book / "cache").exists()


def test_a_page_records_any_claim_and_notes_narrow_grids_once(book):
    code = """
from sklearn.linear_model import LogisticRegression
from svmtheory.datasets import moons
from svmtheory.teaching import claim, tuned
X, y = moons()
for C in [1e-9, 1], [1e-9, 1], [1e-9, 2]:
    tuned(LogisticRegression(), scoring="neg_log_loss", C=C).fit(X, y)
claim("A | *B* <i> (2001)", "More.", measured="Maybe.", verdict="inconclusive", holds=True)
claim("sun2008", "Less.", measured="Some.", verdict="partly reproduced", holds=True)
"""
    (book / "book/07-sums.md").write_text(CHAPTER.replace("one = 1", f"one = 1{code}"))
    execute.execute_all(["07-sums"], book / "cache")
    note, *claims = pages.code_cells(execute.executed("07-sums", book / "cache"))[0].outputs
    assert len(claims) == 2
    assert note.data["text/html"].count("<li>LogisticRegression: C was best at its highest") == 2

    page = MarkdownIt().enable("table").render(replication.record(["07-sums"], book / "cache"))
    tally = BeautifulSoup(page, "html.parser").select("tr")
    rows = [[cell.text for cell in row.select("th, td")] for row in tally]
    assert rows[0] == ["Source", "Partly reproduced", "Inconclusive"]
    assert rows[2] == ["{cite:t}sun2008", "1", "0"]
    assert rows[-1] == ["A | *B* <i> (2001)", "0", "1"]
    listed = BeautifulSoup(page, "html.parser").select(".svm-verdicts span")
    assert [each.text for each in listed] == ["Less.", "More."]


def test_a_build_numbers_by_chapter_and_launches_only_from_a_known_address(book):
    assert (run := build(book)).returncode == 0, run.stdout + run.stderr
    welcome, chapter = (
        book / "_build/html/book/welcome.html",
        book / "_build/html/book/07-sums.html",
    )
    for name in "Lemma 7.2", "(7.1)", "Exercise 7.1", "Cee et al., 2002":
        assert name in welcome.read_text("utf-8")
    assert ">42" in chapter.read_text("utf-8").partition('class="solution')[2]
    assert "mybinder" not in chapter.read_text("utf-8")

    subprocess.run(["git", "init", "-q"], cwd=book, check=True)
    remote = "https://someone:hunter2@github.com/owner/name.git"
    subprocess.run(["git", "remote", "add", "origin", remote], cwd=book, check=True)
    assert (run := build(book)).returncode == 0, run.stdout + run.stderr
    page = chapter.read_text("utf-8")
    assert "mybinder.org/v2/gh/owner/name/main?urlpath=lab/tree/notebooks/07-sums.ipynb" in page
    assert "hunter2" not in page
    download = jupytext.read(book / "_build/html/_sources/book/07-sums.ipynb")
    assert len(pages.code_cells(download)) == 1


def test_accents_do_not_move_a_work_in_the_bibliography_or_a_notebook(book):
    names = ["Schapire", r"Sch{\"o}n", "Schuster", r"{\v{S}}ilc", "Smola", "Štrumbelj", "Zhu"]
    keys = [f"k{9 - place}" for place in range(len(names))]
    entries = [
        f"@misc{{{key}, author={{{name}, A.}}, title={{T}}, year={{2001}}}}"
        for key, name in zip(keys, names, strict=True)
    ]
    (book / "book/references.bib").write_text("\n".join(reversed(entries)), "utf-8")
    (book / "book/welcome.md").write_text("# Welcome\n\n```{bibliography}\n:all:\n```\n")
    assert (run := build(book)).returncode == 0, run.stdout + run.stderr
    page = (book / "_build/html/book/welcome.html").read_text("utf-8")
    for html in page, Works(book / "book/references.bib").listing(sorted(keys)):
        listed = re.findall(r"A\.\s(\w+)\. T\.", BeautifulSoup(html, "html.parser").text)
        assert listed == ["Schapire", "Schön", "Schuster", "Šilc", "Smola", "Štrumbelj", "Zhu"]


def test_a_warning_fails_the_second_build_too(book):
    (book / "book/07-sums.md").write_text(CHAPTER.replace("# 7. ", "# "))
    for _ in range(2):
        run = build(book)
        assert run.returncode != 0
        assert "Begin the title with '7. '" in run.stdout + run.stderr


def test_a_label_that_a_deck_takes_cannot_leave_its_chapter(book):
    (book / "slides").mkdir()
    (book / "slides/07-sums.md").write_text("# Sums\n\n{take}`ex-add`\n\n> 1 min. Add.")
    assert (run := build(book)).returncode == 0, run.stdout + run.stderr
    assert "Exercise 7.1" in (book / "_build/html/slides/07-sums.html").read_text("utf-8")

    for page, text in ("07-sums", CHAPTER), ("welcome", WELCOME):
        (book / f"book/{page}.md").write_text(text.replace("ex-add", "ex-sum"), "utf-8")
    assert (run := build(book)).returncode != 0
    assert "slides/07-sums.md:1: " in run.stdout + run.stderr
    assert "has the label 'ex-add'" in run.stdout + run.stderr


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("git@github.com:a/b.git\n", "https://github.com/a/b"),
        ("ssh://git@github.com:22/a/b.c", "https://github.com/a/b.c"),
        ("https://user:p@ss@gitlab.com/a/b/", "https://gitlab.com/a/b"),
        ("https://github.com/a/b?token=secret", ""),
        ("https://git.example.org/a/b", ""),
        ("/home/me/github.com/a/b", ""),
        ("file:///srv/book.git", ""),
        ("", ""),
    ],
)
def test_only_a_public_address_is_taken_from_the_remote(remote, address):
    assert public_address(remote) == address

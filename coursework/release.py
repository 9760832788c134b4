"""Write the notebooks out. This needs no grader, so that Binder can do it too."""

import hashlib
import secrets
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from coursework.assignment import KERNEL, find, names
from coursework.overwriting import write_unless_edited

PROJECT = Path(__file__).parent / "project.md"


def write_handouts(folder: Path) -> list[Path]:
    """Write every handout and the brief of the final project."""
    notebooks = {folder / f"{name}.ipynb": find(name).handout() for name in names()}
    project = jupytext.read(PROJECT, fmt="md:myst")
    project.metadata = {"kernelspec": KERNEL}
    return _write(notebooks | {folder / "project.ipynb": project})


def write_solutions(folder: Path) -> list[Path]:
    """Write the solved notebooks, laid out as the source folder of an nbgrader course.

    Each export has new hidden seeds, which are kept nowhere but in its notebooks.
    """
    secret = secrets.token_bytes()
    return _write({folder / n / f"{n}.ipynb": find(n).solution(secret) for n in names()})


def _write(notebooks: dict[Path, NotebookNode]) -> list[Path]:
    for notebook in notebooks.values():
        notebook.metadata["as_released"] = _digest(notebook)
    files = {path: f"{nbformat.writes(each)}\n".encode() for path, each in notebooks.items()}
    write_unless_edited(files, _was_edited)
    return list(notebooks)


def _digest(notebook: NotebookNode) -> str:
    return hashlib.sha256(repr([cell.source for cell in notebook.cells]).encode()).hexdigest()[:16]


def _was_edited(path: Path) -> bool:
    try:
        notebook = nbformat.read(path, as_version=4)
    except ValueError:
        return True
    return notebook.metadata.get("as_released") != _digest(notebook)

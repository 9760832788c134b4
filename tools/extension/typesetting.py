"""The numbers, anchors, line breaks and citations of a page's text."""

import re
from typing import Any

from docutils import nodes
from pybtex.plugin import register_plugin as register_with_pybtex
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinxcontrib.bibtex.plugin import register_plugin

from tools.alphabetical import Alphabetical
from tools.citations import RoundAuthorYear
from tools.titles import chapter_prefix


def drop_shared_ids(app: Sphinx, doctree: nodes.document) -> None:
    """sphinx-proof and sphinx-exercise give every block of a kind the same id."""
    shared = {"proof", "proof-content", "exercise-content", "solution-content"}
    for node in doctree.findall(nodes.Element):
        if shared.intersection(node["ids"]) and not node["names"]:
            node["ids"] = [f"{node['ids'][0]}-{app.env.new_serialno('block')}"]


def keep_punctuation_with_maths(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """A browser may break a line after a formula, and begin the next one with its comma."""
    for math in list(doctree.findall(nodes.math)):
        parent, at = math.parent, math.parent.index(math)
        after = parent[at + 1] if at + 1 < len(parent) else None
        if isinstance(after, nodes.Text) and (marks := re.match(r"[.,;:?)]+", after)):
            joined = nodes.inline("", "", math, nodes.Text(marks[0]), classes=["svm-unbroken"])
            parent[at : at + 2] = [joined, nodes.Text(after[marks.end() :])]


def number_by_chapter(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Count theorems, exercises and equations afresh in each page, after its title's number."""
    for docname, kinds in env.toc_fignumbers.items():
        prefix: Any = chapter_prefix(f"# {env.titles[docname].astext()}")
        for numbers in kinds.values():
            numbers.update({node: (*prefix, i) for i, node in enumerate(numbers, start=1)})
    return []


def list_citations(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: object) -> None:
    """Docutils gives entries a withdrawn role, which screen readers do not count as list items."""
    if "body" in context:
        context["body"] = context["body"].replace('role="doc-biblioentry"', 'role="listitem"')


def connect(app: Sphinx) -> None:
    register_plugin("sphinxcontrib.bibtex.style.referencing", "author_year_round", RoundAuthorYear)
    register_with_pybtex("pybtex.style.formatting", "alphabetical", Alphabetical)
    app.connect("doctree-read", drop_shared_ids)
    app.connect("doctree-resolved", keep_punctuation_with_maths)
    app.connect("env-get-updated", number_by_chapter, priority=900)
    app.connect("html-page-context", list_citations)

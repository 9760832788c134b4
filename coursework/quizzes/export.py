"""Write every quiz for both platforms. The files hold the answers, so they are not handouts."""

import hashlib
import io
import zipfile
from functools import partial
from pathlib import Path

import jinja2

from coursework.exam.bank import chapters
from coursework.overwriting import write_unless_edited
from svmtheory.teaching.page.formulas import inline_html
from svmtheory.teaching.questions import Calculate
from svmtheory.teaching.quizzing.arranging import Asked, arranged, decimal_places, written

#: The digests of the files as they were written, which tell an old export from an edited one.
RECORD = ".as-written"


def _paragraph(text: str) -> str:
    """Plain str, so that the template escapes it again: the XML holds the HTML as text."""
    return f"<p>{inline_html(text)}</p>"


def _decimal(value: float, tolerance: float) -> str:
    """Fine enough not to move the band of right answers, and without a solver's last digits."""
    return f"{value:z.{decimal_places(tolerance) + 2}f}".rstrip("0").rstrip(".")


def _slips_explained(question: Calculate) -> list[str]:
    return [
        f"**Did you get {written(slip.value, question.tolerance)}?** {slip.why}"
        for slip in question.slips
    ]


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_templates.filters |= {
    "paragraph": _paragraph,
    "decimal": _decimal,
    "slips_explained": _slips_explained,
}


def write_quizzes(folder: Path) -> int:
    """Write moodle/NN-topic.xml and canvas/NN-topic.zip, and return the number of quizzes."""
    files: dict[str, bytes] = {}
    for chapter in (book := chapters().values()):
        title = f"{chapter.number}. {chapter.title}"
        files |= quiz_files(chapter.name, title, arranged(chapter.topic))
    write_files(folder, files)
    return len(book)


def quiz_files(name: str, title: str, questions: list[Asked]) -> dict[str, bytes]:
    # Canvas knows a quiz and its questions by their identifiers, should they be imported again.
    identifier = f"svmtheory_{name}".replace("-", "_")
    render = partial(_render, name=name, identifier=identifier, title=title, questions=questions)
    members = {
        "imsmanifest.xml": "imsmanifest.xml",
        f"{identifier}/{identifier}.xml": "qti.xml",
        f"{identifier}/assessment_meta.xml": "assessment_meta.xml",
    }
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as package:
        for member, template in members.items():
            # A bare ZipInfo has a fixed date, so the same quiz gives the same bytes.
            package.writestr(zipfile.ZipInfo(member), render(template), zipfile.ZIP_DEFLATED)
    return {
        f"moodle/{name}.xml": render("moodle.xml").encode(),
        f"canvas/{name}.zip": zipped.getvalue(),
    }


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    """Write nothing if that would replace a file which somebody has changed, or put there."""
    record, digests = folder / RECORD, [_digest(contents) for contents in files.values()]
    ours = digests + (record.read_text("utf-8").split() if record.exists() else [])
    write_unless_edited(
        {folder / name: contents for name, contents in files.items()},
        was_edited=lambda path: _digest(path.read_bytes()) not in ours,
    )
    record.write_text("\n".join(digests), "utf-8")


def _digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


def _render(template: str, **values: object) -> str:
    return _templates.get_template(template).render(values)

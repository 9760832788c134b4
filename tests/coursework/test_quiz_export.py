"""The exported quizzes are valid, and a platform would mark and explain them as the book does.

Moodle has no schema, so `moodle_marks` reads the paths that its importer reads, in
question/format/xml/format.php. `qti_marks` follows the response processing of QTI 1.2.
"""

import operator
import os
import re
import subprocess
import zipfile
from importlib import import_module
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from coursework.__main__ import main
from coursework.assignment import CourseError
from coursework.quizzes.export import quiz_files, write_files
from svmtheory.teaching.questions import Calculate, Choose, Slip

ROOT = Path(__file__).parents[2]
CHAPTERS = sorted(page.stem for page in ROOT.glob("book/[0-9][0-9]-*.md"))
QTI = b' xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2"'
every_chapter = pytest.mark.parametrize("name", CHAPTERS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quizzes")
    main(["quizzes", str(folder)])
    return folder


def source(name):
    return import_module(f"svmtheory.teaching.quizzes.{name[3:].replace('-', '_')}").questions()


def as_shown(html):
    """The text that a student gets, with dollar signs for the brackets that MathJax looks for."""
    text = BeautifulSoup(html or "", "html.parser").text
    assert "$" not in text, "Neither platform typesets between single dollar signs."
    return plain(re.sub(r"\\[()]", "$", text))


def plain(markdown):
    return re.sub(r"[*`'\"‘’“”]", "", markdown)


def package(folder, name):
    """Return the manifest, and the QTI that it points to, without the namespace that a DTD bars."""
    with zipfile.ZipFile(folder / "canvas" / f"{name}.zip") as archive:
        manifest = archive.read("imsmanifest.xml")
        resources = ElementTree.fromstring(manifest)
        listed = {file.get("href") for file in resources.findall(".//{*}file")}
        assert listed == set(archive.namelist()) - {"imsmanifest.xml"}
        qti = archive.read(resources.find(".//{*}resource[@type='imsqti_xmlv1p2']").get("href"))
        assert QTI in qti
        qti = qti.replace(QTI, b"")
        # Canvas looks for the settings in a folder that has the assessment's identifier.
        identifier = ElementTree.fromstring(qti).find("assessment").get("ident")
        settings = ElementTree.fromstring(archive.read(f"{identifier}/assessment_meta.xml"))
        assert settings.findtext("{*}available") == "false"
    return manifest, qti


def moodle_questions(folder, name):
    category, *questions = ElementTree.parse(folder / "moodle" / f"{name}.xml").getroot()
    assert category.get("type") == "category"
    return questions


def moodle_marks(question, response):
    """Return the percentage and the feedback. The first answer that matches decides."""

    def matches(answer):
        if question.get("type") == "multichoice":
            return as_shown(answer.findtext("text")) == response
        assert question.get("type") == "numerical"
        return abs(float(answer.findtext("text")) - response) <= float(answer.findtext("tolerance"))

    general = as_shown(question.findtext("generalfeedback/text"))
    for answer in filter(matches, question.findall("answer")):
        return float(answer.get("fraction")), as_shown(answer.findtext("feedback/text")) + general
    return 0, general


def qti_marks(item, response):
    labels = {
        as_shown(e.findtext(".//mattext")): e.get("ident") for e in item.iter("response_label")
    }
    response = float(labels.get(response, response))
    comparisons = {"varequal": operator.eq, "vargte": operator.ge, "varlte": operator.le}

    def holds(test):
        if test.tag in comparisons:
            assert item.find(f"presentation/*[@ident='{test.get('respident')}']") is not None
            return comparisons[test.tag](response, float(test.text))
        return {"or": any, "and": all, "conditionvar": all, "other": all}[test.tag](
            map(holds, test)
        )

    score, feedback = 0, ""
    for condition in item.iter("respcondition"):
        if holds(condition.find("conditionvar")):
            score = float(condition.findtext("setvar[@varname='SCORE']", score))
            for link in condition.iter("displayfeedback"):
                shown = item.find(f"itemfeedback[@ident='{link.get('linkrefid')}']")
                feedback += as_shown(shown.findtext(".//mattext[@texttype='text/html']"))
            if condition.get("continue") == "No":
                break
    return score, feedback


def trials(question):
    """Yield responses, each with its percentage and the explanation that it should get."""
    if isinstance(question, Choose):
        for option in question.right, *question.wrong:
            yield plain(option.text), 100 * (option is question.right), option.why
        return
    for offset, score in (0, 100), (0.97, 100), (-0.97, 100), (1.03, 0), (-1.03, 0):
        yield question.answer + offset * question.tolerance, score, question.why
    for slip in question.slips:
        yield slip.value + 0.97 * question.tolerance, 0, slip.why


def assert_marked_as_in_the_book(folder, name, questions):
    items = list(ElementTree.fromstring(package(folder, name)[1]).iter("item"))
    for question, moodle, item in zip(
        questions, moodle_questions(folder, name), items, strict=True
    ):
        assert moodle.findtext("name/text").endswith(question.title)
        assert item.get("title") == question.title
        assert as_shown(moodle.findtext("questiontext[@format='html']/text")) == plain(
            question.prompt
        )
        assert as_shown(item.findtext("presentation/material/mattext")) == plain(question.prompt)
        for response, score, why in trials(question):
            for given, feedback in moodle_marks(moodle, response), qti_marks(item, response):
                assert given == score, (question.title, response)
                is_choice = isinstance(question, Choose)
                assert plain(why) == feedback if is_choice else plain(why) in feedback


@every_chapter
def test_both_platforms_mark_and_explain_every_answer_as_the_book_does(folder, name):
    assert_marked_as_in_the_book(folder, name, source(name))


def test_awkward_text_and_numbers_survive(tmp_path):
    text = 'Is $a<b$ & "<i>c</i>" ]]> $x>0$?'
    questions = [
        Calculate("R&D <1>", text, 1e-7, text, [Slip(-2e-7, "$a<b$")], tolerance=1e-9),
        Calculate("Large", text, 1e20, text, [Slip(0, text)], tolerance=1e18),
    ]
    write_files(tmp_path, quiz_files("99-signs", "99. A & B/C", questions))
    assert_marked_as_in_the_book(tmp_path, "99-signs", questions)
    category = ElementTree.parse(tmp_path / "moodle/99-signs.xml").findtext(".//category/text")
    assert category.endswith("/99. A & B//C")


@pytest.mark.parametrize("changed", ["moodle/01-a.xml", "canvas/01-a.zip"])
def test_an_old_export_is_replaced_and_an_edited_one_is_not(tmp_path, changed):
    old, new = (quiz_files("01-a", title, []) for title in ("1. Old", "1. New"))
    write_files(tmp_path, old)
    write_files(tmp_path, new)
    (tmp_path / changed).write_bytes(b"mine")
    with pytest.raises(CourseError, match=f"worked in .*{changed}. Move"):
        write_files(tmp_path, old)
    assert {name: (tmp_path / name).read_bytes() for name in new} == new | {changed: b"mine"}


@every_chapter
def test_canvas_can_take_no_slip_for_an_answer(folder, name):
    """Its importer gives full marks to each number in a condition, whatever score that sets."""
    items = ElementTree.fromstring(package(folder, name)[1]).iter("item")
    for question, item in zip(source(name), items, strict=True):
        kind = item.findtext(".//qtimetadatafield[fieldlabel='question_type']/fieldentry")
        if isinstance(question, Choose):
            assert kind == "multiple_choice_question"
            continue
        assert kind == "numerical_question"
        named = [float(test.text) for test in item.findall(".//conditionvar//*[@respident]")]
        assert named == pytest.approx([question.answer] * 3, abs=1.01 * question.tolerance)


@pytest.fixture
def faults(program):
    """Return a function that gives xmllint's complaints about some XML, under an IMS definition."""
    xmllint, schemas = program("xmllint", "SVMTHEORY_REQUIRE_SCHEMAS"), ROOT / "_build" / "schemas"
    if not schemas.exists():
        give_up = pytest.fail if os.environ.get("SVMTHEORY_REQUIRE_SCHEMAS") else pytest.skip
        give_up("This test needs IMS's definitions: run .ci/fetch-schemas.")

    def validate(xml, definition):
        option = "--dtdvalid" if definition.endswith(".dtd") else "--schema"
        command = [xmllint, "--nonet", "--noout", option, definition, "-"]
        run = subprocess.run(command, input=xml, cwd=schemas, capture_output=True)
        return run.stderr.decode() if run.returncode else None

    return validate


@every_chapter
def test_the_package_is_valid_under_the_definitions_of_ims(folder, faults, name):
    manifest, qti = package(folder, name)
    assert faults(manifest, "imscp_v1p1.xsd") is None
    assert faults(qti, "ims_qtiasiv1p2p1.dtd") is None


def test_the_definitions_refuse_a_faulty_package(folder, faults):
    manifest, qti = package(folder, CHAPTERS[0])
    assert "organizations" in faults(manifest.replace(b"<organizations/>", b""), "imscp_v1p1.xsd")
    assert "continue" in faults(qti.replace(b'"No"', b'"no"'), "ims_qtiasiv1p2p1.dtd")

"""A program that follows a release's docs still finds what it imports."""

from pathlib import Path

import pytest

LINES = Path(__file__).with_name("released_names.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("line", [line for line in LINES if line[0] != "#"], ids=lambda s: s[:50])
def test_a_released_name_keeps_its_import_path(line):
    module, *names = line.split()
    imported = __import__(module, fromlist=names)
    assert [name for name in names if not hasattr(imported, name)] == []

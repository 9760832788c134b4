"""The order of a list of works. It needs no Sphinx, since Binder writes the notebooks too."""

import unicodedata
from typing import Any

from pybtex.database import Person
from pybtex.richtext import Text
from pybtex.style.formatting.plain import Style
from pybtex.style.sorting.author_year_title import SortingStyle


class _IgnoringAccents(SortingStyle):
    def person_key(self, person: Person) -> str:
        name = str(Text.from_latex(super().person_key(person)))
        letters = unicodedata.normalize("NFKD", name.casefold())
        return "".join(letter for letter in letters if not unicodedata.combining(letter))


class Alphabetical(Style):
    """pybtex's plain style compares code points, which puts Š after Z."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.sort = _IgnoringAccents().sort

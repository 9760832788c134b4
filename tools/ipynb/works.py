"""Citations by author and year, and the list of the works that a notebook cites."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from pybtex.backends.html import Backend
from pybtex.database import parse_file
from pybtex.richtext import Text

from tools.alphabetical import Alphabetical

# As in sphinxcontrib-bibtex: {before}key{after}
CITED = re.compile(r"(?:\{([^{}]*)\})?([^{}\s,]+)(?:\{([^{}]*)\})?")


class Works:
    def __init__(self, file: Path) -> None:
        self.entries = parse_file(file).entries
        self.style = Alphabetical()

    def _authors(self, key: str) -> str:
        persons = self.entries[key].persons
        people = persons.get("author") or persons.get("editor", [])
        names = [str(Text.from_latex(" ".join(p.prelast_names + p.last_names))) for p in people]
        if len(names) > 2 or "others" in names:
            return f"{names[0]} et al."
        return " and ".join(names)

    def citation(self, style: str, keys: str, link: Callable[[str, str], str]) -> str:
        """Return the text of a {cite:style} role, with `link(text, key)` for each work."""
        parts = []
        for before, key, after in CITED.findall(keys):
            if key not in self.entries:  # The build reports it.
                parts.append(key)
                continue
            authors = self._authors(key)
            year = ", ".join(filter(None, [self.entries[key].fields.get("year"), after]))
            listed = f"{authors}, {year}"
            texts = {"p": listed, "alp": listed, "author": authors, "year": year, "yearpar": year}
            parts.append(f"{before} {link(texts.get(style, f'{authors} ({year})'), key)}".strip())
        return f"({'; '.join(parts)})" if style in {"p", "yearpar"} else "; ".join(parts)

    def listing(self, keys: Iterable[str]) -> str:
        entries = self.style.format_entries([self.entries[key] for key in keys])
        return "\n".join(
            f'<p id="cite-{entry.key}">{" ".join(entry.text.render(Backend()).split())}</p>'
            for entry in entries
        )

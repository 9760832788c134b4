"""Write files again, but never over somebody's work."""

from collections.abc import Callable, Mapping
from pathlib import Path

from coursework.assignment import CourseError


def write_unless_edited(files: Mapping[Path, bytes], was_edited: Callable[[Path], bool]) -> None:
    """Write all the files, or none if one that is already there has been edited."""
    if edited := [str(path) for path in files if path.exists() and was_edited(path)]:
        raise CourseError(f"Somebody has worked in {', '.join(edited)}. Move that away first.")
    for path, contents in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)

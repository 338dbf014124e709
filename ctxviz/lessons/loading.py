"""Find and read the lesson files. A broken one is named with its cause, and the others still open."""

import os
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from ctxviz.errors import InputError
from ctxviz.files.loaded import Reading
from ctxviz.files.unpacking import decode
from ctxviz.lessons.lesson import Lesson

SHIPPED = Path(__file__).parent.parent / "data" / "lessons"
OWN_FOLDER = "CTXVIZ_LESSONS"
FIRST_OWN = 8  # Links and ticks name a lesson by its number, so a newly shipped one must not move a host's.
MAX_BYTES = 1_000_000

_CAUSES = {
    "missing": "It is missing.",
    "extra_forbidden": "There is no such key.",
    "unexpected_keyword_argument": "There is no such key.",
}


class Broken(NamedTuple):
    title: str  # the file's name
    cause: str


def every_lesson() -> list[Lesson | Broken]:
    """The shipped ones, with those in the folder that CTXVIZ_LESSONS names among them, each by file name."""
    lessons = _in_folder(SHIPPED)
    if own := os.environ.get(OWN_FOLDER):
        found = _in_folder(Path(own)) or [Broken(OWN_FOLDER, "It names no folder with .toml files in it.")]
        return [*lessons[: FIRST_OWN - 1], *found, *lessons[FIRST_OWN - 1 :]]
    return lessons


def read(path: Path) -> Lesson:
    if (size := path.stat().st_size) > MAX_BYTES:
        raise InputError(f"It has {size:,} bytes, and a lesson may have {MAX_BYTES:,}.")
    try:
        return Lesson.model_validate(tomllib.loads(decode(path.read_bytes(), Reading())))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"It is not valid TOML: {error}.") from None
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] == "missing")
        place = ".".join(str(key + 1) if isinstance(key, int) else key for key in first["loc"])
        cause = _CAUSES.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise InputError(f"{place}: {cause}" if place else cause) from None


def _in_folder(folder: Path) -> list[Lesson | Broken]:
    paths = sorted(path for path in folder.glob("[!.]*.toml") if path.is_file())
    return [_opened(path, path.stat().st_mtime_ns) for path in paths]


@lru_cache(maxsize=128)
def _opened(path: Path, saved_at: int) -> Lesson | Broken:
    """`saved_at` is only for the cache, so that an edited file is read again."""
    try:
        return read(path)
    except InputError as error:
        return Broken(path.name, str(error))
    except OSError as error:
        return Broken(path.name, f"It cannot be read: {error.strerror}.")

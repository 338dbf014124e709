"""The PATH of `ctxviz serve`. It reaches the pages through the server's environment, and in no other way."""

import os
from pathlib import Path
from typing import NamedTuple

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_PATH, _FOLLOWS = "CTXVIZ_SERVED_PATH", "CTXVIZ_SERVED_FOLLOWS"


class Served(NamedTuple):
    path: Path
    follows: bool

    def environment(self) -> dict[str, str]:
        return {_PATH: str(self.path.absolute()), _FOLLOWS: "1" * self.follows}


def served() -> Served | None:
    path = os.environ.get(_PATH)
    return Served(Path(path), bool(os.environ.get(_FOLLOWS))) if path else None

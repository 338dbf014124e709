"""Request bodies, a log of them, or a data set with a list of messages on each line."""

from ctxviz.chat import Json
from ctxviz.files import bodies
from ctxviz.files.loaded import Reading


def matches(record: Json) -> bool:
    return "role" not in record and bodies.holds_messages(record)


def read(records: list[Json], reading: Reading) -> None:
    bodies.read_bodies(records, reading)

"""A format is one module and one row."""

import io
import zipfile

import pytest

from ctxviz.chat import Chat, Message
from ctxviz.errors import InputError
from ctxviz.files import formats, load
from ctxviz.files.formats import JsonFormat, TextFormat
from tests.conftest import ROOT
from tests.files.common import said

READERS = [path for path in (ROOT / "ctxviz/files/readers").glob("*.py") if path.stem != "__init__"]


def read_records(records, reading):
    reading.add(Chat(tuple(Message("user", record["toy"]) for record in records)), "Toy")


def read_text(text, reading):
    if is_toy := text.startswith("toy>"):
        reading.add(Chat((Message("user", text.removeprefix("toy>")),)), "Toy")
    return is_toy


@pytest.mark.parametrize(
    ("row", "data"),
    [
        (
            JsonFormat("toys", lambda record: "toy" in record, read_records, suffixes=(".toy",)),
            b'{"toy": "Hi"}',
        ),
        (TextFormat("toys", read_text, suffixes=(".toy",)), b"toy>Hi"),
    ],
)
def test_one_row_adds_a_format(row, data, monkeypatch):
    monkeypatch.setattr(formats, "FORMATS", [row, *formats.FORMATS])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("chat.toy", data)
    assert said(load(data)) == said(load(packed.getvalue())) == [("user", "Hi")]
    with pytest.raises(InputError, match="ctxviz reads toys, ChatGPT exports"):
        load(b"nothing of the kind")


def test_every_reader_has_a_row():
    assert {row.read.__module__.rpartition(".")[2] for row in formats.FORMATS} == {p.stem for p in READERS}


def test_no_reader_imports_another():
    assert [path.name for path in READERS if "ctxviz.files.readers" in path.read_text("utf-8")] == []

"""Streamed responses that were saved without their requests: each is a reply with its bill."""

from ctxviz.chat import Chat, Json
from ctxviz.files import answers, streams
from ctxviz.files.exchanges import join_runs
from ctxviz.files.loaded import Reading

NAME = "Streamed response"


def matches(record: Json) -> bool:
    return streams.is_event(record)


def read(records: list[Json], reading: Reading) -> None:
    reading.note("The file holds only what came back. To see what was sent, log each request beside it.")
    for number, response in enumerate(streams.each_response(records), 1):
        with reading.attempt("response", number):
            reading.add(join_runs([answers.exchange_of({"response": response}, Chat(), reading)])[0], NAME)


def read_text(text: str, reading: Reading) -> bool:
    if events := streams.events_of(streams.without_preamble(text)):
        read(events, reading)
    return bool(events)

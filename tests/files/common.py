import json

from ctxviz.files import load
from ctxviz.files.opening import read_chats
from ctxviz.files.unpacking import unpack_pasted


def load_text(text):
    return read_chats(unpack_pasted(text))


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def open_json(value):
    return load(json.dumps(value).encode())


def said(loaded, chat=0):
    """Each message as (role, text), with what is injected in place of its role."""
    return [(m.injected or m.role, m.text) for m in loaded.chats[chat].messages]


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


HELLO = [user("Hello"), assistant("Hi there")]
SAID_HELLO = [("user", "Hello"), ("assistant", "Hi there")]

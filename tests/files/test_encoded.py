import base64
import io
import json
import random

import pytest
from PIL import Image

from tests.files.common import open_json, user

FILE = io.BytesIO()
Image.frombytes("L", (80, 60), random.Random(0).randbytes(4800)).save(FILE, "PNG")
PNG = base64.b64encode(FILE.getvalue()).decode()
WRAPPED = base64.encodebytes(base64.b64decode(PNG)).decode()


def result_of(text, arguments="{}"):
    call = {"id": "1", "type": "function", "function": {"name": "shot", "arguments": arguments}}
    messages = [
        user("Look."),
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": text},
    ]
    return open_json(messages).chats[0].messages[1:]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([{"type": "image", "data": PNG, "mimeType": "image/png"}]),
        json.dumps({"content": [{"type": "image", "data": WRAPPED}]}),
        json.dumps({"data": PNG}).replace("/", "\\/"),
        f"ImageContent(type='image', data='{PNG}')",
        f"Saved: data:image/png;base64,{PNG}",
    ],
    ids=["json", "wrapped lines", "escaped slashes", "repr", "data url"],
)
def test_an_image_inside_a_result_is_an_image(text):
    _, result = result_of(text)
    assert len(result.text) < 100
    assert [(a.kind, a.width, a.height) for a in result.attachments] == [("image", 80, 60)]


def test_data_in_a_calls_arguments_is_not_text():
    call, _ = result_of("ok", json.dumps({"path": "a.png", "data": PNG}))
    assert json.loads(call.calls[0].arguments) == {"path": "a.png", "data": ""}


@pytest.mark.parametrize(
    "text",
    [
        "ACGT" * 1000,
        "0123abcd" * 500,
        "-" * 3000,
        f"key={PNG[:200]}",
        "\n".join(
            f"src/main/java/com/Example/Shop2/services/checkout/internal/handlers/Item{n}" for n in range(99)
        ),
    ],
    ids=["dna", "hex", "rule", "key", "paths"],
)
def test_other_long_runs_stay_text(text):
    _, result = result_of(text)
    assert (result.text, result.attachments) == (text, ())

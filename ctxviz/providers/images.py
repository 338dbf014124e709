"""An image's size: read from its own header, and shrunk as the providers shrink it."""

import base64
import io

from ctxviz.chat import Attachment, Json

_ASSUMED_SIZE = (1024, 1024)  # for an image behind a web address
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")  # all that the providers accept


def read_image(part: Json) -> Attachment:
    """Any provider's image block. Behind a web address or a file id, the size is unknown."""
    source = part.get("image_url") or part.get("source") or part
    if not isinstance(source, dict):
        source = {"url": source}
    url = source.get("url")
    data = url.partition(",")[2] if isinstance(url, str) and url.startswith("data:") else source.get("data")
    width, height = _size(data) if isinstance(data, str) else (None, None)
    return Attachment("image", width, height, str(source.get("detail") or part.get("detail") or "auto"))


def _size(data: str) -> tuple[int | None, int | None]:
    from PIL import Image  # slow to import, and most chats have no image

    try:
        return Image.open(io.BytesIO(base64.b64decode(data + "==")), formats=_FORMATS).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return None, None


def size_of(image: Attachment) -> tuple[float, float]:
    return (image.width, image.height) if image.width and image.height else _ASSUMED_SIZE


def shrunk(size: tuple[float, float], scale: float) -> tuple[float, float]:
    return size if scale >= 1 else (max(1, round(size[0] * scale)), max(1, round(size[1] * scale)))

"""What an image costs, by OpenAI's guide as of December 2026."""

from math import ceil, floor, sqrt

from ctxviz.chat import Attachment
from ctxviz.providers.images import shrunk, size_of
from ctxviz.providers.provider import Family


def patch_factor(family: Family) -> float | None:
    """Tokens for each 32-pixel patch, or None for a model that counts tiles."""
    if family.line == "o":
        return 1.72 if family.version >= (4, 0) else None
    if family.version == (4, 1):
        return {"mini": 1.62, "nano": 2.46}.get(family.size)
    if family.version >= (5, 2):
        return 1.2
    return {"mini": 1.2, "nano": 1.5}.get(family.size) if family.version >= (5, 0) else None


def is_exact(image: Attachment, family: Family) -> bool:
    """Patch factors and budgets have changed between editions of the guide, so they give estimates."""
    return patch_factor(family) is None and (image.width is not None or image.detail == "low")


def openai_image(image: Attachment, family: Family) -> int:
    size = size_of(image)
    if factor := patch_factor(family):
        return ceil(round(_patches(size, _patch_budget(image.detail, family)) * factor, 6))
    if family.line == "o":
        base, tile = 75, 150
    elif family.version >= (5, 0):
        base, tile = 70, 140
    else:
        base, tile = (2833, 5667) if family.size == "mini" else (85, 170)
    if image.detail == "low":
        return base
    size = shrunk(size, 2048 / max(size))
    width, height = shrunk(size, 768 / min(size))
    return base + tile * ceil(width / 512) * ceil(height / 512)


def _patch_budget(detail: str, family: Family) -> int:
    if family.version < (5, 4):
        return 1536
    if detail == "original" or (detail == "auto" and family.version >= (5, 5)):
        return 10_000
    return 256 if detail == "low" else 2500


def _patches(size: tuple[float, float], budget: int) -> int:
    across, down = size[0] / 32, size[1] / 32
    if ceil(across) * ceil(down) > budget:
        scale = sqrt(budget / (across * down))
        across, down = across * scale, down * scale
        scale = min(max(1, floor(across)) / across, max(1, floor(down)) / down)
        across, down = round(across * scale, 6), round(down * scale, 6)
    return min(budget, ceil(across) * ceil(down))

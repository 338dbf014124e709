"""Anthropic's models: their names and cache rules."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ctxviz.providers.anthropic.counting import AnthropicCounter
from ctxviz.providers.body import Body
from ctxviz.providers.cache_rules import HOUR, MINUTE, Rules, Setting
from ctxviz.providers.counter import Counter
from ctxviz.providers.provider import Family, Provider, plain_name

_VERSION = re.compile(r"(?<!\d)(\d)(?:[-.](\d))?(?!\d)")
_LINE = re.compile(r"opus|sonnet|haiku|fable|mythos")
_NEWEST = (9, 9)  # a name with no version is taken to mean the newest model
_EMPTY_SIGNATURE, _SIGNATURE_PER_TOKEN = 300, 4.2  # in characters, fitted to Claude Code's logs

ANTHROPIC = Rules(
    name="Anthropic",
    reuse="marks",
    minimum=1024,
    lifetime_seconds=5 * MINUTE,
    read_share=0.1,
    write_share=1.25,
    long_ttl="1h",
    long_lifetime_seconds=HOUR,
    long_write_share=2,
    note="Only what was written at a cache_control mark. The minimum is 512 to 4,096, by model.",
)


class Anthropic(Provider):
    name, wire = "anthropic", "Anthropic"
    rank = 2
    takes_user_after_result = True
    popular = ("claude-haiku-4-5", "claude-sonnet-4-6", "claude-sonnet-5-5", "claude-opus-5-5")
    listed_rules = (ANTHROPIC,)

    def family(self, model: str) -> Family | None:
        name = plain_name(model)
        line = _LINE.search(name)
        if "claude" not in name and not (line and line.start() == 0):
            return None
        found = _VERSION.search(name, max(name.find("claude"), 0))
        version = (int(found[1]), int(found[2] or 0)) if found else _NEWEST
        return Family(self.name, line[0] if line else "", version)

    def counter(self, family: Family) -> Counter:
        return AnthropicCounter(family)

    def accuracy(self, family: Family) -> str:
        return (
            "An estimate, as Anthropic's tokenizer is not public. On the 508 recorded requests to which it "
            "was fitted, the median error is 1%, and nine in ten are within 7%."
        )

    def cache_rules(self, family: Family, has_cache_price: bool) -> Rules:
        return replace(ANTHROPIC, minimum=_cache_minimum(family))

    def price_factor(self, family: Family, service: str) -> float | None:
        if service == "fast" and family.line == "opus" and family.version in ((4, 6), (4, 7)):
            return 6  # $30 and $150 a million, for as long as it was sold
        return 0.5 if service == "batch" else None

    def sealed_tokens(self, signature: str) -> int:
        return round(max(0, len(signature) - _EMPTY_SIGNATURE) / _SIGNATURE_PER_TOKEN)

    def cache_settings(self, body: Body) -> Iterator[Setting]:
        if (speed := body.given.get("speed")) not in (None, "standard"):
            yield Setting("speed", str(speed), "system")
        if body.tool_choice != "auto":
            yield Setting("tool_choice", body.tool_choice, "messages")
        if body.thinking:
            yield Setting("thinking", str(sorted(body.thinking.items())), "messages")
        if effort := body.setting("output_config").get("effort"):
            yield Setting("output_config.effort", str(effort), "messages")


def _cache_minimum(family: Family) -> int:
    line, version = family.line, family.version
    if version >= (5, 5) or (version >= (5, 0) and line != "sonnet"):
        return 512
    if line == "haiku":
        return 4096 if version >= (4, 5) else 2048
    if line == "opus":
        return {(4, 5): 4096, (4, 6): 4096, (4, 7): 2048}.get(version, 1024)
    return 1024

"""OpenAI's models: their names, windows and cache rules."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ctxviz.providers.body import Body
from ctxviz.providers.cache_rules import HOUR, MINUTE, NO_CACHE, Rules, Setting
from ctxviz.providers.counter import Counter
from ctxviz.providers.openai.counting import OpenAICounter
from ctxviz.providers.provider import Family, Provider, plain_name

_GPT = re.compile(r"(?<![a-z0-9])(?:chat)?gpt-?(35|\d)(?:(?:\.|-(?=\d\b))(\d{1,2}))?(o?)(?!\d)")
_O_SERIES = re.compile(r"(?:^|[/:.])(?:o(\d)|codex-mini)(?![a-z0-9])")
_SIZE = re.compile(r"mini|nano")
_KEPT_FOR_OUTPUT = 128_000
# ChatGPT writes a version with a dash, and adds the mode in which the model ran.
_DASHED_VERSION = re.compile(r"^gpt-([45-9])-(\d)(?=$|-[a-z])")
_CHATGPT_MODE = re.compile(
    r"-(?:thinking|instant|auto|t|high|gizmo|browsing|plugins|mobile|dalle|canmore|jawbone|code-interpreter)(?=$|-)"
)

OPENAI = Rules(
    name="OpenAI, gpt-4o and the o-series",
    reuse="tokens",
    minimum=1024,
    step=128,
    lifetime_seconds=10 * MINUTE,
    note="Automatic. It lasts 5 to 10 idle minutes, and some predicted hits miss at random.",
)
OPENAI_RETAINED = replace(
    OPENAI,
    name="OpenAI, gpt-4.1 to 5.4",
    lifetime_seconds=30 * MINUTE,
    note="Automatic. It lasts about 30 idle minutes, and some predicted hits miss at random.",
)
OPENAI_COARSE = replace(OPENAI_RETAINED, name="OpenAI, gpt-5.5", minimum=2048, step=2048)
OPENAI_MARKED = Rules(
    name="OpenAI, from gpt-5.6",
    reuse="marks",
    minimum=1024,
    lifetime_seconds=30 * MINUTE,
    read_share=0.1,
    write_share=1.25,
    long_ttl="12h",
    long_lifetime_seconds=12 * HOUR,
    long_write_share=2.5,
    marks_itself=True,
    note="Only what was written at a breakpoint. The newest user message or tool result is one by default.",
)


def _is_unconfirmed(family: Family) -> bool:
    return family.line == "gpt" and family.version >= (5, 4)


class OpenAI(Provider):
    name = price_list_id = "openai"
    rank = 1
    shape = "system"
    popular = (
        "gpt-4o",
        "gpt-4o-mini",
        "gpt-4.1",
        "gpt-4.1-mini",
        "gpt-5",
        "gpt-5-mini",
        "gpt-5.4",
        "gpt-5.6-sol",
    )
    listed_rules = (OPENAI, OPENAI_RETAINED, OPENAI_COARSE, OPENAI_MARKED)

    def family(self, model: str) -> Family | None:
        name = plain_name(model)
        size = "".join(_SIZE.findall(name.rpartition("/")[2])[:1])
        if found := _GPT.search(name):
            version = (3, 5) if found[1] == "35" else (int(found[1]), int(found[2] or 0))
            if version >= (3, 5) and "4all" not in name:
                return Family(self.name, "gpt-4o" if found[3] else "gpt", version, size)
        if found := _O_SERIES.search(name):
            return Family(self.name, "o", (int(found[1] or 4), 0), size)
        return None

    def counter(self, family: Family) -> Counter:
        return OpenAICounter(family, exact=not _is_unconfirmed(family))

    def accuracy(self, family: Family) -> str:
        if _is_unconfirmed(family):
            return (
                "An estimate, made with OpenAI's own tokenizer. No recorded bill shows what an earlier reply "
                "adds on this model, so each may be 2 tokens off."
            )
        return (
            "Counted with OpenAI's own tokenizer. The rules match the bill exactly on 99% of the 922 "
            "recorded requests to which they were fitted, and on 92% of 213 others."
        )

    def cache_rules(self, family: Family, has_cache_price: bool) -> Rules:
        if family.line != "gpt":
            return OPENAI
        since = (((5, 6), OPENAI_MARKED), ((5, 5), OPENAI_COARSE), ((4, 1), OPENAI_RETAINED))
        return next((rules for version, rules in since if family.version >= version), NO_CACHE)

    def api_name(self, name: str) -> str:
        return _CHATGPT_MODE.sub("", _DASHED_VERSION.sub(r"gpt-\1.\2", name))

    def cache_settings(self, body: Body) -> Iterator[Setting]:
        given = body.given
        values = {
            "reasoning effort": body.setting("reasoning").get("effort") or given.get("reasoning_effort"),
            "verbosity": body.setting("text").get("verbosity") or given.get("verbosity"),
            "prompt_cache_key": given.get("prompt_cache_key"),
            "service_tier": given.get("service_tier"),
        }
        defaults = {"verbosity": ("medium",), "service_tier": ("auto", "default")}
        for name, value in values.items():
            if value and value not in defaults.get(name, ()):
                yield Setting(name, str(value), "everything")

    def input_limit(self, family: Family, window: int) -> int | None:
        is_limited = window == 400_000 or (window == 1_050_000 and family.version >= (5, 6))
        return window - _KEPT_FOR_OUTPUT if is_limited else None

    def reasons(self, family: Family) -> bool:
        return family.line == "o" or family.version >= (5, 0)

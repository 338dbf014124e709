"""Providers whose counting is not known, so that OpenAI's stands in as an estimate."""

from ctxviz.chat import Message
from ctxviz.providers.body import Body
from ctxviz.providers.cache_rules import Rules
from ctxviz.providers.counter import Counter
from ctxviz.providers.openai.counting import OpenAICounter
from ctxviz.providers.provider import Family, Provider

MARGIN = 0.2  # with SmolLM2's small vocabulary, a request filled to our count was 17% larger


class _StandIn(OpenAICounter):
    def resent_reasoning(self, body: Body, message: Message) -> int:
        """DeepSeek's rule: it is read again where tools are in use, and ignored elsewhere."""
        return self.text(message.reasoning) if message.calls or body.given_tools else 0


class Unknown(Provider):
    name = "other"

    def family(self, model: str) -> Family | None:
        return Family(self.name)

    def counter(self, family: Family) -> Counter:
        return _StandIn(family, exact=False)

    def margin(self, family: Family) -> float:
        return MARGIN

    def accuracy(self, family: Family) -> str:
        margin = self.margin(family)
        return (
            "A rough estimate, made with OpenAI's tokenizer and message format. This model's own differ, and "
            "with tools it may add hundreds of hidden tokens."
        ) + f" A margin of {margin:.0%} of the room is left free." * bool(margin)


class CacheOnly(Unknown):
    """Has every model with its name in it. Only the rules of its cache are known."""

    def __init__(self, name: str, rules: Rules, popular: tuple[str, ...] = (), rank: int = 100) -> None:
        self.name, self.listed_rules, self.popular, self.rank = name, (rules,), popular, rank

    def family(self, model: str) -> Family | None:
        return Family(self.name) if self.name in model else None

    def margin(self, family: Family) -> float:
        """A listed maker's model is not unknown. A server's name may stand for any model."""
        return 0 if self.popular else MARGIN

    def cache_rules(self, family: Family, has_cache_price: bool) -> Rules:
        return self.listed_rules[0]


GEMINI = CacheOnly(
    "gemini",
    Rules(
        name="Gemini",
        reuse="nothing",
        minimum=2048,
        note="Google guarantees no hit, so none is counted. The minimum is 4,096 from Gemini 3.1.",
    ),
    popular=("gemini-2.5-flash", "gemini-3.5-flash"),
    rank=3,
)
DEEPSEEK = CacheOnly(
    "deepseek",
    Rules(
        name="DeepSeek",
        reuse="tokens",
        minimum=128,
        step=128,
        note="Best effort, with no stated lifetime. The step is what recorded bills show.",
    ),
    popular=("deepseek-v4-flash",),
    rank=4,
)
VLLM = CacheOnly(
    "vllm", Rules(name="vLLM", reuse="tokens", minimum=16, step=16, note="Whole blocks, kept until evicted.")
)
LLAMA_CPP = CacheOnly(
    "llama.cpp", Rules(name="llama.cpp", reuse="tokens", note="The common prefix, kept until it is replaced.")
)

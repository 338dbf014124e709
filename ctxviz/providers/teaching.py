"""The models for teaching: a rule of thumb and two bare tokenizers, with a round price and a simple cache."""

from ctxviz.chat import Message
from ctxviz.providers.body import Body
from ctxviz.providers.cache_rules import MINUTE, Rules
from ctxviz.providers.counter import Counter
from ctxviz.providers.models import ESTIMATE, TOKENIZERS, Model, Prices
from ctxviz.providers.openai.counting import OpenAICounter
from ctxviz.providers.provider import Family, Provider

WRAPPER_TOKENS = 4

TEACHING = Rules(
    name="Teaching rule",
    reuse="messages",
    lifetime_seconds=5 * MINUTE,
    read_share=0.1,
    write_share=1.25,
    note="Shared messages are read back and all else is written. Choose a real model for its own rules.",
)


def _tokens(characters: int) -> int:
    return -(-characters // 4)


class EstimateCounter(Counter):
    """Four characters a token, and four tokens around each message."""

    counts_hosted_tools = True

    def text(self, text: str) -> int:
        return _tokens(len(text))

    def message(self, message: Message) -> int:
        characters = sum(map(len, message.parts)) if message.parts else len(message.text)
        for call in message.calls:
            characters += len(call.name) + len(call.arguments)
        return _tokens(characters) + WRAPPER_TOKENS

    def body_tools(self, body: Body, first: Message | None) -> int:
        return self.tools(body.given_tools, first)


class Teaching(Provider):
    shape = "system"

    def cache_rules(self, family: Family, has_cache_price: bool) -> Rules:
        return TEACHING

    def model(self, name: str) -> Model:
        source = "A round teaching price: $1 a million input tokens, with output not priced."
        return Model(name=name, prices=Prices(input_mtok=1.0), price_source=source)


class Estimate(Teaching):
    name = "estimate"
    rank = 0
    listed_rules = (TEACHING,)

    def family(self, model: str) -> Family | None:
        return Family(self.name) if model == ESTIMATE else None

    def counter(self, family: Family) -> Counter:
        return EstimateCounter()

    def accuracy(self, family: Family) -> str:
        return "An estimate: four characters a token, and four tokens a message. It suits English prose."


class Tokenizer(Teaching):
    name = "tokenizer"

    def family(self, model: str) -> Family | None:
        return Family(self.name, model) if model in TOKENIZERS else None

    def counter(self, family: Family) -> Counter:
        return OpenAICounter(family)

    def accuracy(self, family: Family) -> str:
        return f"Counted with the real {family.line} tokenizer, inside OpenAI's message format."

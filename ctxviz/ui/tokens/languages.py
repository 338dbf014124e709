"""The same sentence in many languages, and texts that are not prose."""

from ctxviz import tokens
from ctxviz.cost.bills import money
from ctxviz.errors import InputError
from ctxviz.providers import catalog
from ctxviz.providers.models import ESTIMATE, TOKENIZERS, Model
from ctxviz.ui import state, text
from ctxviz.ui.tokens.charts import languages


def show(tokenizer: str = TOKENIZERS[0]) -> None:
    samples = tokens.samples("languages", [tokenizer])
    english, dearest = samples[0].tokens[tokenizer], max(samples, key=lambda sample: sample.tokens[tokenizer])
    finding = (
        f"In {dearest.name}, the same sentence costs {dearest.tokens[tokenizer] / english:.1f} times "
        "what it does in English."
    )
    text.heading(finding)
    text.chart(languages(samples), finding, key="languages", height=340)

    model = _priced_model()
    price = model.prices.input_mtok or 0
    sizes = ((sample, sample.tokens[tokenizer]) for sample in samples)
    text.table(
        "One sentence in each language",
        ["Language", "Tokens", "Ratio", "Cost", "Sentence"],
        ([s.name, size, f"{size / english:.1f}×", money(size * price), s.text] for s, size in sizes),
    )
    text.caption(
        f"Ratios are to English. The cost is for sending the sentence a million times, by {tokenizer}, "
        f"at the input price of the model “{model.name}”: {money(price)} a million tokens. "
        "A language model wrote the translations."
    )
    _other_kinds(tokenizer)


def _other_kinds(tokenizer: str) -> None:
    sizes = [(sample, sample.tokens[tokenizer]) for sample in tokens.samples("kinds", [tokenizer])]
    worst, real = max(sizes, key=lambda pair: abs(1 - pair[0].estimate / pair[1]))
    error = tokens.error_of(worst.estimate, real)
    text.heading("Code, numbers and emoji", f"On {worst.name.lower()}, the estimate is {error}.")
    text.table(
        "Code, numbers and emoji",
        ["Kind", "Tokens", "Four characters a token would be", "Text"],
        ([s.name, size, tokens.error_of(s.estimate, size), s.text] for s, size in sizes),
    )


def _priced_model() -> Model:
    scenario = state.scenario()
    try:
        return catalog.lookup(scenario.model, scenario.prices)
    except InputError:
        return catalog.lookup(ESTIMATE)

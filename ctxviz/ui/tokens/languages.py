"""The same sentence in many languages, and texts that are not prose."""

from ctxviz import tokens
from ctxviz.cost.bills import money
from ctxviz.errors import InputError
from ctxviz.providers import catalog
from ctxviz.providers.models import ESTIMATE, TOKENIZERS, Model
from ctxviz.ui import state, text
from ctxviz.ui.tokens.charts import languages

_NEWER, _OLDER = TOKENIZERS


def show() -> None:
    samples = tokens.samples("languages")
    english, dearest = samples[0], max(samples, key=lambda sample: sample.tokens[_NEWER])
    newer, older = (dearest.tokens[name] / english.tokens[name] for name in TOKENIZERS)
    finding = (
        f"In {dearest.name}, the same sentence costs {newer:.1f} times what it does in English, "
        f"and {older:.1f} times with the older tokenizer."
    )
    text.heading(finding)
    text.chart(languages(samples), finding, key="languages", height=470)

    model = _priced_model()
    price = model.prices.input_mtok or 0

    def size(sample: tokens.Sample, name: str) -> list[str | int]:
        return [sample.tokens[name], f"{sample.tokens[name] / english.tokens[name]:.1f}×"]

    text.table(
        "One sentence in each language",
        ["Language", _NEWER, "Ratio", "Cost", _OLDER, "Ratio", "Estimate", "Sentence"],
        (
            [s.name, *size(s, _NEWER), money(s.tokens[_NEWER] * price), *size(s, _OLDER), s.estimate, s.text]
            for s in samples
        ),
    )
    text.caption(
        f"Ratios are to English. The cost is for sending the sentence a million times, by {_NEWER}, "
        f"at the input price of the model “{model.name}”: {money(price)} a million tokens. "
        "A language model wrote the translations."
    )
    _other_kinds()


def _other_kinds() -> None:
    samples = tokens.samples("kinds")
    worst = max(samples, key=lambda sample: abs(1 - sample.estimate / sample.tokens[_NEWER]))
    error = tokens.error_of(worst.estimate, worst.tokens[_NEWER])
    text.heading("Code, numbers and emoji", f"On {worst.name.lower()}, the estimate is {error}.")
    text.table(
        "Code, numbers and emoji",
        ["Kind", _NEWER, _OLDER, "Estimate", f"Its error on {_NEWER}", "Text"],
        (
            [s.name, *s.tokens.values(), s.estimate, tokens.error_of(s.estimate, s.tokens[_NEWER]), s.text]
            for s in samples
        ),
    )


def _priced_model() -> Model:
    scenario = state.scenario()
    try:
        return catalog.lookup(scenario.model, scenario.prices)
    except InputError:
        return catalog.lookup(ESTIMATE)

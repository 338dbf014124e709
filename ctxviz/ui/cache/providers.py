"""Each provider's rules, with the ones in force marked."""

from ctxviz.chat import excerpt
from ctxviz.cost import findings
from ctxviz.cost.bills import rates
from ctxviz.providers.cache_rules import READ_ON, Rules
from ctxviz.providers.models import Model
from ctxviz.providers.table import by_rank, rules_of
from ctxviz.text.tables import Cell
from ctxviz.ui import text
from ctxviz.ui.cache.source import Requests
from ctxviz.ui.cost.views import Finding

_NAMED = 4
_HEADER = ("Provider", "Minimum", "Step", "Marks", "Lifetime", "Write", "Notes")


def provider_rules(requests: Requests) -> Finding:
    models = sorted(requests.bill.models, key=lambda model: model.name) or [requests.model]
    own = list(dict.fromkeys(map(rules_of, models)))
    names = {rules.name for rules in own}
    listed = (rules for provider in by_rank() for rules in provider.listed_rules if rules.name not in names)
    rows = [_row(rules) for rules in (*own, *listed)]
    text.table("Each provider's cache rules", _HEADER, rows, marked=range(len(own)))
    text.caption(
        f"Read from the providers' guides in {READ_ON}. The price of a hit comes from the price list. "
        "A policy's requests follow the model in the sidebar, under “Model and reserve”."
    )
    said = list(dict.fromkeys(map(_in_words, models)))
    if len(said) > 1:
        return Finding(f"This log has {len(said)} models, each under its own rules.", " ".join(said[:_NAMED]))
    return Finding(said[0], own[0].note)


def _in_words(model: Model) -> str:
    rules, name = rules_of(model), excerpt(model.name)
    if rules.reuse == "nothing":
        return f"No cache hit is predicted on “{name}”."
    rate = rates(model, rules)
    price = (
        f"costs {findings.percent(rate.read / rate.input)} of the input price" if rate.input else "is free"
    )
    minimum = f"needs a prefix of {rules.minimum:,} tokens" if rules.minimum else "has no minimum length"
    return f"On “{name}” a hit {price}, and {minimum}."


def _row(rules: Rules) -> list[Cell]:
    write = f"{rules.write_share:g}×" if rules.write_share else "no extra"
    write += f" or {rules.long_write_share:g}×" if rules.long_ttl else ""
    marks = "optional" if rules.marks_itself else "needed" if rules.reuse == "marks" else "none"
    return [rules.name, rules.minimum, rules.step, marks, findings.lifetime(rules), write, rules.note]

"""Each provider's rules, with the ones in force marked."""

from ctxviz.chat import excerpt
from ctxviz.cost import findings
from ctxviz.cost.bills import rates
from ctxviz.providers.cache_rules import READ_ON, Rules
from ctxviz.providers.table import by_rank
from ctxviz.text.tables import Cell
from ctxviz.ui import text
from ctxviz.ui.cache.source import Requests
from ctxviz.ui.cost.views import Finding

_HEADER = ("Provider", "Minimum", "Step", "Marks", "Lifetime", "Write", "Notes")


def provider_rules(requests: Requests) -> Finding:
    own, model = requests.bill.rules, requests.model
    listed = (rules for provider in by_rank() for rules in provider.listed_rules)
    rows = [_row(rules) for rules in (own, *(other for other in listed if other.name != own.name))]
    text.table("Each provider's cache rules", _HEADER, rows, marked={0})
    text.caption(
        f"Read from the providers' guides in {READ_ON}. The price of a hit comes from the price list. "
        "Change the model in the sidebar, under “Model and reserve”, to try another rule."
    )
    rate, name = rates(model, own), excerpt(model.name)
    if own.reuse == "nothing":
        return Finding(f"No cache hit is counted on “{name}”.", own.note)
    price = (
        f"costs {findings.percent(rate.read / rate.input)} of the input price" if rate.input else "is free"
    )
    minimum = f"needs a prefix of {own.minimum:,} tokens" if own.minimum else "has no minimum length"
    return Finding(f"On “{name}” a hit {price}, and {minimum}.", own.note)


def _row(rules: Rules) -> list[Cell]:
    write = f"{rules.write_share:g}×" if rules.write_share else "no extra"
    write += f" or {rules.long_write_share:g}×" if rules.long_ttl else ""
    marks = "optional" if rules.marks_itself else "needed" if rules.reuse == "marks" else "none"
    return [rules.name, rules.minimum, rules.step, marks, findings.lifetime(rules), write, rules.note]

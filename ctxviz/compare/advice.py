"""The recommendation: the cheapest policy that keeps the details and never overflows."""

from collections.abc import Iterator
from typing import NamedTuple

from ctxviz.chat import excerpt, plural
from ctxviz.compare.outcomes import FUNCTION, Comparison, Outcome
from ctxviz.compare.savings import WORTH_SAVING, Saving
from ctxviz.cost.anchored import LEAST_BILLED
from ctxviz.cost.bills import money
from ctxviz.cost.findings import percent
from ctxviz.engine.reasons import overflow_advice

ASSUMPTION = (
    "A replay assumes that the chat would have gone the same way under every policy. "
    "A detail is kept if it is in the last request; a model may still overlook it."
)

NEVER_ADVISED = "no-memory"  # it wins only where the details need no memory at all

_BY_DOLLARS = "It is chosen by dollars, counting caching, pauses and the summarizer's calls."
_WORTH_NAMING = 0.95  # a share of the tokens; above it, nothing is saved
_FRACTIONS = {1 / 2: "half", 1 / 3: "a third of", 2 / 3: "two thirds of", 1 / 4: "a quarter of"}
_FRACTIONS |= {3 / 4: "three quarters of", 1 / 5: "a fifth of", 1 / 10: "a tenth of"}
_GIVEN = {"system": "the system prompt", "facts": "the facts", "question": "the last question"}


class Advice(NamedTuple):
    best: Outcome | None  # None where every policy overflows, or none keeps a detail
    sentence: str
    reason: str
    cautions: tuple[str, ...] = ()
    saving: Saving | None = None  # what the sentence advises in place of a policy


class _Baseline(NamedTuple):
    name: str
    tokens: int
    dollars: float | None
    is_ceiling: bool = False  # of the dollars, where the log has no cached figure


def may_win(outcome: Outcome, comparison: Comparison) -> bool:
    """Against a log's bill, a policy must cost less and keep no less."""
    if outcome.overflows or outcome.broken or outcome.name == NEVER_ADVISED:
        return False
    if not (comparison.is_anchored and (recorded := comparison.recorded)):
        return True
    if outcome.dollars is None or recorded.dollars is None:
        share = outcome.all_tokens / recorded.sent_tokens
    else:
        share = outcome.dollars / recorded.dollars if recorded.dollars else 1
    return share <= 1 - WORTH_SAVING and outcome.kept >= max(1, comparison.kept_as_recorded)


def advise(comparison: Comparison) -> Advice:
    outcomes = list(comparison.outcomes.values())
    fitting = [each for each in outcomes if not (each.overflows or each.broken or each.name == NEVER_ADVISED)]
    able = [outcome for outcome in outcomes if may_win(outcome, comparison)]
    best = min(able, key=rank) if able and outcomes[0].total else None
    cautions = tuple(_cautions(comparison, best))
    if comparison.is_anchored and not best:
        return _without_a_policy(comparison, cautions)
    if best:
        chosen = best if best.kept else None
        return Advice(chosen, _sentence(comparison, best), _reason(comparison, best), cautions)
    if fitting and (given := outcomes[0].given):
        sentence = "No detail here can be lost, so there is no policy to recommend."
        places = " and ".join(dict.fromkeys(_GIVEN[place] for place in given.values()))
        reason = f"Every policy sends {places}. Watch a few words that only an earlier message has."
        return Advice(None, sentence, reason, cautions)
    if fitting:
        sentence = "With no detail to keep, there is no policy to recommend."
        reason = "Forgetting is free until something matters. Watch a few words that the model must not lose."
        return Advice(None, sentence, reason, cautions)
    least = min(outcomes, key=lambda outcome: (outcome.overflows, outcome.largest_tokens))
    request = least.first_overflow or least.last
    sentence = f"No policy fits this chat into a window of {least.setup.window:,} tokens."
    reason = f"At request {request.number + 1:,}: {overflow_advice(request.sections, least.setup)}"
    return Advice(None, sentence, reason, cautions)


def _without_a_policy(comparison: Comparison, cautions: tuple[str, ...]) -> Advice:
    baseline, total = _baseline(comparison), next(iter(comparison.outcomes.values())).total
    bill = f"{baseline.tokens:,} tokens"
    if baseline.dollars is not None:
        bill = f"{_bound(comparison)}{money(baseline.dollars)} for {bill}"
    if total:
        kept = f"{comparison.kept_as_recorded} of {plural(total, 'detail')}"
        reason = f"It took {bill}, and kept {kept}. No policy that fits keeps as much for less."
        if not comparison.kept_as_recorded:
            reason = f"It took {bill}, and kept {kept}. No policy that fits keeps any for less."
        sentence = "No policy beats what was recorded."
        if instead := _keeping_more(comparison):
            sentence, reason = "No policy beats what was recorded on price.", f"{reason} {instead}"
    else:
        reason = f"As recorded it took {bill}. What must the model not lose? Watch a few words of it."
        sentence = "With no detail to keep, there is no policy to recommend."
    saving = next((each for each in comparison.savings if each.pays), None)
    if saving:
        sentence += f" {saving.action} would save about {money(saving.dollars)}."
    elif comparison.savings:
        reason += " No other change that was tried would save 1% of the bill."
    return Advice(None, sentence, reason, cautions, saving)


def _keeping_more(comparison: Comparison) -> str:
    """A log that lost a detail is not the best choice for someone who would pay to keep it."""
    whole = comparison.outcomes["keep-all"]
    fits = not whole.overflows and whole.largest_tokens <= whole.setup.window
    if not fits or whole.kept <= comparison.kept_as_recorded:
        return ""
    price = f"{whole.all_tokens:,} tokens"
    if whole.dollars is not None:
        price = f"{_bound(comparison)}{money(whole.dollars)}"
    return f"But keeping everything fits, and keeps {whole.kept} of {whole.total} for {price}."


def _bound(comparison: Comparison) -> str:
    baseline = _baseline(comparison)
    is_floor = baseline.name == "as recorded" and comparison.recorded and comparison.recorded.is_floor
    return "at least " if is_floor else "at most " * baseline.is_ceiling


def rank(outcome: Outcome) -> tuple[int, float, int]:
    """Of policies that tie, the first wins, and the presets are listed from plain to elaborate."""
    return -outcome.kept, round(outcome.dollars or 0, 10), outcome.all_tokens


def _baseline(comparison: Comparison) -> _Baseline:
    """The log's own bill, if it covers nearly the whole chat."""
    recorded, whole = comparison.recorded, comparison.outcomes["keep-all"]
    if recorded and (comparison.is_anchored or recorded.requests >= LEAST_BILLED * comparison.requests):
        return _Baseline("as recorded", recorded.sent_tokens, recorded.dollars, recorded.hit_rate is None)
    return _Baseline("for keeping everything", whole.sent_tokens, whole.dollars)


def _sentence(comparison: Comparison, best: Outcome) -> str:
    if best.total == 1:
        details = f"“{excerpt(best.scored[0].detail, 40)}”"
    else:
        whose = f"{best.total} suggested" if comparison.terms.suggested else f"your {best.total}"
        details = f"{best.kept} of {whose} details"
    if not best.kept:
        return f"No policy keeps {details if best.total == 1 else 'any of the details'} in this window."
    if best.name == FUNCTION:
        return f"Keep your function: it keeps {details}, and no policy does better."
    if best.name == "keep-all":
        return f"Keep everything: it fits, and nothing cheaper keeps {details}."
    ratio = best.all_tokens / _baseline(comparison).tokens
    saves = ratio < _WORTH_NAMING
    if best.dollars is None:
        price = f"for {_share(ratio)} the tokens" if saves else "for the fewest tokens"
    else:
        price = "for the least money" + f", with {_share(ratio)} the tokens" * saves
    if best.kept < best.total and comparison.is_anchored:
        return f"Of those that cost less than the log did, {best.label} does best: it keeps {details}."
    if best.kept < best.total:
        return f"No policy keeps everything. {best.label} does best: {details}, {price}."
    return f"Choose {best.label}: it keeps {details} {price}."


def _reason(comparison: Comparison, best: Outcome) -> str:
    baseline = _baseline(comparison)
    if not best.kept:
        return "Pin the message that says it, or raise the window."
    tokens, others = f"{best.all_tokens:,} tokens", f"{baseline.tokens:,}"
    if best.dollars is None or baseline.dollars is None:
        method = "With no price known, it is chosen by tokens alone." if best.dollars is None else _BY_DOLLARS
    else:
        tokens = f"{money(best.dollars)} and {tokens}"
        tokens = _bound(comparison) * comparison.is_anchored + tokens
        others = f"{_bound(comparison)}{money(baseline.dollars)} and {others}"
        method = _BY_DOLLARS
    if comparison.is_anchored:
        return f"It takes {tokens}, against {others} as recorded, with the log's own sizes and cache misses."
    if best.name == "keep-all":
        return f"It takes {tokens}, but a longer chat will outgrow the window. {method}"
    overflows = baseline.name != "as recorded" and comparison.outcomes["keep-all"].overflows
    return (
        f"It always fits, and takes {tokens}, against {others} {baseline.name}"
        f"{', which does not fit' if overflows else ''}. {method}"
    )


def _share(ratio: float) -> str:
    near = (words for share, words in _FRACTIONS.items() if abs(ratio - share) <= 0.03 * share)
    return next(near, f"{percent(ratio)} of" if ratio >= 0.01 else "under 1% of")


def _cautions(comparison: Comparison, best: Outcome | None) -> Iterator[str]:
    outcomes = comparison.outcomes.values()
    if broken := sum(each.broken for each in outcomes):
        yield (
            f"Your function parts a tool call from its result in {plural(broken, 'request')}. OpenAI and "
            "Anthropic refuse that, so it is not recommended. Keep or drop the two together."
        )
    for status in next(iter(outcomes)).statuses:
        if not status.occurs:
            yield f"“{excerpt(status.detail)}” is not counted. {status.why}"
    for detail, place in next(iter(outcomes)).given.items():
        yield f"“{excerpt(detail)}” is not counted. It is in {_GIVEN[place]}, which every policy sends."
    if best and (found := sum(status.place == "retrieved" for status in best.scored)):
        yield (
            f"{best.label} keeps {plural(found, 'detail')} only because a search for the last question found "
            f"{'it' if found == 1 else 'them'}. Try another question."
        )
    if comparison.chats == 1 and any(
        each.last.retrieval and not each.last.retrieval.searched for each in outcomes
    ):
        yield "The last question has no word to search for, so retrieval fetches nothing."
    if warning := next(filter(None, (each.last.record.warning for each in outcomes)), ""):
        yield warning
    if best and comparison.chats == 1 and (excess := best.largest_tokens - best.setup.window) > 0:
        yield (
            f"At the sizes that this log was billed for, {best.label} would pass the window by {excess:,} "
            "tokens. Add that much to the reserve."
        )
    if (recorded := comparison.recorded) and recorded.other_models and not comparison.is_anchored:
        yield (
            f"“As recorded” has requests at the prices of {excerpt(', '.join(recorded.other_models))}. Every "
            f"policy is priced as {excerpt(comparison.terms.setup.model)}, so not all of the difference in "
            "dollars is the policy's."
        )

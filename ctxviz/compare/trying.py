"""Try the policies on a chat: all of them, or only as far as it takes to find the best."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, islice

from ctxviz.compare.advice import NEVER_ADVISED, may_win, rank
from ctxviz.compare.outcomes import (
    Comparison,
    Outcome,
    Progress,
    label_of,
    outcome_of,
    recorded_of,
    statuses_of,
)
from ctxviz.compare.savings import savings
from ctxviz.compare.terms import OWN, Terms
from ctxviz.cost.anchored import Anchor
from ctxviz.cost.replayed import best_lines
from ctxviz.engine import Replay
from ctxviz.engine.replaying import last_only
from ctxviz.policy import Policy
from ctxviz.watch import Watch

_FIRST_CHECK = 1 / 32  # the share of a chat at which a replay that is too dear may first be given up
_OPENING = 1 / 4  # the share of a finished replay that is priced to see if the rest need be
_SHORT = 100  # messages


def compare(
    terms: Terms,
    progress: Progress | None = None,
    *,
    policies: Mapping[str, Policy] | None = None,
    slow_replays: dict[str, Replay] | None = None,
    others: Mapping[str, Replay] | None = None,
) -> Comparison:
    """By default of every preset, and of the desk's own policy if that is fine-tuned.

    `slow_replays` keeps those that summarize, search or keep a record from one call to the next, so that a
    new detail, price or turn does not repeat their work. `others` are rows that no policy describes.
    """
    trial, policies = _Trial(terms, slow_replays), policies or terms.policies
    for done, (name, policy) in enumerate(policies.items()):
        if progress:
            progress(done / len(policies), label_of(name))
        trial.add(name, trial.replay(name, policy))
    for name, replay in (others or {}).items():
        trial.add(name, replay)
    return trial.comparison()


def shortlist(
    terms: Terms,
    shown: Collection[str] = (),
    progress: Progress | None = None,
    *,
    slow_replays: dict[str, Replay] | None = None,
) -> Comparison:
    """Has the same best policy as `compare`, those `shown`, and any that were tried in full on the way."""
    trial, policies = _Trial(terms, slow_replays), terms.policies
    # The fine-tuned policy may lose facts that every preset sends, so it decides which details count.
    needed = [name for name in policies if name in ("keep-all", OWN, *shown)]
    rest = sorted((name for name in policies if name not in needed), key=lambda name: _effort(policies[name]))
    lossy: dict[str, Replay] = {}  # priced last, as any policy that keeps more makes that needless
    for done, name in enumerate(needed + rest):
        if progress:
            progress(done / len(policies), label_of(name))
        if name in needed:
            trial.add(name, trial.replay(name, policies[name]))
        elif replay := trial.contender(name, policies[name]):
            if trial.sent_in(replay) < trial.total:
                lossy[name] = replay
            elif not trial.is_dearer(replay, trial.total):
                trial.add(name, replay)
    for name, replay in sorted(lossy.items(), key=lambda each: -trial.sent_in(each[1])):
        if trial.sent_in(replay) >= trial.least():
            trial.add(name, replay)
    trial.outcomes = {name: trial.outcomes[name] for name in policies if name in trial.outcomes}
    return trial.comparison()


def _effort(policy: Policy) -> tuple[int, bool, bool, float]:
    """The quick ones first, and of those the likeliest to be cheap, as they set the mark for the rest."""
    notes = policy.record + bool(policy.summary_share) + bool(policy.retrieve_share)
    return notes, bool(policy.retrieve_share), policy.record, policy.low_mark


class _Trial:
    def __init__(self, terms: Terms, slow_replays: dict[str, Replay] | None) -> None:
        self._terms, self._kept, self._watch = terms, slow_replays, Watch()
        self._anchor = anchor = Anchor.of(terms.chat, terms.setup, terms.model)
        self._recorded, self._estimated = recorded_of(terms), True
        if anchor and self._recorded:
            self._recorded = self._recorded._replace(statuses=statuses_of(anchor.replay, terms, Watch()))
        self.outcomes: dict[str, Outcome] = {}

    def replay(self, name: str, policy: Policy, earlier: Replay | None = None) -> Replay:
        chat, setup = self._terms.chat, replace(self._terms.setup, policy=policy)
        earlier = earlier or (self._kept or {}).get(name)
        replay = earlier.updated(chat, setup) if earlier else Replay.of(chat, setup)
        if self._kept is not None and _effort(policy)[0]:
            self._kept[name] = replay
        return replay

    def add(self, name: str, replay: Replay) -> None:
        self.outcomes[name] = outcome_of(name, replay, self._terms, self._watch, self._anchor)
        self._estimated = not replay.counter.exact or self._anchor is not None

    @property
    def total(self) -> int:
        return len(self._scored())

    def sent_in(self, replay: Replay) -> int:
        """No fewer details than are kept, and quicker to tell."""
        seen = (self._watch.sightings(self._terms.chat, detail) for detail in self._scored())
        return sum(each.place(replay, replay.requests[-1]) is not None for each in seen)

    def least(self) -> int:
        """How many details a policy must keep to be the best."""
        best = self._best()
        return max(best.kept if best else 0, self._so_far().kept_as_recorded)

    def contender(self, name: str, policy: Policy) -> Replay | None:
        """A policy's replay, or None as soon as it is plain that it cannot be the best."""
        best, most, chat = self._best(), self.total, self._terms.chat
        if name == NEVER_ADVISED or (not most and (best or self._anchor)):
            return None
        if most < self.least():
            return None
        if name == "clear-tools" and not any(message.role == "tool" for message in chat.messages):
            return None  # it ties with "trim", which stands before it
        setup, begun = replace(self._terms.setup, policy=policy), None
        is_new = name not in (self._kept or {}) and len(chat.messages) > _SHORT
        if is_new and policy.retrieve_share and not (policy.summary_share or policy.record):
            quick = last_only(chat, setup)
            most = self.sent_in(quick)
            # Results that follow the history, and serve one request each, can only add to a bill.
            is_floor = not policy.retrieved_first and quick.requests[-1].turn >= len(quick.requests)
            if most < self.least() or (is_floor and self.is_dearer(quick, most)):
                return None
        if is_new and _effort(policy)[0] and (mark := self._mark(most)):
            share, step, spent = _FIRST_CHECK, _FIRST_CHECK, 0.0
            while share < 1:
                start = replace(chat, messages=chat.messages[: self._turn_near(share)])
                since = len(begun.requests) if begun else 0
                begun = begun.updated(start, setup) if begun else Replay.of(start, setup)
                added = sum(self._dollars(begun, since))
                if (spent := spent + added) > mark:
                    return None
                # Look again just after the bill would pass the best one at its latest pace.
                step = min(share, step * (mark - spent) / added if added else share) + _FIRST_CHECK / 4
                share += step
        return self.replay(name, policy, begun)

    def is_dearer(self, replay: Replay, kept: int) -> bool:
        """Whether its opening alone costs more than the best policy, which keeps as many details."""
        mark = self._mark(kept)
        opening = islice(self._dollars(replay), int(_OPENING * len(replay.requests)))
        return bool(mark) and any(spent > mark for spent in accumulate(opening))

    def _mark(self, kept: int) -> float:
        """The bill above which a policy that keeps so many details cannot win, or 0 if none is known."""
        best = self._best()
        return (
            best.dollars * (1 + 1e-9)
            if best and best.dollars and best.kept == kept and not self._anchor
            else 0
        )

    def _best(self) -> Outcome | None:
        so_far = self._so_far()
        return min(
            (each for each in so_far.outcomes.values() if may_win(each, so_far)), key=rank, default=None
        )

    def _scored(self) -> list[str]:
        return [status.detail for status in next(iter(self._so_far().outcomes.values())).scored]

    def comparison(self) -> Comparison:
        found = savings(self._anchor, self._terms.model) if self._anchor else []
        return replace(self._so_far(), savings=tuple(found))

    def _so_far(self) -> Comparison:
        first, *rest = self.outcomes.values()
        given = {
            detail: place
            for detail, place in first.given.items()
            if all(detail in each.given for each in rest)
        }
        outcomes = {name: replace(outcome, given=given) for name, outcome in self.outcomes.items()}
        return Comparison(self._terms, outcomes, self._recorded, self._estimated, first.last.number + 1)

    def _turn_near(self, share: float) -> int:
        """Just after a plain reply, so that the requests before it are those of the whole chat."""
        messages = self._terms.chat.messages
        ends = range(int(share * len(messages)), 0, -1)
        return next(
            (
                at
                for at in ends
                if (messages[at - 1].role, messages[at].role) == ("assistant", "user")
                and not messages[at - 1].calls
            ),
            0,
        )

    def _dollars(self, replay: Replay, since: int = 0) -> Iterator[float]:
        model, pause = self._terms.model, self._terms.pause_seconds
        for line in best_lines(replay, model, pause_seconds=pause, since=since) if model else ():
            yield line.dollars

"""Which calls a test makes, and what they will cost."""

from dataclasses import dataclass
from typing import NamedTuple

from ctxviz.chat import plural
from ctxviz.errors import InputError
from ctxviz.live import Caller, Host
from ctxviz.providers import catalog
from ctxviz.providers.models import Model

DEPTHS = (0.0, 0.25, 0.5, 0.75, 1.0)
TRIALS, MOST_TRIALS = 3, 100
SHORTEST, LONGEST = 100, 2_000_000
LONGEST_AMONG_LOOK_ALIKES = 16_000  # past it, the names run out
REPLY_TOKENS = 64

_DEFAULT_LONGEST = 4000
_LONGEST_WITH_NO_WINDOW = 1200


class Terms(NamedTuple):
    """What is known of a model before it is called."""

    window: int | None
    listed: Model | None  # with its prices

    @property
    def unknowns(self) -> list[str]:
        price = ["The price of this model is unknown, so the cost is given in tokens only."]
        window = ["The window of this model is unknown, so a long prompt may be rejected or silently cut."]
        return price * (self.listed is None) + window * (self.window is None)

    @property
    def default_lengths(self) -> tuple[int, ...]:
        """The longest leaves room for the reply, and for a tokenizer that counts higher than ours."""
        longest = min(_DEFAULT_LONGEST, self.window * 3 // 4) if self.window else _LONGEST_WITH_NO_WINDOW
        return lengths_up_to(longest // 100 * 100)


def terms(caller: Caller) -> Terms:
    try:
        listed = catalog.lookup(caller.host.model)
    except InputError:
        return Terms(caller.server_window(), None)
    return Terms(caller.server_window() or listed.input_limit or listed.window, listed)


def lengths_up_to(longest: int) -> tuple[int, ...]:
    return tuple(sorted({max(SHORTEST, longest // share) for share in (4, 2, 1)}))


def default_reply_tokens(host: Host) -> int:
    return host.output_tokens if host.reasons else min(REPLY_TOKENS, host.output_tokens)


@dataclass(frozen=True, slots=True)
class Plan:
    lengths: tuple[int, ...]
    trials: int = TRIALS
    reply_tokens: int = REPLY_TOKENS
    look_alikes: bool = False

    def __post_init__(self) -> None:
        longest = LONGEST_AMONG_LOOK_ALIKES if self.look_alikes else LONGEST
        for name, value, least, most in (
            *(("prompt's length in tokens", length, SHORTEST, longest) for length in self.lengths),
            ("number of trials", self.trials, 1, MOST_TRIALS),
            ("reply's limit in tokens", self.reply_tokens, 1, LONGEST),
        ):
            if not least <= value <= most:
                raise InputError(f"The {name} is {value:,}. It must be from {least:,} to {most:,}.")

    @property
    def calls(self) -> list[tuple[int, float]]:
        """The length and depth of each call. A test that is stopped early has still covered the grid."""
        return [(length, depth) for length in self.lengths for depth in DEPTHS] * self.trials

    def check(self, known: Terms, caller: Caller) -> None:
        if known.window and max(self.lengths) >= known.window:
            raise InputError(
                f"A prompt of {max(self.lengths):,} tokens is too long for this model's window "
                f"of {known.window:,}. Test a shorter one."
            )
        if self.reply_tokens > caller.host.output_tokens:
            raise InputError(
                f"A reply limit of {self.reply_tokens:,} tokens is over the cap of "
                f"{caller.host.output_tokens:,}. Ask for fewer, or raise CTXVIZ_MAX_OUTPUT_TOKENS."
            )
        if (left := caller.calls_left) is None:
            return
        if max(self.lengths) > caller.host.input_tokens:
            raise InputError(f"The cap is {caller.host.input_tokens:,} tokens a call. Test a shorter prompt.")
        if len(self.calls) > left:
            raise InputError(
                f"This test needs {len(self.calls):,} calls, and the cap leaves {left:,}. Run fewer trials."
            )

    def cost(self, known: Terms) -> str:
        lengths = [length for length, _ in self.calls]
        size = f"{plural(len(lengths), 'call')} will send about {sum(lengths):,} tokens"
        if known.listed is None:
            return f"{size}."
        dollars = 0.0
        for length in lengths:
            prices = known.listed.prices_for(length)
            dollars += (
                length * (prices.input_mtok or 0) + self.reply_tokens * (prices.output_mtok or 0)
            ) / 1e6
        amount = "less than $0.01" if dollars < 0.01 else f"up to about ${dollars:,.2f}"
        return f"{size}, and cost {amount} at the listed price."

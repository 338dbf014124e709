"""Every call to a real model goes through a `Caller`, which holds it to the host's caps."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ctxviz.chat import Json, Message, StoredText, plural
from ctxviz.live import faults
from ctxviz.live.host import Host
from ctxviz.providers.table import counter_for

Show = Callable[[str], object]

_counting = threading.Lock()


def unseen(text: str) -> None:
    """For a reply that nobody watches."""


@dataclass(eq=False)
class Quota:
    """Calls made so far. A failed call counts too, as it may have been billed."""

    used: int = 0


@dataclass(frozen=True)
class Caller:
    """One visitor's line to the model. With no quotas it is the host's own, and only output is capped."""

    host: Host
    visitor: Quota | None = None
    total: Quota | None = None
    stop: threading.Event = field(default_factory=threading.Event, compare=False)  # set it to end the calls

    @property
    def calls_left(self) -> int | None:
        if self.visitor is None or self.total is None:
            return None
        left = min(self.host.visitor_calls - self.visitor.used, self.host.total_calls - self.total.used)
        return max(0, left)

    def call(
        self, messages: Sequence[Message], limit: int, *, tools: Sequence[Json] = (), show: Show = unseen
    ) -> StoredText:
        """The reply to exactly these messages, in at most `limit` tokens or the host's cap."""
        from ctxviz.live import client

        if self.stop.is_set():
            raise faults.stopped()
        if self.visitor and self.total:
            self._check_size(messages, tools)
            self._take_one(self.visitor, self.total)
        limit = min(limit, self.host.output_tokens)
        reply = client.complete(self.host, messages, tools, limit, show, self.stop)
        if reply.cut_short and not reply.text.strip():
            raise faults.out_of_room(limit)
        return reply

    def server_window(self) -> int | None:
        from ctxviz.live import client

        return client.server_window(self.host)

    def _check_size(self, messages: Sequence[Message], tools: Sequence[Json]) -> None:
        # Never the desk's own count: a visitor chooses that, and the estimate misses most of some scripts.
        counter = counter_for("o200k_base")
        tokens = counter.tools(tools, None) + sum(map(counter.message, messages))
        if tokens > self.host.input_tokens:
            raise faults.Fault(
                f"The request is too long to send: about {tokens:,} tokens, and the cap is "
                f"{self.host.input_tokens:,} a call. Lower the window, or raise CTXVIZ_MAX_INPUT_TOKENS."
            )

    def _take_one(self, visitor: Quota, total: Quota) -> None:
        with _counting:
            for quota, cap, whose, variable in (
                (total, self.host.total_calls, "This server has used its", "CTXVIZ_MAX_TOTAL_CALLS"),
                (visitor, self.host.visitor_calls, "You have used your", "CTXVIZ_MAX_VISITOR_CALLS"),
            ):
                if quota.used >= cap:
                    raise faults.Fault(
                        f"{whose} cap of {plural(cap, 'call')} to the real model. The stand-in still works. "
                        f"Whoever runs the server can raise {variable}.",
                        lasting=True,
                    )
            visitor.used += 1
            total.used += 1

"""A way of counting tokens. A new one needs only `text` and `message`; the rest has plain defaults."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ctxviz.chat import Attachment, Json, Message
from ctxviz.providers.blocks import Block
from ctxviz.providers.body import Body
from ctxviz.providers.fields import compact


class Counter(ABC):
    """A request costs `request_tokens`, plus its tools, plus each of its messages."""

    exact = False  # where it is False, the figures are labelled as estimates
    counts_whole = False  # a request is more than the sum of its messages, so ask `whole`
    request_tokens = 0  # paid once a request, such as the tokens that prime the reply
    counted_attachments: tuple[str, ...] = ()  # the kinds that `message` includes
    agent_tool_weight = 1.0  # what a coding agent's calls and results are billed, over their count here
    counts_hosted_tools = False  # such as web search, which has no definition to count

    @abstractmethod
    def text(self, text: str) -> int:
        """Bare text, with no wrapper."""

    @abstractmethod
    def message(self, message: Message) -> int:
        """One message, with its wrapper, calls and attachments."""

    def results(self, caller: Message | None, results: Sequence[Message]) -> list[int]:
        """Each of a run of tool results. Some providers wrap the whole run as one message."""
        return [self.message(result) for result in results]

    def tools(self, tools: Sequence[Json], first: Message | None) -> int:
        """What the definitions add to a request that opens with `first`. No `first` is the dearest case."""
        return self.message(Message("system", compact(list(tools)))) if tools else 0

    def whole(self, messages: Sequence[Message], tools: Sequence[Json]) -> int:
        """A request as it is sent. Asked only where `counts_whole` is set."""
        raise NotImplementedError

    def for_chat(self, messages: Sequence[Message], tools: Sequence[Json]) -> "Counter":
        """This counter, or one that is marked as an estimate where the chat holds what it cannot count."""
        return self

    # The rest is asked only when a whole request body is counted.

    def body_tools(self, body: Body, first: Message | None) -> int:
        return self.tools(body.tools, first)

    def shown_tools(self, body: Body) -> dict[int, Json]:
        """The definitions that open the prompt, by their place among all of them."""
        return dict(enumerate(body.tools))

    def with_found_tools(
        self, body: Body, blocks: list[Block], uncounted: list[str]
    ) -> tuple[list[Block], list[str]]:
        """The blocks and what they leave out, once tools that a search found are counted too."""
        return blocks, uncounted

    def schema(self, body: Body, first: Message | None) -> int:
        """What the response schema adds."""
        return 0

    def reply_label(self, schema: Json | None) -> int:
        """What a response schema adds to each earlier reply."""
        return 0

    def resent_reasoning(self, body: Body, message: Message) -> int:
        """What a reply's reasoning adds when it is sent back, where `message` leaves that out."""
        return 0

    def closing(self, body: Body) -> int:
        """The tokens after the last message, with those that the request's settings add."""
        return self.request_tokens

    def is_exact_for(self, body: Body) -> bool:
        return self.exact

    def is_exact(self, attachment: Attachment) -> bool:
        return False

"""The stand-in's set phrases. None repeats the user's words, as an echo would keep a detail alive."""

GOT_IT = "Got it."
HELLO = "Hello! Tell me something about yourself, then ask me about it."
WELCOME = "You're welcome."
GOODBYE = "Goodbye!"
ABOUT_ME = (
    "I am an offline stand-in for a model: I match your words against what I was sent, and nothing else."
)

_UNSEEN = "I don't see "
NOT_TOLD = _UNSEEN + "that in what I was sent. Tell me, or pin the message that said it, and ask again."
NOT_FOUND = _UNSEEN + "that in what I was sent, and I know nothing else. Try other words, or tell me first."
NOT_CLEAR = _UNSEEN + "what you are referring to in what I was sent. Could you tell me what you mean?"
NOT_THE_REST = _UNSEEN + "the rest in what I was sent. Tell me, and ask again."
NOTHING_ELSE = _UNSEEN + "another choice in what I was sent. Try asking for something else."
NEEDS_A_MODEL = (
    _UNSEEN + "your words in what the search fetched, and I only match words. It was sent, and may hold the "
    "answer: it takes a real model to tell."
)

CLOSEST = "The closest I see is this: "
FOUND_IN = "I found that in "


def content(reply: str) -> str:
    """What a reply says once the set phrases are taken out, since they are evidence of nothing."""
    if reply.startswith((_UNSEEN, CLOSEST)) or reply in (GOT_IT, HELLO, WELCOME, GOODBYE, ABOUT_ME):
        return ""
    return reply.partition(FOUND_IN)[0].partition(_UNSEEN)[0]

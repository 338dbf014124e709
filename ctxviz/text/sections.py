"""Long text in parts small enough to search, fetch or quote one by one."""

import re
from collections.abc import Iterator

from ctxviz.chat import excerpt
from ctxviz.text.words import sentences

FACTS_SECTION_LENGTH = 2000  # characters

_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(\S.*)")
_BEFORE_HEADING = re.compile(r"\n(?=#{1,6} )")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})\s*")
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*+\n")
# Where to cut a text that is too long, the best place first.
_BREAKS = (
    ("\n\n",),
    ("\n",),
    (". ", "! ", "? ", "。", "！", "？"),
    ("; ", "；"),
    (", ", ": ", "，"),
    (" ", "、"),
)


def facts_sections(facts: str) -> list[tuple[str, str]]:
    """The title and text of each section: by Markdown headings, or else by paragraphs."""
    headed = list(_by_headings(facts))
    if not any(title for title, _ in headed):
        headed = [("", paragraph) for _, body in headed for paragraph in _paragraphs(body)]
    return [
        (title or excerpt(sentences(part[:200])[0], 40), part)
        for title, body in headed
        for part in split(body, FACTS_SECTION_LENGTH)
    ]


def sections(text: str, length: int) -> list[str]:
    """A long message in verbatim parts of at most `length` characters. A heading opens a new part."""
    return [part for block in _BEFORE_HEADING.split(text) for part in split(block, length)]


def split(text: str, length: int) -> list[str]:
    """Parts of at most `length` characters, each cut at the most natural place near its end."""
    parts, start = [], 0
    while len(text) - start > length:
        end = start + length
        for marks in _BREAKS:
            place, mark = max((text.rfind(mark, start + length // 3, end), mark) for mark in marks)
            if place >= 0:
                end = place + len(mark)
                break
        parts.append(text[start:end].strip())
        start = end
    parts.append(text[start:].strip())
    return [part for part in parts if part]


def _by_headings(text: str) -> Iterator[tuple[str, str]]:
    title, fenced = "", False
    body: list[str] = []
    for line in text.removeprefix("\ufeff").splitlines():
        fenced ^= line.lstrip().startswith("```")
        if not fenced and (heading := _HEADING.match(line)):
            following = heading[1].rstrip("# \t")
        elif not fenced and _UNDERLINE.fullmatch(line) and _ends_in_lone_line(body):
            following = body.pop().strip()
        else:
            body.append(line)
            continue
        yield title, "\n".join(body)
        title, body = excerpt(following, 120), []
    # A heading with nothing under it is all that its section says.
    yield title, "\n".join(body).strip() or title


def _ends_in_lone_line(body: list[str]) -> bool:
    return bool(body and body[-1].strip()) and (len(body) == 1 or not body[-2].strip())


def _paragraphs(text: str) -> Iterator[str]:
    """A short line that ends no sentence is a title, so it stays with the paragraph below."""
    title = ""
    for paragraph in filter(None, map(str.strip, _PARAGRAPH_BREAK.split(text))):
        bare = len(paragraph) <= 40 and "\n" not in paragraph and ": " not in paragraph
        if bare and not title and paragraph[-1] not in ".!?。！？":
            title = paragraph + "\n"
        else:
            yield title + paragraph
            title = ""
    yield title

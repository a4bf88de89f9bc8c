"""Markdown as Slack's own markup, mrkdwn."""

import html
import re
from collections.abc import Collection, Sequence
from itertools import groupby

from ...tools import clipping
from ..markup.blocks import Block, Code, Line, Span, Style
from ..markup.parsing import parse
from ..markup.splitting import split

# In UTF-8 bytes, which is within the limit however Slack counts.
TEXT_LIMIT = 3900  # chat.update takes 4,000, and a caller may add a few words

_MARKS: dict[Style, str] = {"bold": "*", "italic": "_", "strike": "~"}

# mrkdwn has no escape for its marks. These three show nothing, and keep Slack from misreading.
_BOUNDARY = "\u200b"  # a mark counts only at the edge of a word
_SHIELD = "\u00ad"  # and so not between two of these
_JOINER = "\u2060"

_TICK = "\u02cb"  # looks like a backtick, which counts wherever it is
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\w)")
_FENCE_INSIDE = re.compile(r"``(?=`)")
_BEFORE_MARK, _AFTER_MARK = " ([\"'", " .,;:!?)]\"'"
_RUN = {mark: re.compile(f"[{mark}]+") for mark in "*_~"}
_OPENS = {mark: re.compile(rf"(?<![^\W_])[{mark}](?=[^\s{mark}])") for mark in "*_~"}
_CLOSES = {mark: re.compile(rf"(?<=[^\s{mark}])[{mark}]++(?![^\W_])") for mark in "*_~"}


def to_messages(markdown: str, *, limit: int = TEXT_LIMIT, growing: bool = False) -> list[str]:
    """Messages of at most `limit` bytes, which mention nobody. `growing`: more text will follow."""
    return split(parse(markdown, growing=growing), Mrkdwn(), limit)


def literal(text: str) -> str:
    """Text that shows as it is written, and mentions nobody."""
    lines = clipping.encodable(text).split("\n")
    return "\n".join(Mrkdwn().render(Line((Span(line),))) for line in lines)


def escape(text: str) -> str:
    return html.escape(text, quote=False)


class Mrkdwn:
    def render(self, block: Block) -> str:
        if isinstance(block, Code):
            return _fenced(block.text)
        text = _styled(block.spans, list(_MARKS), _ambiguous(block.spans)).rstrip(" ")
        if text.startswith("&gt;"):
            text = _BOUNDARY + text  # Slack takes the escaped sign for a quote too
        return ("> " * block.quoted + block.lead + text).rstrip(" ")

    def size(self, text: str) -> int:
        return clipping.size(text)


def _fenced(code: str) -> str:
    """Nothing lengthens Slack's fence, so three backticks in the code must be parted."""
    return f"```\n{_FENCE_INSIDE.sub('``' + _BOUNDARY, escape(code))}\n```"


def _ambiguous(spans: Sequence[Span]) -> list[str]:
    """The marks that are mere characters in this line, and that Slack could pair up."""
    prose = "".join("x" if span.code or span.url else span.text for span in spans)
    used = {_MARKS[style] for span in spans for style in span.styles}
    marks = [
        mark
        for mark in _MARKS.values()
        if mark in prose
        and (
            mark in used
            or (
                (opener := _OPENS[mark].search(prose)) and _CLOSES[mark].search(prose, opener.end())
            )
        )
    ]
    ticks = sum(2 if span.code else span.text.count("`") for span in spans)
    return [*marks, "`"] if ticks > 1 else marks


def _styled(spans: Sequence[Span], styles: Sequence[Style], ambiguous: Collection[str]) -> str:
    if not styles or not any(span.styles for span in spans):
        return _joined([(_span(span, ambiguous), span.code) for span in spans])
    parts: list[tuple[str, bool]] = []
    for styled, run in groupby(spans, lambda span: styles[0] in span.styles):
        text = _styled(list(run), styles[1:], ambiguous)
        # Slack's marks hug their text, and reach over no line break.
        if styled and (words := text.strip()) and "\n" not in words:
            before, _, after = text.partition(words)
            mark = _MARKS[styles[0]]
            parts += [(before, False), (mark + words + mark, True), (after, False)]
        else:
            parts.append((text, False))
    return _joined(parts)


def _joined(parts: Sequence[tuple[str, bool]]) -> str:
    """Each part is its text, and whether that is between marks."""
    texts: list[str] = []
    after_mark = False
    for text, marked in parts:
        if not text:
            continue
        if texts and (
            (marked and texts[-1][-1] not in _BEFORE_MARK)
            or (after_mark and text[0] not in _AFTER_MARK)
        ):
            texts.append(_BOUNDARY)
        texts.append(text)
        after_mark = marked
    return "".join(texts)


def _span(span: Span, ambiguous: Collection[str]) -> str:
    if span.code:
        return _fenced(span.text) if "`" in span.text else f"`{escape(span.text)}`"
    if span.url == span.text:
        return f"<{escape(span.text)}>"
    text = _MENTION.sub("@" + _JOINER, escape(span.text))
    for mark in ambiguous:
        if mark == "`":
            text = text.replace(mark, _TICK)
        elif not span.url:
            text = _RUN[mark].sub(_shielded, text)
    return f"<{escape(span.url)}|{text}>" if span.url else text


def _shielded(run: re.Match[str]) -> str:
    around = run.string[run.start() - 1 : run.start()] + run.string[run.end() : run.end() + 1]
    if around == "  " or (len(around) == 2 and around.isalnum()):
        return run[0]  # as in `a * b` and `snake_case`, which Slack leaves alone
    return _SHIELD + _SHIELD.join(run[0]) + _SHIELD

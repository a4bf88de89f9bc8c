"""Blocks, packed into messages that fit.

Messages are filled in order, and no cut depends on what comes after it. So text that is appended
to a reply leaves the messages before it as they were.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Protocol

from wcwidth import iter_graphemes_reverse

from .blocks import Block, Code, Line, Span
from .links import unlinked

MIN_LIMIT = 100  # room for the deepest list's indent, every style, and a character

_SENTENCE_END = re.compile(r"[.!?;:] |[\u3002\uff01\uff1f]")
_WORD_END = re.compile(r" |[\u3001\uff0c]")
_BLANK_LINE = re.compile(r"\n(?=\n)")
_LINE_END = re.compile(r"\n")


class Dialect(Protocol):
    """One service's markup."""

    def render(self, block: Block) -> str:
        """The block, escaped, with nothing left open."""

    def size(self, text: str) -> int:
        """As the service counts toward its limit, and at least one for each character."""


def split(blocks: Iterable[Block], dialect: Dialect, limit: int) -> list[str]:
    if limit < MIN_LIMIT:
        raise ValueError(f"A message's limit must be at least {MIN_LIMIT}, not {limit}.")
    packer = _Packer(dialect, limit)
    for block in blocks:
        packer.add(block)
    return [text for parts in packer.messages if (text := "".join(parts).lstrip("\n")).strip()]


class _Packer:
    def __init__(self, dialect: Dialect, limit: int) -> None:
        self.messages: list[list[str]] = [[]]
        self._dialect = dialect
        self._limit = self._room = limit
        self._after_heading = False

    def add(self, block: Block) -> None:
        if not self._put(block):
            self._begin_message()
            if not self._put(block):
                self._cut_up(block)
        self._after_heading = isinstance(block, Line) and block.heading

    def _text(self, block: Block) -> str:
        joint = "\n\n" if block.gap else "\n"
        return (joint if self.messages[-1] else "") + self._dialect.render(block)

    def _fits(self, block: Block) -> bool:
        return self._dialect.size(self._text(block)) <= self._room

    def _put(self, block: Block) -> bool:
        text = self._text(block)
        if (size := self._dialect.size(text)) > self._room:
            return False
        self.messages[-1].append(text)
        self._room -= size
        return True

    def _begin_message(self) -> None:
        """A heading goes along with what it heads, if it leaves that most of the room."""
        last, moved = self.messages[-1], []
        spare = min(self._limit // 4, self._limit - MIN_LIMIT)
        if self._after_heading and last and self._dialect.size(last[-1]) <= spare:
            moved = [last.pop().lstrip("\n")]
        self.messages.append(moved)
        self._room = self._limit - sum(map(self._dialect.size, moved))
        self._after_heading = False

    def _cut_up(self, block: Block) -> None:
        whole = _LongCode(block) if isinstance(block, Code) else _LongLine(self._linkable(block))
        start = 0
        while start < len(whole.text):
            if start:
                self._begin_message()
            end, following = _next_cut(whole, start, self._limit, self._fits)
            self._put(whole.piece(start, end))
            start = following

    def _linkable(self, line: Line) -> Line:
        """With each link that could not be sent in one piece spelled out instead."""
        spans: list[Span] = []
        for span in line.spans:
            fits = not span.url or self._fits(replace(line, spans=(span,)))
            spans += [span] if fits else unlinked(span)
        return replace(line, spans=tuple(spans))


class _LongCode:
    def __init__(self, code: Code) -> None:
        self._code = code
        self.text = code.text

    def piece(self, start: int, end: int) -> Block:
        return replace(self._code, text=self.text[start:end])

    def cut(self, start: int, end: int) -> tuple[int, int]:
        """The best place at or before `end`, and where the next piece begins."""
        latest = min(end + 1, len(self.text) - 1)  # an empty last line would have no piece
        for pattern, earliest in ((_BLANK_LINE, end - (end - start) // 4), (_LINE_END, start + 1)):
            if places := list(pattern.finditer(self.text, earliest, latest)):
                return places[-1].span()
        end = _between_characters(self.text, start, end)
        return end, end


class _LongLine:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._starts = [0, *accumulate(len(span.text) for span in line.spans)]
        self.text = "".join(span.text for span in line.spans)

    def piece(self, start: int, end: int) -> Block:
        spans = tuple(
            replace(span, text=span.text[max(0, start - at) : end - at])
            if at < start or at + len(span.text) > end
            else span
            for at, span in self._within(start, end)
        )
        return replace(self._line, spans=spans, lead="" if start else self._line.lead)

    def cut(self, start: int, end: int) -> tuple[int, int]:
        """The best place at or before `end`, and where the next piece begins."""
        spans = list(self._within(start, end))
        third = (end - start) // 3
        for pattern, earliest in ((_SENTENCE_END, end - third), (_WORD_END, start + third)):
            for at, span in reversed(spans):
                found = list(pattern.finditer(span.text, earliest - at, end - at))
                if found and not (span.code or span.url):
                    return at + found[-1].end(), at + found[-1].end()
        at, span = spans[-1]
        if (span.code or span.url) and start < at and end < at + len(span.text):
            return at, at
        end = _between_characters(self.text, start, end)
        return end, end

    def _within(self, start: int, end: int) -> Iterator[tuple[int, Span]]:
        first = bisect_right(self._starts, start) - 1
        last = min(bisect_left(self._starts, end), len(self._line.spans))
        return ((self._starts[index], self._line.spans[index]) for index in range(first, last))


def _next_cut(
    whole: _LongCode | _LongLine, start: int, limit: int, fits: Callable[[Block], bool]
) -> tuple[int, int]:
    """Pieces are measured as rendered, since escapes and closing marks depend on the cut."""
    rest = len(whole.text)
    if rest - start <= limit and fits(whole.piece(start, rest)):
        return rest, rest
    ends = range(start + 2, start + limit + 1)
    end = start + 1 + bisect_left(ends, True, key=lambda end: not fits(whole.piece(start, end)))
    while True:
        end, following = whole.cut(start, end)
        if end == start + 1 or fits(whole.piece(start, end)):
            return end, following
        end -= 1


def _between_characters(text: str, start: int, end: int) -> int:
    """Not between a letter and its accent, nor inside an emoji of several parts."""
    shared = len(next(iter_graphemes_reverse(text[start : end + 1]))) - 1
    return end - shared if end - shared > start else end

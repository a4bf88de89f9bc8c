"""The parser's inline tokens as spans."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from markdown_it.token import Token

from .blocks import Span, Style
from .links import find_links, link

_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic", "s": "strike"}
_OPERAND = re.compile(r"[A-Za-z0-9]")
_DUNDER = re.compile(r"[a-z][a-z0-9_]+")
_NEWLINE = Span("\n")


def lines_of(tokens: Sequence[Token]) -> list[list[Span]]:
    """A chat shows every line break, so a paragraph is as many lines as it was written in."""
    runs = groupby(_spans(tokens), lambda span: span is _NEWLINE)
    return [tidy(list(spans)) for is_break, spans in runs if not is_break]


def tidy(spans: Sequence[Span]) -> list[Span]:
    """With neighbours of one style joined, and the addresses in them found."""
    joined: list[Span] = []
    for (styles, code, url), run in groupby(spans, lambda s: (s.styles, s.code, s.url)):
        if code or url:
            joined += run
        else:
            joined += find_links(Span("".join(span.text for span in run), styles))
    return joined


def _spans(tokens: Sequence[Token]) -> Iterator[Span]:
    operators = _operators(tokens)
    depths = dict.fromkeys(_STYLES.values(), 0)
    styles: frozenset[Style] = frozenset()
    links: list[tuple[str, list[Span]]] = []  # those that are open, with their labels so far
    for index, token in enumerate(tokens):
        spans: list[Span] = []
        if index in operators:
            spans = [Span(token.markup, styles)]
        elif token.tag in _STYLES and token.nesting:
            depths[_STYLES[token.tag]] += token.nesting
            styles = frozenset(style for style, depth in depths.items() if depth)
        elif token.type == "link_open":
            links.append((str(token.attrs["href"]), []))
        elif token.type == "link_close":
            url, label = links.pop()
            spans = link(label, url, styles)
        elif token.type == "image":
            words = "".join(span.text for span in _spans(token.children or ())).replace("\n", " ")
            label = [Span(words, styles)]
            spans = label if links else link(label, str(token.attrs["src"]), styles)
        elif token.type in ("softbreak", "hardbreak"):
            spans = [Span(" ", styles) if links else _NEWLINE]
        elif token.content:
            spans = [Span(token.content.replace("\n", " "), styles, token.type == "code_inline")]
        if links:
            links[-1][1].extend(spans)
        else:
            yield from spans


def _operators(tokens: Sequence[Token]) -> set[int]:
    """The marks of `a*b*c`, `x**2 + y**2` and `__init__`, which Markdown takes for emphasis."""
    found: set[int] = set()
    opened: list[int] = []
    filled = [(i, token) for i, token in enumerate(tokens) if token.content or token.type != "text"]
    edges = ["", *(token.content if token.type == "text" else "" for _, token in filled), ""]
    for place, (index, token) in enumerate(filled):
        if token.tag not in ("strong", "em"):
            continue
        if token.nesting > 0:
            opened.append(place)
            continue
        start = opened.pop()
        before, after = edges[start][-1:], edges[place + 2][:1]
        is_name = token.markup == "__" and place == start + 2 and _DUNDER.fullmatch(edges[place])
        follows_operand = _OPERAND.match(before) or before == ")"
        if is_name or (follows_operand and (_OPERAND.match(after) or after == "(")):
            found |= {filled[start][0], index}
    return found

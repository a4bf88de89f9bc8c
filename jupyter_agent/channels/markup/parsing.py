"""Markdown as the blocks of a chat message."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token

from ...tools.clipping import encodable
from . import tables, unfinished
from .blocks import Block, Code, Line, Span, embolden
from .inline import lines_of, tidy
from .unwrapping import unwrap

_MAX_NESTING = 24
_MAX_INDENT = 6
_INDENT = "    "
_BULLETS = "•◦▪"
_RULE = "─" * 12
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_BREAK_TAG = re.compile(r"<br ?/?>", re.I)
_CELL_EDGE = re.compile(r"(?<!\\)\|")


def parse(markdown: str, *, growing: bool = False) -> list[Block]:
    """`growing` says that the text may stop anywhere, because more of it is to come."""
    text = encodable(markdown).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = unwrap(unfinished.whole_lines(text) if growing else text, growing)
    tokens = _parser().parse(text)
    last = next((token for token in reversed(tokens) if token.nesting >= 0), None)
    if growing and last and last.type == "inline" and tokens[-1].type != "table_close":
        last.content = unfinished.mended(last.content)
    return _Reader(text).read(iter(tokens))


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return True  # `links` decides, and keeps the label of a link that it refuses


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "maxNesting": _MAX_NESTING})
    # A link's definition would reach back into messages already sent, so it stays as text.
    parser.enable(["table", "strikethrough"]).disable("reference")
    parser.core.ruler.disable("inline")  # run by `_inline`, once the last paragraph is mended
    parser.block.ruler.before("blockquote", "too_deep", _too_deep)
    return parser


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser drops whatever is nested past its limit, so nesting stops short of that."""
    return state.level >= _MAX_NESTING - 2 and paragraph(state, start, end, silent)


def _inline(source: str) -> list[list[Span]]:
    parser = _parser()
    return lines_of(parser.inline.parse(source, parser, {}, []))


@dataclass
class _List:
    number: int | None  # of the next item


class _Reader:
    """Flattens the tree. Each block depends only on the text up to its own end."""

    def __init__(self, text: str) -> None:
        self._source = text.split("\n")
        self._blocks: list[Block] = []
        self._lists: list[_List] = []
        self._quotes = 0
        self._bullet = ""  # of an item that has no line yet
        self._gap = False

    def read(self, tokens: Iterator[Token]) -> list[Block]:
        for token in tokens:
            if token.map and token.map[0] and not self._source[token.map[0] - 1].strip("> \t"):
                self._gap = True
            self._take(token, tokens)
        return self._blocks

    def _take(self, token: Token, rest: Iterator[Token]) -> None:
        match token.type:
            case "paragraph_open":
                self._paragraph(next(rest).content)
            case "heading_open":
                self._gap = True
                for spans in _inline(next(rest).content):
                    self._add(Line(tuple(embolden(spans)), heading=True))
            case "fence" | "code_block" if token.content.strip():
                language = token.info.strip().partition(" ")[0]
                self._add(Code(token.content.removesuffix("\n"), language))
            case "hr":
                self._add(Line((Span(_RULE),)))
            case "table_open":
                for block in self._table(token, rest):
                    self._add(block)
            case "blockquote_open" | "blockquote_close":
                self._quotes += token.nesting
            case "bullet_list_open" | "ordered_list_open":
                self._show_bullet()
                start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
                self._lists.append(_List(start))
            case "bullet_list_close" | "ordered_list_close":
                self._lists.pop()
            case "list_item_open":
                self._open_item()
            case "list_item_close":
                self._show_bullet()

    def _paragraph(self, source: str) -> None:
        if self._bullet and (box := _BOXES.get(source[:4])):
            self._bullet = self._bullet + box if self._bullet[0].isdigit() else box
            source = source[4:]
        for spans in _inline(source):
            self._add(Line(tuple(spans)))

    def _open_item(self) -> None:
        current = self._lists[-1]
        if current.number is None:
            self._bullet = _BULLETS[(len(self._lists) - 1) % len(_BULLETS)] + " "
        else:
            self._bullet = f"{current.number}. "
            current.number += 1

    def _show_bullet(self) -> None:
        """For an item that does not begin with text."""
        if self._bullet:
            self._add(Line(()))

    def _add(self, block: Block) -> None:
        if isinstance(block, Code):
            self._show_bullet()
            block = Code(block.text, block.language, self._gap)
        else:
            indent = _INDENT * min(len(self._lists) - bool(self._bullet), _MAX_INDENT)
            lead, gap = indent + self._bullet + block.lead, self._gap or block.gap
            block = replace(block, lead=lead, quoted=self._quotes > 0, gap=gap)
        self._blocks.append(block)
        self._bullet, self._gap = "", False

    def _table(self, opening: Token, rest: Iterator[Token]) -> list[Block]:
        rows: list[list[list[Span]]] = []
        aligns: list[str] = []
        while (token := next(rest)).type != "table_close":
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "th_open":
                aligns.append(str(token.attrs.get("style", "")).partition(":")[2])
            elif token.type == "inline":
                lines = _inline(_cell_source(token.content))
                rows[-1].append(tidy([span for line in lines for span in line]))
        source = self._source[slice(*opening.map or (0, 0))]
        # The parser drops the cells past the header's, as after a pipe in a cell's code.
        if any(len(_CELL_EDGE.findall(line.strip("> \t|"))) >= len(aligns) for line in source):
            return [Code("\n".join(source))]
        return tables.lay_out(rows, aligns)


def _cell_source(source: str) -> str:
    """A cell holds one line, so models break it with a tag."""
    return source if "`" in source else _BREAK_TAG.sub(" ", source)

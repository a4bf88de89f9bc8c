"""All output passes through here, so that no text can act on the terminal."""

import json
import os
import re
import sys
import unicodedata
from collections.abc import Sequence
from typing import Literal, TextIO

from ..tools.clipping import code_point, revealed

Style = Literal["", "bold", "dim", "red", "green", "yellow"]

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}
# Controls other than tab and newline, direction overrides, and halves of surrogate pairs.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Prose that can neither move the cursor nor reorder the line."""
    return _ACTIVE.sub(lambda match: code_point(match[0]), text)


def visible(line: str) -> str:
    """One line in which every character shows, for what a person is asked to approve."""
    return revealed(line).replace("\n", code_point("\n"))


class Output:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._colour = stream.isatty() and not plain
        # None for a file or a pipe, where lines stay whole.
        self.columns = _columns(stream) if os.environ.get("TERM") != "dumb" else None

    def write(self, text: str, style: Style = "") -> None:
        text = inert(text)
        if text and style and self._colour:
            text = f"\x1b[{_CODES[style]}m{text}\x1b[0m"
        self._write_raw(text)

    def _write_raw(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()

    def line(self, text: str = "", style: Style = "") -> None:
        self.write(text, style)
        self.write("\n")

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str | None]]) -> None:
        cells = [[visible(cell or "-") for cell in row] for row in (header, *rows)]
        widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
        for index, row in enumerate(cells):
            padded = (c + " " * (w - _width(c)) for c, w in zip(row, widths, strict=True))
            self.line("  ".join(padded).rstrip(), "" if index else "dim")


class Flow:
    """Prose that breaks between words. Each piece shows at once, so a word may have to move."""

    def __init__(self, out: Output) -> None:
        self._out = out
        self._line, self._in_code = "", False  # the line's first characters, to know a fence
        self._word: list[str] = []
        self._column = self._start = 0  # of the cursor, and of the word

    def write(self, text: str) -> None:
        text = inert(text)
        if columns := self._out.columns:
            text = "".join(self._place(character, columns - 1) for character in text)
        self._out._write_raw(text)

    def _place(self, character: str, room: int) -> str:
        if character == "\n":
            self._in_code ^= self._line.startswith("```")
            self._line, self._word, self._column, self._start = "", [], 0, 0
            return character
        self._line = (self._line + character).lstrip()[:3]
        shown = self._column - self._start
        self._column += 8 - self._column % 8 if character == "\t" else _width(character)
        if character.isspace():
            self._word, self._start, shown = [], self._column, 0
        else:
            self._word.append(character)
        # Code, and a word longer than the line such as a link, stay fit to be copied.
        if self._column <= room or self._in_code or not self._start:
            return character
        self._column, self._start = self._column - self._start, 0
        return "\b \b" * shown + "\n" + "".join(self._word)


def _columns(stream: TextIO) -> int | None:
    return max(os.get_terminal_size(stream.fileno()).columns or 80, 20) if stream.isatty() else None


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def stdout() -> Output:
    return Output(sys.stdout)


def stderr() -> Output:
    return Output(sys.stderr)


def print_json(value: object) -> None:
    """One line of ASCII."""
    print(json.dumps(value), flush=True)


def report(as_json: bool, value: object, text: str) -> None:
    """The result of a verb that has one line to say."""
    if as_json:
        print_json(value)
    else:
        stdout().line(text)

"""Searches text files for a regular expression, within a time and a size. All of it blocks."""

import math
import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

import regex

from ..errors import AgentError
from .clipping import count, shorten, size
from .paths import Paths, Place, is_notebook
from .reading import BLOCK, MOST_BYTES, NOT_TEXT, as_text, is_binary, open_regular

SECONDS = 10
MOST_MATCHES = 200
MOST_IN_A_FILE = 20
LONGEST_PATTERN = 1000

_INSTALLED = ("node_modules", "__pycache__", "site-packages")
_REPEAT = re.compile(r"([)\s]?)\{\s*(\d+)")


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Unlike `re`, `regex` can give up a match in time, and lets other threads run meanwhile."""
    if not 0 < len(pattern) <= LONGEST_PATTERN:
        raise AgentError(f"A pattern must have 1 to {LONGEST_PATTERN:,} characters.")
    # Compiling writes counted repeats out in full, with no time limit. Those of groups can nest.
    repeats = [(bool(group), max(1, int(times))) for group, times in _REPEAT.findall(pattern)]
    nested = math.prod(times for group, times in repeats if group)
    if nested * max(1, sum(times for group, times in repeats if not group)) > 100_000:
        raise AgentError("The pattern's repeat counts are too large.")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, ValueError, KeyError, RecursionError) as fault:
        raise AgentError(f"The pattern is not a regular expression: {fault}.") from None


class Search:
    """One search. Names in its report start at `origin`, so they can be given to a file tool."""

    def __init__(
        self, pattern: regex.Pattern[str], paths: Paths, origin: Path, clock: Callable[[], float]
    ) -> None:
        self._pattern = pattern
        self._paths = paths
        self._origin = origin
        self._clock = clock
        self._deadline = clock() + SECONDS
        self._searched = 0
        self._skipped: dict[str, list[Path]] = {}

    def run(self, place: Place) -> str:
        lines: list[str] = []
        notes: list[str] = []
        room = MOST_BYTES - 2000
        try:
            for line in self._matches(place):
                room -= size(line) + 1
                if room < 0 or len(lines) == MOST_MATCHES:
                    notes.append("[There are more matches. Narrow the pattern or the path.]")
                    break
                lines.append(line)
        except (TimeoutError, MemoryError):
            notes.append(f"[Stopped unfinished after {SECONDS} s. Simplify the pattern or path.]")
        for kind, files in self._skipped.items():
            names = shorten(", ".join(map(self._name, files[:5])), 200)
            rest = f" and {len(files) - 5:,} more" if len(files) > 5 else ""
            notes.append(f"[Not searched, {kind}: {names}{rest}]")
        return "\n".join((lines or [f"No match in {count(self._searched, 'file')}."]) + notes)

    def _time_left(self) -> float:
        if (left := self._deadline - self._clock()) <= 0:
            raise TimeoutError
        return left

    def _name(self, file: Path) -> str:
        near = file.is_relative_to(self._origin)
        return str(file.relative_to(self._origin) if near else file)

    def _skip(self, kind: str, file: Path) -> None:
        self._skipped.setdefault(kind, []).append(file)

    def _matches(self, place: Place) -> Iterator[str]:
        if not place.file.is_dir():
            yield from self._in_file(place.file, place.file)
            return
        for file, target in self._walk(place):
            try:
                for number, line in enumerate(self._in_file(file, target)):
                    if number == MOST_IN_A_FILE:
                        yield f"{self._name(file)}: more matches; search this file alone for them"
                        break
                    yield line
            except TimeoutError:
                raise
            except (OSError, AgentError):
                self._skip("binary or unreadable", file)

    def _walk(self, place: Place) -> Iterator[tuple[Path, Path]]:
        """Each file and what it resolves to, the shallow ones first."""
        folders, seen = deque([(place.file, place.file)]), {place.file}
        while folders:
            folder, real = folders.popleft()
            try:
                with os.scandir(real) as found:
                    entries = sorted(found, key=lambda entry: entry.name)
            except OSError:
                self._skip("binary or unreadable", folder)
                continue
            for entry in entries:
                self._time_left()
                file = folder / entry.name
                target = Path(os.path.realpath(entry) if entry.is_symlink() else entry.path)
                if entry.name.startswith(".") or not self._paths.covers(place, target):
                    self._skip("hidden or guarded", file)
                elif not os.path.exists(entry):  # such as a loop, which `realpath` cannot resolve
                    self._skip("binary or unreadable", file)
                elif entry.name in _INSTALLED:
                    self._skip("installed or generated", file)
                elif os.path.isdir(target):
                    if target not in seen:
                        seen.add(target)
                        folders.append((file, target))
                elif is_notebook(file) or is_notebook(target):
                    self._skip("notebooks (use read_notebook's search)", file)
                else:
                    yield file, target

    def _in_file(self, file: Path, target: Path) -> Iterator[str]:
        name = shorten(self._name(file), 500)
        with open_regular(target, name) as stream, as_text(stream) as source:
            if is_binary(stream):
                raise AgentError(f"{name} {NOT_TEXT}.")
            self._searched += 1
            number = 1
            while block := source.read(BLOCK):
                text = block + source.readline(BLOCK)
                counted = 0
                for start, excerpt in self._in_text(text):
                    number += text.count("\n", counted, start)
                    counted = start
                    yield f"{name}:{number}: {excerpt}"
                number += text.count("\n", counted)

    def _in_text(self, text: str) -> Iterator[tuple[int, str]]:
        position = 0
        while position < len(text):
            match = self._pattern.search(text, position, concurrent=True, timeout=self._time_left())
            if not match or (match.start() == len(text) and text.endswith("\n")):
                return
            line = text.rfind("\n", 0, match.start()) + 1
            position = text.find("\n", match.start()) + 1 or len(text)
            start = max(line, match.start() - 80)
            excerpt = shorten(text[start:position].rstrip(), size(text[start : start + 240]))
            yield match.start(), ("…" if start > line else "") + excerpt

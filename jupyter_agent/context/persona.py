"""The user's SOUL.md, which gives the agent its name, role, voice and mandate."""

import asyncio
import contextlib
import re
from itertools import pairwise
from logging import Logger
from pathlib import Path

from ..approvals.soul import SOUL, is_heading
from ..sessions.records import Session
from ..templates import fill

LARGEST = 32_000  # bytes, since every request carries it
_COMMENT = re.compile(r"<!--.*?(-->|$)", re.DOTALL)


def essence(markdown: str) -> str:
    """Without comments, the scaffold's empty sections, or the approvers, who are the gate's."""
    text = _COMMENT.sub("", markdown)
    lines = text.split("\n")
    scaffold = fill("context/scaffold.md").split("\n")
    if all(line.strip() in scaffold for line in lines):
        return ""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().parse(text)
    headings = [
        (token.map[0], token.map[1], token.tag, title.content)
        for token, title in pairwise(tokens)
        if token.type == "heading_open" and token.map
    ]
    hidden: set[int] = set()
    for index, (start, body, level, title) in enumerate(headings):
        end = next((other[0] for other in headings[index + 1 :] if other[2] <= level), len(lines))
        is_empty = lines[start].strip() in scaffold and not "".join(lines[body:end]).strip()
        if is_empty or is_heading(title):
            hidden.update(range(start, end))
    return "\n".join(line for n, line in enumerate(lines) if n not in hidden).strip()


class Persona:
    def __init__(self, home: Path, log: Logger) -> None:
        self._file, self._log = home / SOUL, log
        self._problem = ""

    async def lay_scaffold(self) -> None:
        def lay() -> None:
            with contextlib.suppress(OSError), self._file.open("x", encoding="utf-8") as stream:
                stream.write(fill("context/scaffold.md") + "\n")

        await asyncio.to_thread(lay)

    async def instructions(self, session: Session) -> str:
        """It is read for each turn, so an edit holds from the next."""
        try:
            soul, problem = await asyncio.to_thread(self._read), ""
        except (OSError, ValueError) as error:
            soul, problem = "", str(error)
        if problem and problem != self._problem:
            self._log.warning("Jupyter Agent leaves %s out: %s", self._file, problem)
        self._problem = problem
        return fill("context/persona.md", soul=soul) if soul else ""

    def _read(self) -> str:
        if not self._file.exists():
            return ""
        if self._file.stat().st_size > LARGEST:
            raise ValueError(f"it is over {LARGEST // 1000} KB")
        return essence(self._file.read_text(encoding="utf-8-sig"))

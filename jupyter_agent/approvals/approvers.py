"""Who, besides the owner, may answer which request."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from logging import Logger
from pathlib import Path

from ..people import Person
from ..tools.protocol import Proposal

SOUL = "SOUL.md"
CATCH_ALL = {"anything", "any", "all", "default", "*", "catchall", "everything"}
MATCHED = 20_000  # characters of a call's code; a word after them matches no scope
LARGEST_SOUL = 100_000

# With words that every call has, which would make any scope match.
_STOP_TEXT = (
    "a about also an and are as at be by can do else every for from has if in into is it its may"
    " of on only or other over related so such than that the their them then these they this those"
    " to under up when which with approve approves approver approval approvals request requests"
    " call calls run runs running use uses add stuff things"
)
_STOP_WORDS = set(_STOP_TEXT.split())
_EXCEPTION = re.compile(
    r"\b(except\w*|exclu\w*|but|not?|non|never|without|unless|apart|aside|besides|bar|barring"
    r"|minus|other than|dont|cannot)\b|n['\u2019]t\b"
)
_WORD = re.compile(r"[^\W_]+")
_ENTRY = re.compile(r"[*_`]*(?:<@!?([^|>\s]+)[^>]*>|@?([^\s:*`]+))[*_`]*\s*(?::(.*))?")


@dataclass(frozen=True)
class Approver:
    id: str
    stems: frozenset[str]
    is_catch_all: bool


def parse_entry(line: str) -> Approver | None:
    """`<id or mention>: <scope>`. An exception cannot be matched by words, so it is not read."""
    match = _ENTRY.fullmatch(line.strip())
    if not match or match[3] is None:
        return None
    scope = match[3].casefold().replace("catch-all", "catchall")
    if _EXCEPTION.search(scope):
        return None
    # "any SQL query" is about SQL. A catch-all is one only where nothing narrows it.
    items = [_words(item) or set(item.split()) & {"*"} for item in re.split("[,;]", scope)]
    catches = [words <= CATCH_ALL for words in items if words]
    is_catch_all = any(catches)
    if is_catch_all and not catches[-1]:  # what follows "anything," can only take from it
        return None
    return Approver(
        (match[1] or match[2]).casefold(), _stems(_words(scope) - CATCH_ALL), is_catch_all
    )


@functools.lru_cache(maxsize=1)
def section_lines(markdown: str) -> tuple[str, ...]:
    """The lines under `## Approvers`, without list marks, comments or fenced examples."""
    from markdown_it import MarkdownIt

    lines: list[str] = []
    level, heading = None, None
    for token in MarkdownIt().parse(markdown):
        if token.type == "heading_open":
            heading = token.tag
        elif token.type == "inline" and heading:
            if token.content.strip(" :").casefold() == "approvers":
                level = heading
            elif level and heading <= level:
                level = None
            heading = None
        elif token.type == "inline" and level:
            lines += re.sub(r"(?s)<!--.*?(-->|$)", "", token.content).splitlines()
    return tuple(line for line in lines if line.strip())


def stems_of(tool: str, proposal: Proposal) -> frozenset[str]:
    """Of the real call. Only a plan is judged by what the model says of it."""
    if plan := proposal.plan:
        texts = [plan.summary, plan.category, *plan.tools, *plan.files]
    else:
        code = _without_comments(proposal.code[:MATCHED], proposal.language)
        texts = [tool, proposal.title, proposal.path or "", proposal.notebook or "", code]
    return _stems(_words(" ".join(texts)))


def _without_comments(code: str, language: str) -> str:
    """A comment is the model's word, and does nothing."""
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, is_token_subtype
    from pygments.util import ClassNotFound

    try:
        tokens = get_lexer_by_name(language).get_tokens(code)
    except ClassNotFound:
        return code
    return "".join(text for kind, text in tokens if not is_token_subtype(kind, Comment))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold())) - _STOP_WORDS


def _stems(words: Iterable[str]) -> frozenset[str]:
    import snowballstemmer

    return frozenset(snowballstemmer.stemmer("english").stemWords(list(words)))


class Approvers:
    """The list is read at each answer, so an edit holds at once."""

    def __init__(self, home: Path, setting: Sequence[str], log: Logger) -> None:
        self._soul, self._setting, self._log = home / SOUL, setting, log
        self._warned: set[str] = set()

    def may_approve(self, person: Person, tool: str, proposal: Proposal) -> bool:
        if person.is_owner:
            return True
        entries = [entry for entry in self.read()[0] if entry.id == person.id.casefold()]
        if any(entry.is_catch_all for entry in entries):
            return True
        if not entries or proposal.caution:
            return False
        stems = stems_of(tool, proposal)
        return any(entry.stems & stems for entry in entries)

    def read(self) -> tuple[list[Approver], list[str]]:
        """The approvers, and what could not be read. A fault never widens the list."""
        try:
            lines, source = self._soul_lines(), str(self._soul)
        except (OSError, ValueError) as error:
            return [], self._warn([f"{self._soul} must be UTF-8 text, and cannot be read: {error}"])
        if not lines:
            lines = [line if ":" in line else f"{line}: anything" for line in self._setting]
            source = "the approvers setting"
        entries = {line: parse_entry(line) for line in lines}
        problems = [
            f"{line[:80]!r} in {source} is left out. Write `ID: scope`, with no exceptions."
            for line, entry in entries.items()
            if entry is None
        ]
        return list(filter(None, entries.values())), self._warn(problems)

    def _soul_lines(self) -> Sequence[str]:
        try:
            if self._soul.stat().st_size > LARGEST_SOUL:
                raise ValueError("it is over 100 KB")
            return section_lines(self._soul.read_text(encoding="utf-8-sig"))
        except FileNotFoundError:
            return []

    def _warn(self, problems: list[str]) -> list[str]:
        for problem in set(problems) - self._warned:
            self._log.warning("Jupyter Agent: %s", problem)
        self._warned = set(problems)
        return problems

"""Which addresses become links, and which labels may stand for them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .blocks import Span, Style

# No user name before the host: "https://bank.example@evil.example" reads as the wrong site.
_SAFE = re.compile(r"https?://[^\s/?#@\\<>|`]+(?:[/?#][^\s<>|`]*)?|mailto:[^\s<>|`]+", re.I)
_BARE = re.compile(r"(?<![A-Za-z0-9])https?://[^\s<>|`\"\u2013-\u201f\u3000-\u303f\uff00-\uff65]+")
_ADDRESS = re.compile(r"\w[.\u3002][^\W\d]{2}|\d\.\d+\.\d+\.\d|://|@|^\s*#[^\W\d]")
_PREFIX = re.compile(r"^(?:https?://|mailto:)?(?:www\.)?")
_CLOSERS = {")": "(", "]": "[", "}": "{"}


def link(label: Sequence[Span], url: str, styles: frozenset[Style]) -> list[Span]:
    """A link, or else its label with the address spelled out beside it."""
    text = "".join(span.text for span in label).strip()
    if not _SAFE.fullmatch(url):
        # Nobody can read a picture's bytes, or follow an anchor of a page that is not there.
        if not url or url.startswith(("data:", "#")):
            return list(label)
        return _beside(label, Span(url, styles, code=True))
    if not text or _poses(text, url):
        return _beside(label, Span(url, styles, url=url))
    return [Span(text, frozenset.intersection(*(span.styles for span in label)), url=url)]


def unlinked(span: Span) -> list[Span]:
    """For a link that is too long for any message."""
    return _beside([replace(span, url=None)], Span(span.url or "", span.styles, code=True))


def find_links(span: Span) -> Iterator[Span]:
    """Plain text, with each address in it as a link, so that no split or style cuts into one."""
    start = 0
    for match in _BARE.finditer(span.text):
        url = _trimmed(match[0])
        if match.start() > start:
            yield Span(span.text[start : match.start()], span.styles)
        yield from link((), url, span.styles)
        start = match.start() + len(url)
    if start < len(span.text):
        yield Span(span.text[start:], span.styles)


def _beside(label: Sequence[Span], address: Span) -> list[Span]:
    if "".join(span.text for span in label).strip() in ("", address.text):
        return [address]
    return [*label, Span(" (", address.styles), address, Span(")", address.styles)]


def _poses(label: str, url: str) -> bool:
    """Whether the label reads as an address or a mention, and is not the link's own."""
    shown = "".join(
        character
        for character in unicodedata.normalize("NFKC", label)
        if unicodedata.category(character) not in ("Cf", "Mn")
    )
    target = _plain(url)
    return bool(_ADDRESS.search(shown)) and _plain(label) not in (target, target.partition("/")[0])


def _plain(address: str) -> str:
    return _PREFIX.sub("", address.lower()).rstrip("/")


def _trimmed(url: str) -> str:
    """Without the punctuation of the sentence around it."""
    spare = {closer: url.count(closer) - url.count(opener) for closer, opener in _CLOSERS.items()}
    end = len(url)
    while (last := url[end - 1]) in ".,;:!?'*_~" or spare.get(last, 0) > 0:
        spare[last] = spare.get(last, 0) - 1
        end -= 1
    return url[:end]

"""Reads a page of a text file or of a folder, or an image. All of it blocks."""

import io
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TextIO

from ..errors import AgentError, TooLarge
from .clipping import count, encodable, encode, size
from .protocol import Result

MOST_BYTES = 16_000
LARGEST_IMAGE = 50_000_000
BLOCK = 1 << 20
NOT_TEXT = "is binary, or text that is not UTF-8 (such as UTF-16)"

_PAGE_BYTES = MOST_BYTES - 400
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")


def open_regular(file: Path, name: str) -> BinaryIO:
    """Open a resolved path. A FIFO would block for ever, and a device may never end."""
    mode = file.stat().st_mode
    if not stat.S_ISREG(mode):
        kind = "a folder" if stat.S_ISDIR(mode) else "a pipe, a socket or a device"
        raise AgentError(f"{name} is {kind}, not a regular file.")
    return open(
        file, "rb", opener=lambda p, flags: os.open(p, flags | os.O_NONBLOCK | os.O_NOFOLLOW)
    )


def is_binary(stream: BinaryIO) -> bool:
    start = stream.read(8192)
    stream.seek(0)
    return b"\0" in start or start.startswith(b"%PDF-")


def as_text(stream: BinaryIO) -> TextIO:
    """The file as a model reads it, with no BOM and with plain line ends."""
    return io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")


def read(file: Path, name: str, offset: int, limit: int | None) -> Result:
    if file.is_dir():
        return Result(_folder(file, name, offset, limit))
    with open_regular(file, name) as stream:
        length = os.fstat(stream.fileno()).st_size
        if file.suffix.lower() in _IMAGES:
            return _image(stream, name, length)
        if is_binary(stream):
            raise AgentError(f"{name} ({count(length, 'byte')}) {NOT_TEXT}. Read it with code.")
        with as_text(stream) as source:
            passed, rest = _skip_lines(source, offset - 1)
            # This is more than a page, so a line that it cuts short never passes for a whole one.
            lines = io.StringIO(rest + source.read(MOST_BYTES))
    text = _page(lines, offset, limit, "Lines", f"a file of {count(length, 'byte')}")
    if text is None and offset > 1:
        raise AgentError(f"{name} has only {count(passed, 'line')}.")
    if text and "\ufffd" in text:
        text += "\n[\ufffd stands for bytes that are not UTF-8.]"
    return Result("[empty file]" if text is None else text)


def _image(stream: BinaryIO, name: str, length: int) -> Result:
    from .images import prepare

    if length > LARGEST_IMAGE:
        raise TooLarge(f"{name} is over {LARGEST_IMAGE // 1_000_000} MB, too large to show.")
    try:
        image, words = prepare(stream.read())
    except AgentError as fault:
        raise AgentError(f"{name} cannot be shown: {fault}.") from None
    return Result(f"[image: {words}]", (image,))


def _folder(folder: Path, name: str, offset: int, limit: int | None) -> str:
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: (entry.name.startswith("."), entry.name))
    total = f"{len(entries):,}"
    text = _page(map(_entry, entries[offset - 1 :]), offset, limit, "Entries", total)
    if text is None and offset > 1:
        raise AgentError(f"{name} has only {total} entries.")
    return text or "[empty folder]"


def _entry(entry: os.DirEntry[str]) -> str:
    """Of what may be guarded, a hidden file or a link's target, this tells only the name."""
    name = encodable(entry.name).replace("\n", "\\n")
    if entry.is_symlink():
        return f"{name} (link)\n"
    if entry.is_dir():
        return f"{name}/\n"
    return f"{name}\n" if name[0] == "." else f"{name} ({count(entry.stat().st_size, 'byte')})\n"


def _skip_lines(source: TextIO, lines: int) -> tuple[int, str]:
    """Read past that many lines, in blocks. Gives how many there were, and what was read beyond."""
    passed, ended = 0, True
    while passed < lines and (block := source.read(BLOCK)):
        found = block.count("\n")
        if passed + found >= lines:
            return lines, block.split("\n", lines - passed)[-1]
        passed, ended = passed + found, block.endswith("\n")
    return passed + (not ended), ""


def _page(lines: Iterator[str], first: int, limit: int | None, noun: str, of: str) -> str | None:
    kept: list[str] = []
    room = _PAGE_BYTES
    for line in lines:
        room -= size(line)
        if room < 0 and not kept:
            start = encode(line)[:_PAGE_BYTES].decode(errors="ignore")
            return (
                f"{start}\n[Line {first:,} of {of} is cut here. Read the rest of it with code, "
                f"or go on with offset={first + 1}.]"
            )
        if room < 0 or len(kept) == limit:
            last = first + len(kept) - 1
            return f"{''.join(kept)}[{noun} {first}-{last} of {of}. Go on with offset={last + 1}.]"
        kept.append(line)
    return "".join(kept) if kept else None

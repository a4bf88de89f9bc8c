"""Runs Jupyter's own contents manager in a thread, where it parses, validates and signs."""

import asyncio
import concurrent.futures
import contextlib
import copy
import hashlib
import io
import os
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from jupyter_server.services.contents.filemanager import AsyncFileContentsManager
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from ..atomic import replace_file

T = TypeVar("T")


@dataclass(frozen=True)
class Stamp:
    """A cheap sign that a file has changed."""

    modified: object
    size: int | None


def stamp(status: os.stat_result) -> Stamp:
    return Stamp((status.st_mtime_ns, status.st_ino), status.st_size)


def is_stock(contents: Any) -> bool:
    """A subclass may hold things that belong to the event loop, so it stays there."""
    return type(contents) in (AsyncLargeFileManager, AsyncFileContentsManager)


async def in_thread(
    contents: Any, work: Callable[[Any], Awaitable[T]], last_check: Callable[[], None]
) -> T:
    """Give `work` a copy of the manager. `last_check` runs just before a file is replaced.

    After a save, the copy's `written` has the stamp and hash of our own bytes, where they are
    known. A later look at the file could take another program's write for ours.
    """
    loop = asyncio.get_running_loop()
    twin = copy.copy(contents)
    twin.emit = lambda data: loop.call_soon_threadsafe(contents.emit, data)
    twin.notary = copy.copy(contents.notary)
    twin.notary.secret = contents.notary.secret
    twin.notary.store = _Signatures(contents.notary, loop)

    @contextlib.contextmanager
    def atomic_writing(os_path: str, encoding: str) -> Iterator[io.TextIOBase]:
        # Jupyter writes in place. A reader that meets the half-written file takes it for a
        # crashed save and restores the old one, and we write far more often than a person does.
        text = io.StringIO(newline="\n")
        yield text
        file, data = Path(os.path.realpath(os_path)), text.getvalue().encode(encoding)
        with contents.perm_to_403(os_path):
            if contents.use_atomic_writing and _is_replaceable(file):
                hash = hashlib.new(contents.hash_algorithm, data).hexdigest()
                twin.written = stamp(replace_file(file, data, last_check)), hash
                return
        last_check()
        # Jupyter puts the old file back only if the failure comes before its own flush.
        with (
            contents.atomic_writing(os_path, text=False) as stream,
            open(stream.fileno(), "wb", closefd=False) as flushed,
        ):
            flushed.write(data)

    def run_post_save_hooks(model: Any, os_path: str) -> None:
        before = stamp(os.stat(os_path))
        contents.run_post_save_hooks(model, os_path)
        if stamp(os.stat(os_path)) != before:
            twin.written = None

    twin.atomic_writing, twin.run_post_save_hooks = atomic_writing, run_post_save_hooks
    twin.written = None

    async def run() -> T:
        return await work(twin)

    return await asyncio.to_thread(asyncio.run, run())


def _is_replaceable(file: Path) -> bool:
    """Whether a new file can take its place with nothing lost: owner, hard links, or a refusal."""
    if not file.exists():
        return True
    status = file.stat()
    is_ours = not hasattr(os, "geteuid") or os.geteuid() in (0, status.st_uid)
    return (
        is_ours
        and status.st_nlink == 1
        and os.access(file, os.W_OK)
        and os.access(file.parent, os.W_OK)
    )


class _Signatures:
    """The notary's store, whose SQLite connection may be used only on the loop's thread."""

    def __init__(self, notary: Any, loop: asyncio.AbstractEventLoop) -> None:
        self._notary, self._loop = notary, loop

    def __getattr__(self, name: str) -> Callable[..., Any]:
        async def call(*arguments: Any) -> Any:
            return getattr(self._notary.store, name)(*arguments)

        def wait(*arguments: Any) -> Any:
            answer = asyncio.run_coroutine_threadsafe(call(*arguments), self._loop)
            # A thread that waited for a loop that has stopped would keep the process from ending.
            while self._loop.is_running() and not answer.done():
                concurrent.futures.wait([answer], timeout=0.1)
            return answer.result(timeout=0)

        return wait

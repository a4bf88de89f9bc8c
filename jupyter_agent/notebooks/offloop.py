"""Runs Jupyter's own contents manager in a thread, where it parses, validates and signs."""

import asyncio
import contextlib
import copy
import io
import os
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from jupyter_server.services.contents.filemanager import AsyncFileContentsManager
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from ..atomic import replace_file

T = TypeVar("T")


def is_stock(contents: Any) -> bool:
    """A subclass may hold things that belong to the event loop, so it stays there."""
    return type(contents) in (AsyncLargeFileManager, AsyncFileContentsManager)


async def in_thread(
    contents: Any, work: Callable[[Any], Awaitable[T]], last_check: Callable[[], None]
) -> T:
    """Give `work` a copy of the manager. `last_check` runs just before a file is replaced."""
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
        file = Path(os.path.realpath(os_path))
        with contents.perm_to_403(os_path):
            if contents.use_atomic_writing and _is_replaceable(file):
                replace_file(file, text.getvalue().encode(encoding), last_check)
                return
        last_check()
        with contents.atomic_writing(os_path, encoding=encoding) as stream:
            stream.write(text.getvalue())

    twin.atomic_writing = atomic_writing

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

        return lambda *arguments: asyncio.run_coroutine_threadsafe(
            call(*arguments), self._loop
        ).result(timeout=60)

"""Work that nobody awaits: it is kept alive, its faults are logged, and it ends with the server."""

import asyncio
from collections.abc import Coroutine
from logging import Logger
from typing import Any, TypeVar

T = TypeVar("T")


class Background:
    def __init__(self, log: Logger) -> None:
        self.log = log
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.log.error("Jupyter Agent: a background task failed", exc_info=error)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

"""A notebook as an agent works on it, whoever keeps it: we, or jupyter-collaboration."""

from typing import Protocol

from .fields import Json
from .notebook import Cell, Notebook


class Document(Protocol):
    path: str  # follows a rename

    async def look(self) -> Notebook:
        """What the user sees, saved or not. Nothing changes."""

    async def settle(self, *, everything: bool = False) -> Notebook:
        """Take in the user's unsaved edits. Call it just before a change, and judge by its result.

        `everything` also asks tabs that have not yet said that they have edits.
        """

    async def insert(self, cell: Cell, after: str | None) -> None: ...

    async def move(self, id: str, after: str | None) -> None: ...

    async def delete(self, id: str) -> None: ...

    async def update(self, id: str, fields: Json, *, passing: bool = False) -> None:
        """Set fields of a cell, if it is still there. `metadata` is set key by key.

        A `passing` change, such as streaming output, need not survive a crash.
        """

    async def set_running(self, id: str, running: bool) -> None: ...

    async def flush(self) -> None:
        """Return once the file has every change."""

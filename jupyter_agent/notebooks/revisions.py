"""Numbers a live notebook's changes, so that a tab can be told just what it lacks."""

import itertools
import secrets
from collections.abc import Iterable

from .notebook import METADATA, ORDER, Notebook, Part, Patch

_OPTIONAL_FIELDS = ("attachments", "execution_count", "outputs")


class Revisions:
    def __init__(self, file_versions: list[str]) -> None:
        """The first version is the file's, so a tab that has the file is up to date."""
        self.number = 0
        self._first, self._epoch = file_versions, secrets.token_hex(4)
        self._changed: dict[Part, int] = {}  # the latest last

    @property
    def version(self) -> str:
        return f"{self._epoch}:{self.number}" if self.number else self._first[0]

    def advance(self, parts: Iterable[Part]) -> None:
        self.number += 1
        for part in parts:
            self._changed.pop(part, None)
            self._changed[part] = self.number

    def since(self, version: str) -> list[Part] | None:
        """None for a version that is not one of ours."""
        epoch, _, number = version.partition(":")
        if version in self._first:
            return list(self._changed)
        if epoch != self._epoch or not number.isdecimal() or len(number) > 18:
            return None
        newer = itertools.takewhile(
            lambda item: item[1] > int(number), reversed(self._changed.items())
        )
        return [part for part, _ in newer]


def patch_of(notebook: Notebook, parts: list[Part] | None) -> Patch:
    """These parts as they are now, or the whole notebook."""
    if parts is None:
        return Patch(list(notebook.cells.values()), list(notebook.cells), notebook.metadata)
    cells: dict[str, dict[str, object]] = {}
    for id, name in parts:
        if id in notebook.cells:
            cells.setdefault(id, {"id": id})[name] = notebook.cells[id].get(name)
    for id, change in cells.items():
        if "cell_type" in change:  # the tab may still hold an earlier cell that had this id
            cells[id] = dict.fromkeys(_OPTIONAL_FIELDS) | change | notebook.cells[id]
    return Patch(
        list(cells.values()),
        list(notebook.cells) if ORDER in parts else None,
        notebook.metadata if METADATA in parts else None,
    )

"""With jupyter-collaboration on, the shared document is the notebook, and only its room writes."""

import asyncio
from os.path import commonprefix
from typing import Any

from ..errors import Unavailable
from .fields import Json, dict_of
from .notebook import FIRST_MINOR_WITH_IDS, Cell, Notebook
from .storage import Storage


class SharedDocument:
    def __init__(
        self, path: str, collaboration: Any, storage: Storage, stopping: asyncio.Event
    ) -> None:
        self.path, self._stopping = path, stopping
        self._collaboration, self._storage = collaboration, storage
        self._shared: Any = None
        self._subscription: Any = None
        self._cells: dict[str, Cell] = {}  # converted once, and again only after a change
        self._order: list[str] | None = None
        self._is_changed = False

    async def look(self) -> Notebook:
        shared = await self._room()
        for index, id in enumerate(self._ids()):
            if id not in self._cells:
                self._cells[id] = {**shared.get_cell(index), "id": id}
        head = self._head().to_py()
        cells = {id: self._cells[id] for id in self._ids()}
        return Notebook(cells, dict_of(head.get("metadata")), int(head["nbformat_minor"]))

    async def settle(self, *, everything: bool = False) -> Notebook:
        return await self.look()

    async def insert(self, cell: Cell, after: str | None) -> None:
        shared = await self._edit()
        shared.ycells.insert(self._below(after), shared.create_ycell(cell))

    async def move(self, id: str, after: str | None) -> None:
        shared = await self._edit()
        order = (await self.look()).placing(id, after)
        old, cell = self._ids().index(id), self._cells[id]
        with shared.ydoc.transaction():
            del shared.ycells[old]
            shared.ycells.insert(order.index(id), shared.create_ycell(cell))

    async def delete(self, id: str) -> None:
        del (await self._edit()).ycells[self._ids().index(id)]

    async def update(self, id: str, fields: Json, *, passing: bool = False) -> None:
        shared = await self._edit()
        if id not in self._ids():
            return
        index = self._ids().index(id)
        cell = shared.ycells[index]
        if "outputs" in fields and cell["cell_type"] != "code":
            return
        if "source" in fields:
            _edit_text(cell["source"], fields["source"])
        with shared.ydoc.transaction():
            cell["metadata"].update(fields.get("metadata", {}))
            if "execution_count" in fields:
                cell["execution_count"] = fields["execution_count"]
            if "outputs" in fields:
                _edit_outputs(cell["outputs"], fields["outputs"])

    async def set_running(self, id: str, running: bool) -> None:
        shared = await self._room()
        if id in self._ids():
            cell = shared.ycells[self._ids().index(id)]
            cell["execution_state"] = "running" if running else "idle"

    async def flush(self) -> None:
        self._is_changed, is_changed = False, self._is_changed
        for room in list(self._collaboration.ywebsocket_server.rooms.values()):
            # The room saves a second after the last change; this is what its Save command calls.
            if is_changed and room.ydoc is self._shared.ydoc and (saving := room._save_to_disc()):
                await asyncio.wait([saving])

    async def _room(self) -> Any:
        """Asked for each time, because a room closes a minute after its last tab."""
        if self._stopping.is_set():  # a room that opens now would keep the process from ending
            raise Unavailable("The Jupyter server is shutting down.")
        await self._storage.check(self.path)
        where = {
            "path": self.path,
            "content_type": "notebook",
            "file_format": "json",
            "copy": False,
        }
        shared = await self._collaboration.get_document(**where)
        if shared is None:
            await self._storage.read(self.path, None)  # explains a file that cannot be read
            shared = await self._collaboration.get_document(**where, create=True)
        if shared is not self._shared:
            self._shared, self._cells, self._order = shared, {}, None
            self._subscription = shared.ycells.observe_deep(self._changed)
        return shared

    async def _edit(self) -> Any:
        shared = await self._room()
        self._is_changed = True
        if self._head()["nbformat_minor"] < FIRST_MINOR_WITH_IDS:
            self._head()["nbformat_minor"] = FIRST_MINOR_WITH_IDS
        return shared

    def _head(self) -> Any:
        from pycrdt import Map

        return self._shared.ydoc.get("meta", type=Map)

    def _ids(self) -> list[str]:
        if self._order is None:
            self._order = [cell["id"] for cell in self._shared.ycells]
        return self._order

    def _below(self, after: str | None) -> int:
        return 0 if after is None else self._ids().index(after) + 1

    def _changed(self, events: list[Any]) -> None:
        for event in events:
            if event.path:
                touched = [self._shared.ycells[event.path[0]]]
            else:
                touched = [cell for step in event.delta for cell in step.get("insert", ())]
            if not event.path or (len(event.path) == 1 and "id" in event.keys):
                self._order = None
            for cell in touched:
                self._cells.pop(cell["id"], None)


def _edit_text(text: Any, new: str) -> None:
    """Change only the middle that differs, so that others' cursors and typing survive."""
    old = str(text)
    start = _same_start(old, new)
    end = _same_start(old[start:][::-1], new[start:][::-1])
    # pycrdt counts in UTF-8 bytes.
    first, last = len(old[:start].encode()), len(old[: len(old) - end].encode())
    with text.doc.transaction():
        if last > first:
            del text[first:last]
        text.insert(first, new[start : len(new) - end])


def _same_start(one: str, other: str) -> int:
    return len(commonprefix([one, other]))  # noqa: RUF071 - characters are what we want


def _edit_outputs(shared: Any, outputs: list[Json]) -> None:
    """Keep what is the same, since every change stays in the room's history."""
    from pycrdt import Map, Text

    same = 0
    for old, new in zip(shared.to_py(), outputs, strict=False):
        if old != new:
            if "text" not in new or {**old, "text": new["text"]} != new:
                break
            if not new["text"].startswith(old["text"]):
                break
            text = shared[same]["text"]
            text += new["text"][len(old["text"]) :]
        same += 1
    del shared[same:]
    for output in outputs[same:]:
        is_stream = output["output_type"] == "stream"
        shared.append(Map({**output, "text": Text(output["text"])} if is_stream else output))

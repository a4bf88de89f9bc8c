"""Puts what the user attached to a message before the model, so that it need not ask."""

import asyncio
import posixpath

from ..sessions.history import fenced
from ..sessions.turn import Turn
from ..tools.clipping import clip
from . import outline
from .documents import Documents
from .fields import Json
from .glance import glance
from .kernels import Kernels
from .seen import Seen

CELLS_LIMIT = 16_000
ACTIVE_CELL_LIMIT = 2000  # it goes along unasked, so it must be cheap
SELECTION_LIMIT = 16_000
VARIABLE_LIMIT = 2000


class Mentions:
    def __init__(self, documents: Documents, kernels: Kernels, seen: Seen) -> None:
        self._documents, self._kernels, self._seen = documents, kernels, seen

    async def brief(self, turn: Turn) -> str:
        items, path = turn.record.attachments, turn.notebook
        cells = [item for item in items if item["kind"] == "cell"]
        named = dict.fromkeys(item["id"] for item in cells if not item.get("active"))
        active = [item["id"] for item in cells if item["id"] not in named][:1]
        parts = [
            await self._cells(turn, "The user's cursor is in this cell", active, images=False),
            await self._cells(turn, "The user points at these cells", list(named), images=True),
            *[await self._describe(item, path) for item in items],
        ]
        return "\n\n".join(filter(None, parts))

    async def _cells(self, turn: Turn, lead: str, ids: list[str], *, images: bool) -> str:
        if not (ids and (path := turn.notebook)):
            return ""
        notebook = await (await self._documents.open(path)).look()
        cells = [notebook.cells[id] for id in ids if id in notebook.cells]
        if not cells:
            return "The user pointed at a cell that has since been deleted." if images else ""
        limit = CELLS_LIMIT if images else ACTIVE_CELL_LIMIT
        most = outline.MOST_IMAGES if images else 0
        result, whole = await asyncio.to_thread(outline.show, cells, limit, images=most)
        self._seen.read(turn.session_id, path, (cell for cell in cells if cell["id"] in whole))
        turn.images += result.images
        # The panel writes a mention as @cell-3, by position.
        order = list(notebook.cells)
        places = ", ".join(f"{cell['id']} is cell-{order.index(cell['id']) + 1}" for cell in cells)
        return f"{lead} ({places}):\n{result.text}"

    async def _describe(self, item: Json, path: str | None) -> str:
        match item["kind"]:
            case "selection":
                text = fenced(clip(item["text"], SELECTION_LIMIT))
                return f"The user has selected this in cell {item['id']}:\n{text}"
            case "file":
                # The agent reads it with a tool, so that the gate judges the path.
                folder = posixpath.dirname(f"/{path or ''}")
                return (
                    f"The user points at the file {posixpath.relpath('/' + item['path'], folder)}"
                )
            case "variable":
                kernel = await self._kernels.find(path) if path else None
                detail = kernel and await glance(kernel, item["name"])
                shown = clip(detail or item["name"], VARIABLE_LIMIT)
                return f"The user points at the variable {shown}"
        return ""

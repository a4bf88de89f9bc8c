"""The plots that a turn's cells draw, on their way to its thread."""

import hashlib
from collections import deque

from ..tools.protocol import Caller, Image, Result
from .manager import Channels
from .outbox import Outbox
from .threads import Address, Threads

_RUN_CELLS = ("add_cell", "edit_cell", "run_cells")  # not scratch code, nor what is only read
MOST_KEPT = 4
MOST_TURNS_KEPT = 20


class Plots:
    def __init__(self, channels: Channels, threads: Threads, outbox: Outbox) -> None:
        self._channels, self._threads, self._outbox = channels, threads, outbox
        # The latest of turns that are in no thread, in case their end is sent to the owner.
        self._kept: dict[str, deque[Image]] = {}

    async def note(self, turn: Caller, tool: str, result: Result) -> None:
        if tool not in _RUN_CELLS or not result.images:
            return
        if found := self._threads.open_turn(turn.turn_id):
            try:
                for image in result.images:
                    await self._send(found.id, found.address, image)
            except OSError as error:
                turn.notice(f"A plot could not be kept for the chat: {error.strerror}.")
            self._threads.update_turn(found.id, answered=True)
        elif self._channels.configured:
            self._kept.setdefault(turn.turn_id, deque(maxlen=MOST_KEPT)).extend(result.images)
            if len(self._kept) > MOST_TURNS_KEPT:
                del self._kept[next(iter(self._kept))]

    async def send_kept(self, turn: str, address: Address) -> None:
        for image in self._kept.get(turn, ()):
            await self._send(turn, address, image)

    async def _send(self, turn: str, address: Address, image: Image) -> None:
        """A cell that is run again draws the same plot, which is sent once."""
        digest = hashlib.sha256(f"{turn}{address}".encode() + image.data).hexdigest()
        name = f"plot-{digest[:6]}.{image.media_type.removeprefix('image/')}"
        await self._outbox.add_file(address, digest[:24], name, image.data)

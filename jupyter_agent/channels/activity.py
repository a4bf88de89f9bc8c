"""The line under a thread that says what the agent is doing."""

import asyncio
import contextlib
import re
from collections.abc import Mapping
from typing import Any

from ..background import Background
from ..store.waiting import Waiters
from .lanes import Lanes
from .manager import Channels
from .threads import Address

THINKING = "thinking"
WAITING = "waiting for approval"
REFRESH = 60  # intervals, since a service lets a status lapse

_NAME = re.compile(r"\w[\w .+-]{0,59}")
# Any quoting before the program's name hides where its arguments start, so it is not named.
_PROGRAM = re.compile(r"\s*(?:\w+=[\w./:,-]*[ \t]+){0,20}([\w./~+-]{1,500})(?:[\s;|&<>]|$)")
_FILE_VERBS = {
    "read_file": "reading",
    "edit_file": "editing",
    "search_files": "searching",
    "upload_file": "uploading",
}
_PHRASES = {
    "read_notebook": "reading the notebook",
    "inspect": "looking at variables",
    "kernel": "attending to the kernel",
    "run_code": "running code",
}


def phrase(step: Mapping[str, Any]) -> str:
    """For a `tool.started`. It names a program or a file's base name at most, never an argument."""
    tool = step["tool"]
    if tool == "shell":
        program = _PROGRAM.match(step["code"])
        return f"running {_base_name(program and program[1]) or 'a command'}"
    if tool in _FILE_VERBS:
        return f"{_FILE_VERBS[tool]} {_base_name(step['path']) or 'files'}"
    if tool not in _PHRASES and step["notebook"]:
        return "running a cell" if step["effect"] == "run" else "editing the notebook"
    return _PHRASES.get(tool, "working")


def _base_name(path: str | None) -> str:
    name = (path or "").rpartition("/")[2]
    return name if _NAME.fullmatch(name) else ""


class Activity:
    """Only the latest phrase is shown, once an interval at most. None of this is kept on disk."""

    def __init__(self, channels: Channels, background: Background, interval: float) -> None:
        self._channels, self._interval = channels, interval
        self._phrases: dict[Address, tuple[str, str]] = {}  # with the turn whose it is
        self._changes = Waiters()
        self._lines = Lanes(self._show, background, interval)
        self._presences = Lanes(self._show_presence, background, interval)
        self._busy: dict[str, bool] = {}

    def set(self, address: Address, turn: str, phrase: str) -> None:
        self._phrases[address] = turn, phrase
        self._changed(address)

    def clear(self, address: Address, turn: str) -> None:
        if self._phrases.get(address, ("", ""))[0] == turn:
            del self._phrases[address]
            self._changed(address)

    def renew(self, address: Address) -> None:
        """A message in the thread takes its status away."""
        if shown := self._phrases.get(address):
            self.set(address, *shown)

    async def close(self) -> None:
        await self._presences.wait(self._interval)  # or the user would look busy for good
        await self._lines.close()
        await self._presences.close()

    def _changed(self, address: Address) -> None:
        self._changes.wake(address)
        self._lines.wake(address)
        self._presences.wake(address.channel)

    async def _show(self, address: Address) -> bool:
        if not (adapter := self._channels.adapter(address.channel)):
            return False
        shown = self._phrases.get(address)
        await adapter.show_status(address.place, shown[1] if shown else "")
        if shown:
            await asyncio.sleep(self._interval)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(REFRESH * self._interval):
                    if self._phrases.get(address) is shown:
                        await self._changes.wait(address)
        return shown is not None

    async def _show_presence(self, channel: str) -> bool:
        busy = any(address.channel == channel for address in self._phrases)
        if busy != self._busy.get(channel, False) and (adapter := self._channels.adapter(channel)):
            self._busy[channel] = busy
            await adapter.show_presence(busy)
        return False

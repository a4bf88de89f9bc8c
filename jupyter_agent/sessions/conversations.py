"""Each session's connection to its runtime: opened when needed, and closed when idle."""

import asyncio
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..background import Background
from ..processes import Children
from ..runtimes.protocol import Conversation, Setup, Transcript
from ..secrets import Secrets
from ..store.database import Database
from ..templates import fill
from ..tools.paths import Paths
from ..tools.registry import Toolbox
from .catalogue import Catalogue
from .records import Session, StoredTranscript

# The runtime, the model, the notebook's folder, and the count of renewals.
Terms = tuple[str | None, str | None, Path, int]


@dataclass
class Connection:
    conversation: Conversation
    terms: Terms
    is_new: bool  # it resumed nothing, and has been sent nothing


class _NoTranscript:
    def load(self) -> list[str]:
        return []

    def append(self, record: str) -> None:
        pass

    def replace(self, records: Sequence[str]) -> None:
        pass


class Conversations:
    def __init__(
        self,
        database: Database,
        catalogue: Catalogue,
        toolbox: Toolbox,
        children: Children,
        paths: Paths,
        secrets: Secrets,
        background: Background,
        idle_seconds: float,
    ) -> None:
        self._database, self._catalogue, self._toolbox = database, catalogue, toolbox
        self._children, self._background, self._idle_seconds = children, background, idle_seconds
        self._paths, self._secrets = paths, secrets
        self._open: dict[str, Connection] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._rehearsed: set[str | None] = set()
        self._renewals = 0
        self._timers: dict[str, asyncio.TimerHandle] = {}

    async def connect(self, session: Session) -> Connection:
        """It stays open until `rest` or `close` is called."""
        async with self._locks[session.id]:
            self._stop_timer(session.id)
            if session.id in self._open and self._open[session.id].terms != self._terms(session):
                await self._open.pop(session.id).conversation.close()
            if session.id not in self._open:
                self._open[session.id] = await self._connect(session)
            return self._open[session.id]

    def _terms(self, session: Session) -> Terms:
        return session.runtime, session.model, self._paths.folder(session.notebook), self._renewals

    async def _connect(self, session: Session) -> Connection:
        terms = self._terms(session)
        transcript = StoredTranscript(self._database, session.id, session.runtime or "")
        if is_new := transcript.is_empty:
            transcript.replace([])
        conversation = await self._open_conversation(session, transcript)
        return Connection(conversation, terms, is_new)

    async def _open_conversation(self, session: Session, transcript: Transcript) -> Conversation:
        runtime = await self._catalogue.runtime(session.runtime or "")
        self._rehearsed.add(session.runtime)
        folder = self._database.folder / "sessions" / session.id
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tools = await asyncio.to_thread(self._toolbox.specs)
        instructions = fill("sessions/instructions.md")
        setup = Setup(
            *(session.model, instructions, tools, folder, transcript, self._children),
            *(session.id, self._paths.folder(session.notebook), self._paths, self._secrets),
        )
        return await runtime.connect(setup)

    async def rehearse(self, draft: Session) -> None:
        """Connect once for a session that does not exist, which loads the runtime's libraries."""
        if draft.runtime and draft.runtime not in self._rehearsed:
            self._rehearsed.add(draft.runtime)
            try:
                await (await self._open_conversation(draft, _NoTranscript())).close()
            finally:
                await self.delete(draft.id)

    def renew(self) -> None:
        """A key or an address has changed, so each session connects anew for its next turn."""
        self._renewals += 1

    def rest(self, session: str) -> None:
        """Close the connection unless it is used again soon."""
        self._stop_timer(session)
        if session in self._open:
            self._timers[session] = asyncio.get_running_loop().call_later(
                self._idle_seconds, lambda: self._background.start(self.close(session))
            )

    async def close(self, session: str) -> None:
        async with self._locks[session]:
            self._stop_timer(session)
            if connection := self._open.pop(session, None):
                await connection.conversation.close()

    async def forget(self, session: str) -> None:
        """The next connection starts a new conversation."""
        await self.close(session)
        StoredTranscript(self._database, session, "").replace([])

    async def delete(self, session: str) -> None:
        await self.close(session)
        del self._locks[session]
        folder = self._database.folder / "sessions" / session
        await self._catalogue.discard(folder)
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def close_all(self) -> None:
        await asyncio.gather(*(self.close(session) for session in list(self._open)))

    def _stop_timer(self, session: str) -> None:
        if timer := self._timers.pop(session, None):
            timer.cancel()

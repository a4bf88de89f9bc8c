"""Starts a runtime while the user is still typing, so that the first message does not wait."""

import contextlib

from ..errors import AgentError
from .conversations import Conversations
from .manager import Sessions
from .queue import Queue
from .speaker import Speaker


class Warmer:
    def __init__(
        self, sessions: Sessions, queue: Queue, speaker: Speaker, conversations: Conversations
    ) -> None:
        self._sessions, self._queue = sessions, queue
        self._speaker, self._conversations = speaker, conversations

    async def prepare(self, id: str | None) -> None:
        """With no session yet, load what the default runtime will need."""
        # A fault is not reported here, since the turn meets it again and explains it.
        with contextlib.suppress(AgentError):
            if id is None:
                await self._conversations.rehearse(await self._sessions.draft())
                return
            await self._speaker.offer(self._sessions.get(id))
            if not self._queue.is_running(id):
                await self._conversations.connect(self._sessions.get(id))
            if not self._queue.is_running(id):
                self._conversations.rest(id)

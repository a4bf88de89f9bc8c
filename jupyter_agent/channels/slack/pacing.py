"""Keeps calls within Slack's rate limits."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_TIER_3, _TIER_4 = 50, 100

# Calls a minute, for the workspace. Of some methods Slack says only "hundreds".
_PER_MINUTE = {
    "apps.connections.open": _TIER_3,
    "assistant.threads.setStatus": 600,
    "auth.test": _TIER_4,
    "chat.delete": _TIER_3,
    "chat.getPermalink": _TIER_4,
    "chat.postEphemeral": _TIER_4,
    "chat.postMessage": 300,
    "chat.update": _TIER_3,
    "conversations.history": _TIER_3,
    "conversations.open": _TIER_3,
    "conversations.replies": _TIER_3,
    "files.completeUploadExternal": _TIER_4,
    "files.getUploadURLExternal": _TIER_4,
    "files.info": _TIER_4,
    "reactions.add": _TIER_3,
    "users.info": _TIER_4,
    "users.profile.set": _TIER_3,
    "views.open": _TIER_4,
}
_SHARE_FOR_PROGRESS = 0.7
_BOOKING_SECONDS = 0.25


class Clock:
    """The time by which calls are paced and reconnections are spaced."""

    speed = 1.0
    ping_interval = 10.0  # a socket is given up after one and a half of these in silence

    def now(self) -> float:
        return time.monotonic() * self.speed

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds / self.speed)


class Window:
    """Admits `limit` calls in any `seconds`, in the order that they came.

    A call counts until `seconds` after its answer, since Slack may have seen it as late as that.
    """

    def __init__(self, limit: int, seconds: float, clock: Clock) -> None:
        self._limit, self._seconds, self._clock = limit, seconds, clock
        self._door = asyncio.Lock()
        self._waiting = self._running = 0
        self._ended: deque[float] = deque()
        self._paused_until = 0.0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        self._waiting += 1
        try:
            async with self._door:
                while (delay := self._delay()) > 0:
                    await self._clock.sleep(delay)
        finally:
            self._waiting -= 1
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1
            self._ended.append(self._clock.now())

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, self._clock.now() + seconds)

    def is_open(self) -> bool:
        """Whether a call would go at once."""
        return not self._waiting and self._delay() <= 0

    def has_spare(self) -> bool:
        """Whether a call that may be left out should go. They thin out as the window fills."""
        if not self.is_open():
            return False
        used = (self._running + len(self._ended)) / self._limit
        gap = 3 * used * self._seconds / self._limit
        rested = not self._ended or self._clock.now() - self._ended[-1] >= gap
        return rested and used < _SHARE_FOR_PROGRESS

    def _delay(self) -> float:
        now = self._clock.now()
        while self._ended and self._ended[0] + self._seconds <= now:
            self._ended.popleft()
        free_at = now
        if self._running + len(self._ended) >= self._limit:
            free_at = (self._ended[0] if self._ended else now) + self._seconds
        return max(free_at, self._paused_until) - now


class Pacer:
    def __init__(self, clock: Clock) -> None:
        self.methods = {name: Window(most, 60, clock) for name, most in _PER_MINUTE.items()}
        self.chats: defaultdict[str, Window] = defaultdict(lambda: Window(1, 1, clock))
        self.clock, self._booked_until = clock, 0.0

    def has_room(self, chat: str) -> bool:
        """A yes holds for a moment, or every thread would get one before the first had called."""
        has_room = (
            self.clock.now() >= self._booked_until
            and self.chats[chat].is_open()
            and self.methods["chat.postMessage"].has_spare()
            and self.methods["chat.update"].has_spare()
        )
        if has_room:
            self._booked_until = self.clock.now() + _BOOKING_SECONDS
        return has_room

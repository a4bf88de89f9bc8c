"""The one way to park a reader until there is news."""

import asyncio
from collections.abc import Hashable

LONGEST_TIMER = 60.0  # a timer stands still while a laptop sleeps, and the clock does not


class Waiters:
    """Check for news, then `wait` with no `await` between, and no wake-up can be missed."""

    def __init__(self) -> None:
        self._parked: dict[Hashable, set[asyncio.Future[None]]] = {}

    async def wait(self, key: Hashable) -> None:
        woken = asyncio.get_running_loop().create_future()
        parked = self._parked.setdefault(key, set())
        parked.add(woken)
        try:
            await woken
        finally:
            parked.discard(woken)
            if not parked and self._parked.get(key) is parked:
                del self._parked[key]

    def wake(self, key: Hashable) -> None:
        for woken in self._parked.pop(key, ()):
            if not woken.done():
                woken.set_result(None)

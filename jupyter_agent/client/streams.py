"""Event streams that go on from their last number after a cut."""

import json
import time
from collections.abc import Callable, Iterator

from .connection import TIMEOUT, Connection
from .errors import CutOff, NoServer, TimedOut
from .objects import Event

# Shorter than the minute after which proxies commonly cut a silent connection.
_POLL_SECONDS = 30.0
_RETRY_SECONDS = 0.25


def resuming(
    read: Callable[[int], Iterator[Event]], after: int, patience: float
) -> Iterator[Event]:
    """Call `read` with the last number seen, until it has failed for `patience` seconds."""
    failures = 0
    while True:
        try:
            for event in read(after):
                after, failures = event["seq"], 0
                yield event
            failures = 0
        except (CutOff, NoServer) as error:
            failures += 1
            if failures * _RETRY_SECONDS > patience:
                raise CutOff(
                    "The server stopped answering. If it comes back, wait for the session again."
                ) from error
            time.sleep(_RETRY_SECONDS)


def poll(
    connection: Connection, route: str, turn: str | None, deadline: float | None, after: int
) -> Iterator[Event]:
    """One long poll. What has already happened is given even when the deadline has passed."""
    left = _POLL_SECONDS if deadline is None else max(deadline - time.monotonic(), 0)
    wait = min(left, _POLL_SECONDS)
    query = {"after": after, "turn": turn, "wait": f"{wait:.3f}"}
    events = connection.json("GET", route, query=query, timeout=wait + TIMEOUT)["events"]
    if not events and not left:
        raise TimedOut("The time is up, and the session is still at work. Wait again.")
    yield from events


def server_sent(connection: Connection, session: str | None, after: int) -> Iterator[Event]:
    """One connection's events. One that was cut before its blank line is not given."""
    data: list[bytes] = []
    with connection.open("GET", "events", query={"after": after, "session": session}) as response:
        for line in response:
            if line.startswith(b"data:"):
                data.append(line.removeprefix(b"data:"))
            elif data and line in (b"\n", b"\r\n"):
                yield json.loads(b"".join(data))
                data = []
    time.sleep(_RETRY_SECONDS)

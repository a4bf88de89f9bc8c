"""Socket Mode: the app's connections, and what can go wrong with them."""

import asyncio
import contextlib
import itertools
import json
import time
from dataclasses import dataclass

from aiohttp import WSMsgType, web

from .workspace import APP


@dataclass
class Envelope:
    id: str
    payload: dict
    sent: float | None = None  # perf_counter readings; None if there was no connection
    acknowledged: float | None = None
    response: dict | None = None


class Connection:
    def __init__(self, transport):
        self.transport = transport
        self.frames = asyncio.Queue()
        self.silent = False


class Sockets:
    def __init__(self, slack):
        self.slack = slack
        self.open = []  # every socket that its client has not closed, silent or not
        self.hellos = 0
        self.envelopes = {}
        self.blocked = False  # as by a proxy that lets no WebSocket through
        self.rivals = 0  # other servers' connections, which take their share of the events
        self._ghosts = 0  # half-open connections, which Slack still counts at the next hello
        self._tickets, self._turn = set(), itertools.count()

    @property
    def live(self):
        return [connection for connection in self.open if not connection.silent]

    def ticket(self, url):
        self._tickets.add(ticket := self.slack.new_id("ticket"))
        return f"{url.replace('http', 'ws', 1)}/link/{ticket}"

    def deliver(self, type, payload, retry):
        """Send to one connection. With none, the event is lost."""
        envelope = Envelope(self.slack.new_id("envelope-"), payload)
        self.envelopes[envelope.id] = envelope
        takers = self.live + [None] * self.rivals
        if takers and (taker := takers[next(self._turn) % len(takers)]):
            frame = {"type": type, "envelope_id": envelope.id, "payload": payload}
            frame["accepts_response_payload"] = payload["type"] == "view_submission"
            if type == "events_api":
                frame |= {"retry_attempt": retry, "retry_reason": "timeout" if retry else ""}
            envelope.sent = time.perf_counter()
            self.send(taker, frame)
        return envelope

    def send(self, connection, frame):
        text = frame if isinstance(frame, str) else json.dumps(frame)
        self.slack.loop.call_soon_threadsafe(connection.frames.put_nowait, text)

    def drop(self):
        """Cut each connection, with no closing handshake."""
        with self.slack.changed:
            for connection in self.live:
                connection.silent = True
                self.slack.loop.call_soon_threadsafe(connection.transport.abort)

    def go_silent(self):
        """Leave each connection half-open: nothing gets through, and nothing says so."""
        with self.slack.changed:
            for connection in self.live:
                connection.silent = True
                self._ghosts += 1

    def ask_to_reconnect(self, reason="refresh_requested"):
        with self.slack.changed:
            for connection in self.live:
                self.send(connection, {"type": "disconnect", "reason": reason})

    async def serve(self, request):
        if self.blocked or self.slack.down:
            raise web.HTTPServiceUnavailable
        with self.slack.changed:
            if (ticket := request.match_info["ticket"]) not in self._tickets:
                self.slack.violations.append("a socket's address was used twice")
                raise web.HTTPUnauthorized
            self._tickets.remove(ticket)
            if len(self.live) >= 10:
                self.slack.violations.append("more than 10 connections")
        socket = web.WebSocketResponse(autoping=False, autoclose=False)
        await socket.prepare(request)
        connection = Connection(request.transport)
        writer = asyncio.create_task(self._write(socket, connection))
        self._greet(connection)
        try:
            with contextlib.suppress(ConnectionError):
                await self._read(socket, connection)
        finally:
            writer.cancel()
            with self.slack.changed:
                self.open.remove(connection)
                self.slack.changed.notify_all()
        return socket

    def _greet(self, connection):
        with self.slack.changed:
            self.open.append(connection)
            count, self._ghosts = len(self.live) + self.rivals + self._ghosts, 0
            hello = {"type": "hello", "num_connections": count, "connection_info": {"app_id": APP}}
            self.send(connection, hello)
            self.hellos += 1
            self.slack.changed.notify_all()

    async def _write(self, socket, connection):
        with contextlib.suppress(ConnectionError):
            while True:
                await socket.send_str(await connection.frames.get())

    async def _read(self, socket, connection):
        async for frame in socket:
            if connection.silent:
                continue
            if frame.type == WSMsgType.PING:
                await socket.pong(frame.data)
            elif frame.type == WSMsgType.TEXT:
                self._acknowledge(json.loads(frame.data), time.perf_counter())

    def _acknowledge(self, frame, now):
        with self.slack.changed:
            if envelope := self.envelopes.get(frame.get("envelope_id")):
                envelope.acknowledged, envelope.response = now, frame.get("payload")
            else:
                self.slack.violations.append(f"a frame that acknowledges nothing: {frame}")
            self.slack.changed.notify_all()

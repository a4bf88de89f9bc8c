"""A proxy on loopback between one tab and its server, with the faults of a real network."""

import asyncio
import contextlib
import threading
import time
from dataclasses import dataclass, field


@dataclass(eq=False)
class Line:
    """One TCP connection."""

    ends: list[asyncio.StreamWriter]
    request: bytes = b""  # the first line of the latest one
    used_at: float = field(default_factory=time.monotonic)
    is_silent: bool = False

    @property
    def is_agent_socket(self):
        return b"/api/agent/ws" in self.request

    def cut(self):
        for end in self.ends:
            end.transport.abort()


class Proxy:
    def __init__(self, server):
        self.server = server
        self.is_down = False
        self.loses = None  # go down at the next save: before its "request", or its "answer"
        self._lines = set()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._listener = self._call(asyncio.start_server(self._serve, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}/base/"

    @property
    def lines(self):
        return list(self._lines)

    @property
    def sockets(self):
        """Our extension's WebSockets that still carry data."""
        return [line for line in self.lines if line.is_agent_socket and not line.is_silent]

    def go_down(self):
        """Cut every connection, and each new one until `come_up`."""
        self.is_down = True
        self.cut(self.lines)

    def come_up(self):
        self.is_down, self.loses = False, None

    def cut(self, lines):
        for line in lines:
            self._loop.call_soon_threadsafe(line.cut)

    def silence(self, lines):
        """Both ends go on believing in these connections, and nothing gets through."""
        for line in lines:
            line.is_silent = True

    def close(self):
        async def end():
            self._listener.close()
            for line in self._lines:
                line.cut()
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

        self.is_down = True
        self._call(end())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _serve(self, tab, to_tab):
        self._lines.add(line := Line([to_tab]))
        with contextlib.suppress(OSError):
            server, to_server = await asyncio.open_connection("127.0.0.1", self.server.port)
            line.ends.append(to_server)
            if not self.is_down:
                await asyncio.gather(
                    self._carry(line, tab, to_server, "request"),
                    self._carry(line, server, to_tab, "answer"),
                )
        line.cut()
        self._lines.discard(line)

    async def _carry(self, line, source, sink, what):
        with contextlib.suppress(OSError):
            while data := await source.read(1 << 20):
                if what == "request" and (head := data.split(b"\r\n")[0]).endswith(b" HTTP/1.1"):
                    line.request = head
                is_save = line.request.startswith((b"PUT", b"PATCH"))
                if self.loses == what and is_save and b"/documents/" in line.request:
                    self.go_down()
                    return
                if not line.is_silent:
                    line.used_at = time.monotonic()
                    sink.write(data)
                    await sink.drain()
        if not line.is_silent:
            sink.close()

"""Routes for sessions, their messages and their events."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from ..background import Background
from ..errors import AgentError
from ..store.events import PAGE, EventLog
from ..validation import Strict
from ..web.handler import AgentHandler, needs, whole_number
from .export import FORMATS, export
from .manager import Sessions
from .queue import Queue
from .records import Records, TurnRecord
from .warming import Warmer

LONGEST_WAIT = 600


@dataclass(frozen=True)
class Settings(Strict):
    runtime: str | None = None
    model: str | None = None
    mode: str | None = None
    name: str | None = None


@dataclass(frozen=True)
class NewSession(Settings):
    notebook: str | None = None


@dataclass(frozen=True)
class Message(Strict):
    text: str
    origin: Literal["rest", "cli", "card"] = "rest"


def describe_turn(turn: TurnRecord) -> dict[str, Any]:
    fields = asdict(turn)
    del fields["anchor"], fields["resumes"]
    return fields


class _Handler(AgentHandler):
    def initialize(
        self,
        sessions: Sessions,
        records: Records,
        queue: Queue,
        warmer: Warmer,
        events: EventLog,
        background: Background,
        ensure_notebook: Callable[[str], Awaitable[str]],
    ) -> None:
        self.sessions, self.records, self.queue = sessions, records, queue
        self.warmer, self.events, self.background = warmer, events, background
        self.ensure_notebook = ensure_notebook

    def answer_session(self, id: str, status: int = 200) -> None:
        self.answer(self.sessions.describe(self.sessions.get(id)), status)


class SessionsHandler(_Handler):
    @needs("read")
    def get(self) -> None:
        found = self.sessions.find(self.query("notebook"))
        self.answer({"sessions": [self.sessions.describe(session) for session in found]})

    @needs("execute")
    async def post(self) -> None:
        session = await self.sessions.draft(**asdict(self.body(NewSession)))
        if session.notebook is not None:
            session = replace(session, notebook=await self.ensure_notebook(session.notebook))
        self.answer_session(self.sessions.add(session).id, 201)


class SessionHandler(_Handler):
    @needs("read")
    def get(self, id: str) -> None:
        self.answer_session(id)

    @needs("execute")
    async def patch(self, id: str) -> None:
        await self.sessions.change(id, by_owner=True, **asdict(self.body(Settings)))
        self.answer_session(id)

    @needs("execute")
    async def delete(self, id: str) -> None:
        await self.queue.delete(id)
        self.set_status(204)


class MessagesHandler(_Handler):
    @needs("execute")
    def post(self, id: str) -> None:
        message = self.body(Message)
        self.answer(describe_turn(self.queue.submit(id, message.text, message.origin)), 202)


class InterruptHandler(_Handler):
    @needs("execute")
    async def post(self, id: str) -> None:
        await self.queue.interrupt(id)
        self.answer_session(id)


class PrepareHandler(_Handler):
    @needs("execute")
    def post(self, id: str) -> None:
        self.background.start(self.warmer.prepare(self.sessions.get(id).id))
        self.answer({}, 202)


class TurnsHandler(_Handler):
    @needs("read")
    def get(self, id: str) -> None:
        turns = self.records.turns(self.sessions.get(id).id)
        self.answer({"turns": [describe_turn(turn) for turn in turns]})


class EventsHandler(_Handler):
    @needs("read")
    async def get(self, id: str) -> None:
        after, turn = whole_number("after", self.query("after") or "0"), self.query("turn")
        seconds = self._seconds()
        events = self.events.page(after, self.sessions.get(id).id, turn)
        if seconds and not events:
            events = await self.wait(self.events.next_page(after, id, turn), seconds) or []
            self.sessions.get(id)  # it may have been deleted meanwhile
        self.answer({"events": events, "more": len(events) == PAGE})

    def _seconds(self) -> float:
        try:
            seconds = float(self.query("wait") or 0)
        except ValueError:
            seconds = -1
        if not 0 <= seconds <= LONGEST_WAIT:
            raise AgentError(f"wait must be a number of seconds from 0 to {LONGEST_WAIT}.")
        return seconds


class ExportHandler(_Handler):
    @needs("read")
    async def get(self, id: str) -> None:
        format = self.query("format") or "markdown"
        text = await export(self.sessions, self.events, id, format)
        self.finish(
            text.encode(errors="replace"), set_content_type=f"{FORMATS[format][1]}; charset=utf-8"
        )


ROUTES = [
    ("sessions", SessionsHandler),
    ("sessions/([^/]+)", SessionHandler),
    ("sessions/([^/]+)/messages", MessagesHandler),
    ("sessions/([^/]+)/interrupt", InterruptHandler),
    ("sessions/([^/]+)/prepare", PrepareHandler),
    ("sessions/([^/]+)/turns", TurnsHandler),
    ("sessions/([^/]+)/events", EventsHandler),
    ("sessions/([^/]+)/export", ExportHandler),
]

"""The one way in: every turn starts here, and a session runs one at a time."""

import asyncio
import secrets
import sqlite3
from collections.abc import Callable

from ..approvals.manager import Approvals
from ..approvals.modes import Mode
from ..background import Background
from ..errors import AgentError, Conflict, TooLarge, Unavailable
from ..people import Person
from ..secrets import Secrets
from ..store.database import Database, timestamp
from ..store.events import Event, EventLog
from ..templates import fill
from .attachments import Attached
from .conversations import Conversations
from .manager import Sessions
from .records import Records, SessionStatus, Switch, TurnRecord
from .runner import Invocation, Outcome, Runner
from .turn import Turn

MESSAGE_LIMIT = 1_000_000
QUEUE_LIMIT = 1000
_RETRY_SECONDS = 2.0
_RESTARTED = "The Jupyter server stopped during this turn. Send a message to go on."
_RESTING: dict[str, SessionStatus] = {"error": "failed", "limited": "limited"}


class Queue:
    def __init__(
        self,
        database: Database,
        records: Records,
        events: EventLog,
        sessions: Sessions,
        approvals: Approvals,
        conversations: Conversations,
        runner: Runner,
        find_command: Callable[[str], Invocation | None],
        background: Background,
        secrets: Secrets,
    ) -> None:
        self._database, self._records, self._events = database, records, events
        self._sessions, self._approvals, self._conversations = sessions, approvals, conversations
        self._runner, self._find_command, self._background = runner, find_command, background
        self._mask = secrets.mask
        self._running: dict[str, tuple[Turn, asyncio.Task[None]]] = {}
        self._commands: dict[asyncio.Task[None], str] = {}
        self._deleting: set[str] = set()
        self._stopping = False
        events.listen("approval.requested", lambda event: self._refresh(event["session"]))
        events.listen("approval.decided", self._decided)
        database.on_open.append(self._recover)

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def is_running(self, session: str) -> bool:
        return session in self._running

    def submit(
        self,
        session: str,
        text: str,
        sender: Person,
        *,
        thread: str | None = None,
        anchor: str | None = None,
        resumes: str | None = None,
        attached: Attached | None = None,
        mode: Mode | None = None,
        switch: Switch | None = None,
    ) -> TurnRecord:
        self._admit(session, text)
        if mode and not resumes:
            self._sessions.check_mode(session, mode, sender)
        origin = "approval" if resumes else sender.where
        items, images = (attached.items, attached.images) if attached else ((), {})
        # A turn's text and the session's name are served as they are stored.
        text = self._mask(text)
        items = [
            {**item, "text": self._mask(item["text"])} if "text" in item else item for item in items
        ]
        id, now = secrets.token_hex(6), timestamp()
        record = TurnRecord(
            id,
            session,
            thread or id,
            origin,
            text,
            "queued",
            anchor,
            resumes,
            now,
            sender,
            items,
            mode,
            switch or {},
        )
        command = self._find_command(text)
        with self._database.transaction():
            self._records.add_turn(record, images)
            self._sessions.used(session, None if command else text)
            self._events.append("turn.queued", session, id, **record.message)
        if command and command.immediate:
            task = self._background.start(self._run_command(self._begin(record), command))
            self._commands[task] = session
            task.add_done_callback(self._commands.pop)
        else:
            self._advance(session)
        return record

    def _admit(self, session: str, text: str) -> None:
        self._records.session(session)
        if self._stopping or session in self._deleting:
            raise Unavailable("This session is shutting down.")
        if not text.strip():
            raise AgentError("The message is empty.")
        if len(text.encode()) > MESSAGE_LIMIT:
            raise TooLarge("A message may have 1 MB at most. Save it as a file, and name the file.")
        if self._records.queue_length(session) >= QUEUE_LIMIT:
            raise TooLarge(f"{QUEUE_LIMIT:,} messages already wait in this session.")

    def withdraw(self, session: str, turn: str) -> None:
        record = self._records.turn(turn, session)
        if record.status != "queued":
            raise Conflict("This message is no longer queued.")
        self._runner.end(record, Outcome("interrupted", reason="withdrawn"))

    def cancel(self, record: TurnRecord) -> None:
        """Stop this turn alone, whether it runs or waits."""
        if record.status == "queued":
            self.withdraw(record.session, record.id)
        elif (running := self._running.get(record.session)) and running[0].turn_id == record.id:
            running[0].stop()

    async def interrupt(self, session: str, by: Person | None = None) -> bool:
        """Stop the turn and all that waits behind it. False if there was nothing to stop."""
        waiting = self._records.queue(session)
        for record in waiting:
            self._runner.end(record, Outcome("interrupted"))
        running = self._running.get(session)
        if running:
            running[0].stop()
        asked = self._approvals.find("pending", session)
        self._approvals.cancel_all(session, by)
        self._refresh(session)
        if running:
            await asyncio.wait([running[1]])
        return bool(waiting or running or asked)

    async def delete(self, session: str) -> None:
        self._records.session(session)
        self._deleting.add(session)
        try:
            await self.interrupt(session)
            await asyncio.gather(*(t for t, owner in self._commands.items() if owner == session))
            await self._conversations.delete(session)
            self._sessions.delete(session)
        finally:
            self._deleting.discard(session)

    async def close(self) -> None:
        """End the running turns. What is queued or asked waits for the next start."""
        self._stopping = True
        self._approvals.keep_pending()
        for turn, _ in self._running.values():
            turn.stop(_RESTARTED)
        if tasks := [task for _, task in self._running.values()] + list(self._commands):
            await asyncio.wait(tasks, timeout=30)
        await self._conversations.close_all()

    def _advance(self, session: str, resting: SessionStatus | None = None) -> None:
        if not (self._stopping or session in self._running):
            for record in self._records.queue(session, 1):
                turn = self._begin(record)
                self._running[session] = turn, self._background.start(self._run(turn))
                self._approvals.cancel_all(session)  # left over from before a restart
        self._refresh(session, resting)

    def _begin(self, record: TurnRecord) -> Turn:
        self._sessions.apply(record.session, record.switch)
        return self._runner.begin(record)

    async def _run(self, turn: Turn) -> None:
        session = turn.session_id
        try:
            outcome = await self._runner.run(turn, self._find_command(turn.record.text))
        except sqlite3.Error as error:
            outcome = Outcome("error", error=f"The agents' database failed: {error}.")
        try:
            # On a full disk the end cannot be recorded yet, and the turn must not stay running.
            while not (self._try_to_end(turn, outcome) or self._stopping):  # noqa: ASYNC110
                await asyncio.sleep(_RETRY_SECONDS)
        finally:
            del self._running[session]
            self._conversations.rest(session)
        self._advance(session, "idle" if outcome.command else _RESTING.get(outcome.status, "idle"))

    def _try_to_end(self, turn: Turn, outcome: Outcome) -> bool:
        try:
            with self._database.transaction():
                self._runner.end(turn.record, outcome)
        except sqlite3.Error as error:
            self._background.log.warning("Jupyter Agent cannot record a turn's end: %s", error)
            return False
        return True

    async def _run_command(self, turn: Turn, command: Invocation) -> None:
        self._runner.end(turn.record, await self._runner.run(turn, command))

    def _refresh(self, session: str, resting: SessionStatus | None = None) -> None:
        """`resting` is the status for when nothing runs or waits, if that has changed."""
        status = self._records.session(session).status
        if self._approvals.find("pending", session):
            status = "waiting"
        elif session in self._running:
            status = "working"
        elif resting or status in ("working", "waiting"):
            status = resting or "idle"
        self._sessions.set_status(session, status)

    def _decided(self, event: Event) -> None:
        approval = self._approvals.get(event["approval"]["id"])
        if self._approvals.is_awaited(approval.id) or approval.status == "cancelled":
            self._refresh(approval.session)
        elif approval.status != "approved" and not (approval.note and approval.tool):
            self._advance(approval.session)
        else:
            asker = self._records.turn(approval.turn)
            name = "resume" if approval.status == "approved" else "resume_denied"
            text = fill(f"sessions/{name}.md", title=approval.proposal.title)
            attached = None
            if approval.kind == "provider":  # nothing was sent yet
                text, attached = (
                    asker.text,
                    Attached(asker.attachments, self._records.images(asker.id)),
                )
            self.submit(
                approval.session,
                text,
                asker.sender,
                thread=asker.thread,
                resumes=approval.id,
                attached=attached,
                mode=asker.mode,
            )

    def _recover(self) -> None:
        """Close what the last server left running, and go on with what it had accepted."""
        for record in self._records.turns_with("running"):
            self._runner.end_abandoned(record, _RESTARTED)
        unfinished = {s.id for s in self._records.sessions() if s.status in ("working", "waiting")}
        for session in unfinished | {turn.session for turn in self._records.turns_with("queued")}:
            if self._approvals.find("pending", session):
                self._refresh(session)
            else:
                self._advance(session)

"""Turns the events of a turn that answers in a thread into what the thread is told.

Each turn has a mark in the event log, which moves in the transaction that fills the outbox. So a
server that was killed goes on from the mark, and says each thing once.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..approvals.manager import Approvals
from ..sessions.records import Records, TurnRecord
from ..store.database import Database
from ..store.events import Event, EventLog
from . import activity
from .activity import Activity
from .delivery import Delivery
from .outbox import Outbox
from .threads import Address, ChatTurn, Threads

# Each ends the message that the text before it makes.
_BREAKS = (
    *("turn.started", "tool.started", "tool.finished"),
    *("notice", "approval.requested", "turn.finished"),
)


class Relay:
    def __init__(
        self,
        database: Database,
        events: EventLog,
        records: Records,
        approvals: Approvals,
        threads: Threads,
        outbox: Outbox,
        delivery: Delivery,
        activity: Activity,
    ) -> None:
        self._database, self._events, self._records = database, events, records
        self._approvals, self._threads, self._outbox = approvals, threads, outbox
        self._delivery, self._activity = delivery, activity
        self._steps: dict[str, str] = {}  # each running turn's latest phrase
        for type in _BREAKS:
            events.listen(type, self._broke)
        events.listen("text", self._spoke)
        events.listen("turn.queued", self._queued)
        events.listen("approval.decided", self._request_changed)
        events.listen("approval.updated", self._request_changed)

    def recover(self) -> None:
        for turn in self._threads.open_turns():
            self._advance(turn)

    def adopt(self, record: TurnRecord, address: Address) -> None:
        """From here on, a turn that was started elsewhere answers in this thread too."""
        if record.status not in ("queued", "running") or self._threads.turn(record.id):
            return
        mark, said = 0, []
        for event in self._after(record.id, 0):
            if event["type"] in _BREAKS:
                mark, said = event["seq"], []
            elif event["type"] == "text":
                said.append(event["text"])
        self._threads.add_turn(turn := ChatTurn(record.id, address, None, "", mark))
        if record.status == "running":
            self._show(turn, activity.THINKING)
            self._delivery.stream(address, _reply_id(turn), record.session, "".join(said))

    def show_card(self, request: dict[str, Any], address: Address) -> None:
        id = f"{request['id']}.{hashlib.sha256(repr(address).encode()).hexdigest()[:8]}"
        self._outbox.add(address, id, "card", json.dumps(request), about=request["id"])

    def _open_turn(self, event: Event) -> ChatTurn | None:
        turn = self._threads.turn(event["turn"]) if event["turn"] else None
        return None if turn is None or turn.ended else turn

    def _broke(self, event: Event) -> None:
        if turn := self._open_turn(event):
            self._advance(turn)

    def _spoke(self, event: Event) -> None:
        if turn := self._open_turn(event):
            self._delivery.stream(turn.address, _reply_id(turn), event["session"], event["text"])

    def _queued(self, event: Event) -> None:
        """A request that is approved after a restart starts a turn, which answers where it did."""
        if event["origin"] == "approval":
            request = self._approvals.get(self._records.turn(event["turn"]).resumes or "")
            if first := self._threads.turn(request.turn):
                fresh = ChatTurn(event["turn"], first.address, first.message, first.context, 0)
                self._threads.add_turn(fresh)

    def _request_changed(self, event: Event) -> None:
        request = event["approval"]
        for card in self._outbox.about(request["id"]):
            if card.state != "failed":
                self._outbox.revise(card, json.dumps(request))
        if (turn := self._open_turn(event)) and request["status"] != "pending":
            self._show(turn, self._steps.get(turn.id, activity.THINKING))

    def _after(self, turn: str, seq: int) -> Iterator[Event]:
        while page := self._events.page(seq, turn=turn):
            yield from page
            seq = page[-1]["seq"]

    def _advance(self, turn: ChatTurn) -> None:
        said: list[str] = []
        with self._database.transaction():
            for event in self._after(turn.id, turn.relayed):
                if event["type"] == "text":
                    said.append(event["text"])
                elif event["type"] in _BREAKS and not turn.ended:
                    self._tell(turn, "".join(said), event)
                    is_last = event["type"] == "turn.finished"
                    turn, said = replace(turn, relayed=event["seq"], ended=is_last), []
            self._threads.update_turn(turn.id, relayed=turn.relayed, ended=turn.ended)

    def _tell(self, turn: ChatTurn, text: str, event: Event) -> None:
        address, id = turn.address, f"{turn.id}.{event['seq']}.note"
        self._delivery.end_stream(_reply_id(turn))
        if text.strip():
            self._outbox.say(address, _reply_id(turn), text, about=event["session"])
        match event["type"]:
            case "turn.started" if event["runtime"]:
                self._show(turn, activity.THINKING)
                if event["recording"]:
                    self._outbox.say(address, id, "_A recording: no model is answering._")
            case "tool.started":
                self._show(turn, activity.phrase(event))
            case "tool.finished":
                self._show(turn, activity.THINKING)
            case "notice":
                self._outbox.say(address, id, event["text"])
            case "approval.requested":
                current = self._approvals.get(event["approval"]["id"])
                self.show_card(self._approvals.describe(current), address)
                self._activity.set(address, turn.id, activity.WAITING)
            case "turn.finished":
                self._steps.pop(turn.id, None)
                self._activity.clear(address, turn.id)
                has_spoken = bool(text.strip()) or turn.answered
                if ending := last_words(event["status"], event["error"], has_spoken=has_spoken):
                    self._outbox.say(address, id, ending)

    def _show(self, turn: ChatTurn, phrase: str) -> None:
        self._steps[turn.id] = phrase
        self._activity.set(turn.address, turn.id, phrase)


def last_words(status: str, error: str | None, *, has_spoken: bool) -> str:
    """What must still be said, so that no turn ends in silence or passes for done."""
    if status == "done":
        return "" if has_spoken else "Done, with nothing to add."
    if error:
        return error
    return "This turn was stopped." if status == "interrupted" else "This turn failed."


def _reply_id(turn: ChatTurn) -> str:
    return f"{turn.id}.{turn.relayed}"

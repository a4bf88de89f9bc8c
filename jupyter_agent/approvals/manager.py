"""Durable requests, each of which takes exactly one decision."""

import asyncio
import json
import secrets
import sqlite3
from dataclasses import asdict, dataclass
from typing import Any, Literal

from ..errors import Conflict, NotFound
from ..secrets import Secrets
from ..store.database import Database, timestamp
from ..store.events import EventLog
from ..store.waiting import Waiters
from ..tools.protocol import Proposal

Kind = Literal["tool", "provider", "steps"]
Status = Literal["pending", "approved", "denied", "cancelled"]


@dataclass(frozen=True)
class Approval:
    id: str
    session: str
    turn: str
    call: str | None
    kind: Kind
    tool: str | None
    proposal: Proposal
    created_at: str
    status: Status = "pending"
    rest_of_turn: bool = False
    note: str | None = None
    by: str | None = None
    decided_at: str | None = None

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Approval":
        stored = json.loads(row["proposal"])
        proposal = Proposal(**{**stored, "cells": tuple(stored["cells"])})
        return cls(**{**row, "proposal": proposal, "rest_of_turn": bool(row["rest_of_turn"])})


class Approvals:
    def __init__(self, database: Database, events: EventLog, secrets: Secrets) -> None:
        self._database, self._events, self._secrets = database, events, secrets
        self._waiters = Waiters()
        self._awaited: set[str] = set()
        self._stopping = False

    def get(self, id: str) -> Approval:
        row = self._database.execute("SELECT * FROM approvals WHERE id = ?", id).fetchone()
        if row is None:
            raise NotFound(f"There is no request {id!r}.")
        return Approval.from_row(row)

    def find(self, status: str | None = None, session: str | None = None) -> list[Approval]:
        rows = self._database.select("approvals", {"status": status, "session": session})
        return [Approval.from_row(row) for row in rows]

    def describe(self, approval: Approval) -> dict[str, Any]:
        """The request as every surface gets it."""
        fields = asdict(approval)
        fields |= fields.pop("proposal")
        return dict(self._secrets.mask_values(fields))

    def is_awaited(self, id: str) -> bool:
        """False for a request whose turn ended with an earlier run of the server."""
        return id in self._awaited

    async def ask(
        self,
        proposal: Proposal,
        *,
        session: str,
        turn: str,
        kind: Kind,
        call: str | None = None,
        tool: str | None = None,
    ) -> Approval:
        """Post a request and wait for its decision. Cancelling the wait cancels the request."""
        id = secrets.token_hex(6)
        approval = Approval(id, session, turn, call, kind, tool, proposal, timestamp())
        self._awaited.add(id)
        try:
            with self._database.transaction():
                row = {**asdict(approval), "proposal": json.dumps(asdict(proposal))}
                self._database.insert("approvals", row)
                self._announce("approval.requested", approval)
            while self.get(id).status == "pending":
                await self._waiters.wait(id)
        except asyncio.CancelledError:
            if not self._stopping and self.get(id).status == "pending":
                self.decide(id, "cancelled")
            raise
        finally:
            self._awaited.discard(id)
        return self.get(id)

    def decide(
        self,
        id: str,
        status: Status,
        *,
        by: str | None = None,
        note: str | None = None,
        rest_of_turn: bool = False,
    ) -> Approval:
        approval = self.get(id)
        if approval.status != "pending":
            raise Conflict(f"This request was already {approval.status}.")
        rest_of_turn &= status == "approved" and approval.kind == "tool"
        changes = {"status": status, "by": by, "note": note, "rest_of_turn": rest_of_turn}
        with self._database.transaction():
            self._database.update("approvals", id, {**changes, "decided_at": timestamp()})
            approval = self.get(id)
            self._announce("approval.decided", approval)
        self._waiters.wake(id)
        return approval

    def cancel_all(self, session: str) -> None:
        for approval in self.find("pending", session):
            self.decide(approval.id, "cancelled")

    def follow_rename(self, old: str, new: str) -> None:
        """Waiting requests go with their notebook, or with a folder above it."""
        for approval in self.find("pending"):
            notebook = approval.proposal.notebook
            if notebook and f"{notebook}/".startswith(f"{old}/"):
                moved = {**asdict(approval.proposal), "notebook": new + notebook.removeprefix(old)}
                with self._database.transaction():
                    self._database.update("approvals", approval.id, {"proposal": json.dumps(moved)})
                    self._announce("approval.updated", self.get(approval.id))

    def is_accepted(self, provider: str) -> bool:
        sql = "SELECT 1 FROM accepted_providers WHERE provider = ?"
        return self._database.execute(sql, provider).fetchone() is not None

    def accept(self, provider: str, answer: Approval) -> None:
        """The answer also settles the same question in other sessions."""
        self._database.execute("INSERT OR IGNORE INTO accepted_providers VALUES (?)", provider)
        for other in self.find("pending"):
            if (other.kind, other.proposal.title) == (answer.kind, answer.proposal.title):
                self.decide(other.id, "approved", by=answer.by)

    def keep_pending(self) -> None:
        """The server is stopping: its turns end, but their requests wait for the next start."""
        self._stopping = True

    def _announce(self, type: str, approval: Approval) -> None:
        self._events.append(
            type,
            approval.session,
            approval.turn,
            approval=self.describe(approval),
            call=approval.call,
        )

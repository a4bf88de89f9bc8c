"""Routes for reading and answering requests."""

from dataclasses import dataclass
from typing import Literal, get_args

from ..errors import AgentError
from ..validation import Strict
from ..web.handler import AgentHandler, needs
from .manager import Approvals, Status

NOTE_LIMIT = 16_000


@dataclass(frozen=True)
class Decision(Strict):
    decision: Literal["approve", "deny"]
    note: str | None = None
    rest_of_turn: bool = False


class _Handler(AgentHandler):
    def initialize(self, approvals: Approvals) -> None:
        self.approvals = approvals


class ApprovalsHandler(_Handler):
    @needs("read")
    def get(self) -> None:
        status = self.query("status")
        if status and status not in get_args(Status):
            raise AgentError(f"status must be one of {', '.join(get_args(Status))}.")
        found = self.approvals.find(status, self.query("session"))
        self.answer({"approvals": [self.approvals.describe(approval) for approval in found]})


class ApprovalHandler(_Handler):
    @needs("read")
    def get(self, id: str) -> None:
        self.answer(self.approvals.describe(self.approvals.get(id)))

    @needs("execute")
    def post(self, id: str) -> None:
        body = self.body(Decision)
        if len(body.note or "") > NOTE_LIMIT:
            raise AgentError(f"A note may have {NOTE_LIMIT:,} characters at most.")
        approval = self.approvals.decide(
            id,
            "approved" if body.decision == "approve" else "denied",
            by=self.current_user.username,
            note=body.note,
            rest_of_turn=body.rest_of_turn,
        )
        self.answer(self.approvals.describe(approval))


ROUTES = [("approvals", ApprovalsHandler), ("approvals/([^/]+)", ApprovalHandler)]

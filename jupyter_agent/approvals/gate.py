"""The gate of one turn. Whatever it raises, the action is not performed."""

from collections.abc import Callable
from dataclasses import replace

from ..errors import AgentError
from ..templates import fill
from ..tools.protocol import Proposal
from .manager import Approval, Approvals, Kind
from .rules import Mode, judge


class Denied(AgentError):
    """A person, or the session's mode, said no."""


class Gate:
    def __init__(
        self, approvals: Approvals, session: str, turn: str, granted: Approval | None = None
    ) -> None:
        """`granted` was approved after its own turn had ended, and is good for one use."""
        self._approvals, self._session, self._turn = approvals, session, turn
        self._granted = granted
        self._turn_approved = bool(granted and granted.rest_of_turn)

    async def check(
        self, proposal: Proposal, mode: Callable[[], Mode], *, tool: str, call: str
    ) -> None:
        """The mode is read again after an answer, since it may have been tightened meanwhile."""
        if self.is_free(proposal, mode()):
            return
        approval = await self._ask(proposal, "tool", tool, call)
        if approval.status != "approved":
            note = f" Their note: {approval.note}" if approval.note else ""
            raise Denied(fill("approvals/denied.md") + note)
        self.is_free(proposal, mode())
        self._turn_approved |= approval.rest_of_turn

    def is_free(self, proposal: Proposal, mode: Mode) -> bool:
        """Raises if the mode refuses it."""
        verdict = judge(proposal, mode, turn_approved=self._turn_approved)
        if verdict == "refuse":
            raise Denied(fill("approvals/refused.md"))
        return verdict == "allow"

    async def allows_provider(self, provider: str, notebook: str | None) -> bool:
        """We picked the provider, so the user must hear of it before it gets anything."""
        if self._approvals.is_accepted(provider):
            return True
        proposal = Proposal(
            "read",
            f"Use {provider}",
            notebook=notebook,
            caution=f"You named no model, so {provider} was picked. It will get your prompts,"
            " and the cells, outputs and files that the agent reads. You are asked once.",
        )
        if (answer := await self._ask(proposal, "provider")).status != "approved":
            return False
        self._approvals.accept(provider, answer)
        return True

    async def allows_more_steps(self, taken: int) -> bool:
        caution = f"This turn has taken {taken} steps, and may be going round in circles."
        proposal = Proposal("read", "Keep going", caution=caution)
        return (await self._ask(proposal, "steps")).status == "approved"

    async def _ask(
        self, proposal: Proposal, kind: Kind, tool: str | None = None, call: str | None = None
    ) -> Approval:
        granted = self._granted
        # A new cell's place does not count: the cells that rebuild the kernel may come first.
        if granted and (
            granted.kind,
            granted.tool,
            replace(granted.proposal, below=proposal.below),
        ) == (kind, tool, proposal):
            self._granted = None
            return granted
        return await self._approvals.ask(
            proposal, session=self._session, turn=self._turn, kind=kind, call=call, tool=tool
        )

"""The command that lists and revokes a session's rules."""

from ..approvals.rules import Rules
from ..errors import AgentError, NotFound
from ..sessions.turn import Turn
from ..tools.clipping import count, revealed
from .registry import command


class RuleCommands:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    @command(immediate=True)
    async def rules(self, turn: Turn, revoke: str = "") -> str:
        """List what this session always allows, or undo that: `revoke ID` or `revoke all`."""
        rules = self._rules.find(turn.session_id)
        match revoke.lower().split():
            case []:
                listed = "\n".join(f"    {rule.id}  {_line(rule.text)}" for rule in rules)
                return f"Always allowed:\n\n{listed}" if rules else "This session has no rules."
            case ["revoke", id]:
                chosen = [rule for rule in rules if id in (rule.id, "all")]
                if not chosen and id != "all":
                    raise NotFound("This session has no such rule. /rules lists them.")
                for rule in chosen:
                    self._rules.revoke(rule, turn.record.sender)
                return f"Revoked {count(len(chosen), 'rule')}."
        raise AgentError("Write /rules, /rules revoke ID or /rules revoke all.")


def _line(text: str) -> str:
    return " ".join(revealed(text).splitlines())

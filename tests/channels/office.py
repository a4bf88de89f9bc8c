"""A server, its model and its Slack."""

import itertools
from dataclasses import dataclass

from ..server import Session, until

QUICK = ["--AgentApp.chat_interval=0.02"]
_NUMBERS = itertools.count()


def people(slack):
    return {
        "JUPYTER_AGENT_SLACK_OWNER": slack.owner.id,
        "JUPYTER_AGENT_SLACK_ALLOWED_USERS": slack.colleague.id,
    }


@dataclass
class Office:
    server: object
    model: object
    slack: object

    def __iter__(self):
        return iter((self.server, self.model, self.slack))

    @property
    def channel(self):
        return self.server.api("GET", "channels/slack")

    @property
    def sessions(self):
        found = self.server.api("GET", "sessions")["sessions"]
        return [Session(self.server, session["id"]) for session in found]

    def ask(self, write, *steps):
        """`write` sends a message, and the agent takes these steps and answers. Gives both."""
        answer, before = f"Answer {next(_NUMBERS)}.", len(self.model.requests)
        self.model.script(*steps, answer)
        (message := write()).answer(answer)
        return message, self.model.requests[before]

    def drained(self):
        until(lambda: self.channel["unsent"] == 0)

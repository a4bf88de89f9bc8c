"""A Slack on loopback, which refuses what the real one would, and records each such violation.

with LoopbackSlack() as slack:
    ...  # start a server with slack.env, and allow slack.owner.id
    slack.connected()
    asked = slack.owner.mention("plot the sales")
    slack.owner.click(asked.card(), "Approve")
    assert asked.answer("Sales rose").text == "*Sales rose* in May."
    assert slack.violations == []
"""

from .messages import File, Message
from .people import Modal, Person
from .server import LoopbackSlack
from .workspace import APP_TOKEN, BOT, BOT_TOKEN, GENERAL, PRIVATE, TEAM, USER_TOKEN

__all__ = [
    "APP_TOKEN",
    "BOT",
    "BOT_TOKEN",
    "GENERAL",
    "PRIVATE",
    "TEAM",
    "USER_TOKEN",
    "File",
    "LoopbackSlack",
    "Message",
    "Modal",
    "Person",
]

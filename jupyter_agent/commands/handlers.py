"""The route that lists the commands, for completion."""

from ..web.handler import AgentHandler, needs
from .registry import Commands


class CommandsHandler(AgentHandler):
    def initialize(self, commands: Commands) -> None:
        self.commands = commands

    @needs("read")
    def get(self) -> None:
        self.answer({"commands": self.commands.describe()})


ROUTES = [("commands", CommandsHandler)]

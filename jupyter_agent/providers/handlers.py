"""Routes for the form that connects a model. No answer holds a key."""

from dataclasses import asdict

from ..web.handler import AgentHandler, needs
from .manager import Providers
from .rules import Edit


class _Handler(AgentHandler):
    def initialize(self, providers: Providers) -> None:
        self.providers = providers


class ProvidersHandler(_Handler):
    @needs("read")
    async def get(self) -> None:
        self.answer(await self.providers.describe())

    @needs("execute")
    async def delete(self) -> None:
        self.answer({"moved_to": str(await self.providers.set_aside())})


class ProviderHandler(_Handler):
    @needs("execute")
    async def put(self, name: str) -> None:
        await self.providers.save(name, self.body(Edit))
        self.answer(await self.providers.describe())

    @needs("execute")
    async def delete(self, name: str) -> None:
        await self.providers.remove(name)
        self.answer(await self.providers.describe())


class TrialHandler(_Handler):
    @needs("execute")
    async def post(self, name: str) -> None:
        self.answer(asdict(await self.providers.test(name, self.body(Edit))))


ROUTES = [
    ("providers", ProvidersHandler),
    ("providers/([^/]+)", ProviderHandler),
    ("providers/([^/]+)/test", TrialHandler),
]

"""The base of every route: Jupyter's login and authorizer, typed bodies, and plain errors."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any, Literal, TypeVar

from jupyter_client.jsonutil import json_default
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from tornado import web

from .. import __version__
from ..errors import AgentError, NotFound, TooLarge
from ..validation import parse

T = TypeVar("T")
BODY_LIMIT = 8_000_000
LARGEST_NUMBER = 2**63 - 1


def needs(action: Literal["read", "write", "execute"]) -> Callable[[Callable[..., Any]], Any]:
    """Refuse a stranger, and a user whom Jupyter's authorizer does not allow this action."""
    return lambda method: web.authenticated(authorized(action)(method))


def whole_number(name: str, text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) <= LARGEST_NUMBER):
        raise AgentError(f"{name} must be a whole number, not {text[:40]!r}.")
    return int(text)


class AgentHandler(APIHandler):
    auth_resource = "agent"
    _waiting: asyncio.Future[Any] | None = None

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self.set_header("X-Jupyter-Agent", __version__)

    def body(self, kind: type[T], limit: int = BODY_LIMIT) -> T:
        if len(self.request.body) > limit:
            raise TooLarge(f"A request may have {limit // 10**6} MB at most.")
        return parse(kind, self.request.body)

    def query(self, name: str) -> str | None:
        return self.get_query_argument(name, None, strip=False) or None

    def answer(self, value: object, status: int = 200) -> None:
        self.set_status(status)
        self.finish(json.dumps(value, default=json_default))

    async def wait(self, news: Awaitable[T], seconds: float) -> T | None:
        """None if the time ran out. A reader that hangs up stops waiting, and its request ends."""
        self._waiting = waiting = asyncio.ensure_future(news)
        await asyncio.wait([waiting], timeout=seconds)
        if waiting.cancelled():
            raise web.Finish
        return None if waiting.cancel() else waiting.result()

    def on_connection_close(self) -> None:
        if self._waiting:
            self._waiting.cancel()

    def log_exception(self, typ: Any, value: BaseException | None, tb: Any) -> None:
        if not isinstance(value, AgentError):
            super().log_exception(typ, value, tb)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs.get("exc_info", (None, None))[1]
        if isinstance(error, AgentError):
            self.answer({"message": str(error)}, error.status)
        else:
            super().write_error(status_code, **kwargs)


class NoSuchRoute(AgentHandler):
    @needs("read")
    def get(self) -> None:
        raise NotFound("There is no such route. `openapi.yml` lists them.")

    post = put = patch = delete = get

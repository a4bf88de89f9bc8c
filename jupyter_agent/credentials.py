"""The credential of an agent's own processes, which is good for its session alone."""

import hmac
import re
import secrets
from collections.abc import Callable

from .errors import Forbidden

PREFIX = "jpa_"
SHAPE = re.compile(rf"{PREFIX}([0-9a-f]+)_[0-9a-f]{{32}}")


class Credentials:
    """Nothing is stored: a credential dies with the server, as the processes that hold one do."""

    def __init__(self, url: Callable[[], str]) -> None:
        self._key, self._url = secrets.token_bytes(32), url

    def variables(self, session: str) -> dict[str, str]:
        return {"JUPYTER_AGENT_TOKEN": self._issue(session), "JUPYTER_SERVER_URL": self._url()}

    def session_of(self, authorization: str) -> str | None:
        """None if this header holds no agent's credential, true or false."""
        token = authorization.rpartition(" ")[2]
        if not (match := SHAPE.fullmatch(token)):
            return None
        if not hmac.compare_digest(token, self._issue(match[1])):
            raise Forbidden("This agent's credential is not valid. It ends with the server's run.")
        return match[1]

    def _issue(self, session: str) -> str:
        return (
            f"{PREFIX}{session}_{hmac.new(self._key, session.encode(), 'sha256').hexdigest()[:32]}"
        )

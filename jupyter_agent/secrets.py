"""Keeps Jupyter's token and our own secrets from agents, their processes and the event log."""

import re
from collections.abc import Iterable, Mapping

MASK = "[secret]"
# A shorter value, such as the token "test", would mask ordinary words in results.
SHORTEST = 8

_SERVER_SECRET = re.compile(r"(JUPYTER|JPY_).*(TOKEN|SECRET|PASS|KEY|HEADERS).*", re.IGNORECASE)
_PROVIDER_KEY = re.compile(
    r".*_API_KEY|ANTHROPIC_AUTH_TOKEN|CLAUDE_CODE_OAUTH_TOKEN", re.IGNORECASE
)


class Secrets:
    def __init__(self, environment: Mapping[str, str], tokens: Iterable[str] = ()) -> None:
        self._environment = environment
        self._server = self._values(_SERVER_SECRET) | {t for t in tokens if len(t) >= SHORTEST}
        self._all: list[str] = []
        self.add(self._server | self._values(_PROVIDER_KEY))

    def add(self, secrets: Iterable[str]) -> None:
        """Mask these too, for good: a key that the user removes may still be valid."""
        new = {secret for secret in secrets if len(secret) >= SHORTEST}
        self._all = sorted({*self._all, *new}, key=len, reverse=True)

    def _values(self, pattern: re.Pattern[str]) -> set[str]:
        items = self._environment.items()
        values = (value.strip() for name, value in items if pattern.fullmatch(name))
        return {value for value in values if len(value) >= SHORTEST}

    def environment(self, *, provider_keys: bool) -> dict[str, str]:
        """The server's environment for a child. Only an agent's program needs provider keys."""
        hidden = self._server if provider_keys else self._all
        return {
            name: value
            for name, value in self._environment.items()
            if not _SERVER_SECRET.fullmatch(name)
            and (provider_keys or not _PROVIDER_KEY.fullmatch(name))
            and not any(secret in value for secret in hidden)
        }

    def mask(self, text: str) -> str:
        for secret in self._all:
            text = text.replace(secret, MASK)
        return text

"""Keeps Jupyter's token and our own secrets from agents, their processes and the event log."""

import re
from collections.abc import Iterable, Mapping
from os.path import commonprefix
from typing import Any

MASK = "[secret]"
# A shorter value, such as the token "test", would mask ordinary words in results.
SHORTEST = 8
SHORTEST_PART = 20
_NEEDED = ("PATH", "HOME")  # they may hold a token that is an ordinary word, such as "notebook"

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
            and (name in _NEEDED or not any(secret in value for secret in hidden))
        }

    def mask(self, text: str) -> str:
        """The start or end of a secret is masked too, since a long value is often cut short."""
        for secret in self._all:
            text = _mask_starts(text.replace(secret, MASK), secret, MASK)
            if secret[-SHORTEST_PART:] in text:
                text = _mask_starts(text[::-1], secret[::-1], MASK[::-1])[::-1]
        return text

    def mask_values(self, value: Any) -> Any:
        """Each string in a JSON value, and no key."""
        if isinstance(value, dict):
            return {key: self.mask_values(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.mask_values(item) for item in value]
        return self.mask(value) if isinstance(value, str) else value


def _mask_starts(text: str, secret: str, mask: str) -> str:
    if len(secret) <= SHORTEST_PART:
        return text
    first, *others = text.split(secret[:SHORTEST_PART])
    rest = secret[SHORTEST_PART:]
    same = (commonprefix([other[: len(rest)], rest]) for other in others)  # noqa: RUF071
    return mask.join([first, *(o[len(start) :] for o, start in zip(others, same, strict=True))])

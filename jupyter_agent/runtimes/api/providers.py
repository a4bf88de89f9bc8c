"""The providers, their default models, and the choice between them. It imports no SDK."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..destination import ANTHROPIC_URL, destination
from ..protocol import RuntimeFailure

WINDOW_VARIABLE = "JUPYTER_AGENT_CONTEXT_WINDOW"
SMALLEST_WINDOW = 4096

Wire = Literal["messages", "chat", "responses"]


@dataclass(frozen=True)
class Provider:
    company: str
    url: str
    default: str | None  # None: a model must be named
    local: bool = False  # it needs no key


# In order of preference. The name gives the variables: NAME_API_KEY and NAME_BASE_URL.
PROVIDERS = {
    "anthropic": Provider("Anthropic", ANTHROPIC_URL, "claude-sonnet-5-6"),
    "openai": Provider("OpenAI", "https://api.openai.com/v1", "gpt-6.2-sol"),
    "openrouter": Provider(
        "OpenRouter", "https://openrouter.ai/api/v1", "anthropic/claude-sonnet-5.6"
    ),
    "deepseek": Provider("DeepSeek", "https://api.deepseek.com", "deepseek-v4-pro"),
    "ollama": Provider("Ollama", "http://localhost:11434/v1", None, local=True),
}
FORCED_WIRES: dict[str, Wire] = {"openai-chat": "chat", "openai-responses": "responses"}


@dataclass(frozen=True)
class Patience:
    """How long to bear with a provider that fails."""

    delays: tuple[float, ...] = (1, 3, 8)  # before each retry, unless the provider names a time
    longest_delay: float = 30  # a provider that asks for more is not retried
    silence: float = 300  # a model may think, or a local one load, this long between bytes
    sleep: Callable[[float], Awaitable[None]] = asyncio.sleep


@dataclass(frozen=True)
class Choice:
    model: str  # provider:name
    provider: str
    wire: Wire
    destination: str
    url: str = field(repr=False)
    key: str = field(repr=False)
    window: int | None
    guessed: bool = field(compare=False)

    @property
    def name(self) -> str:
        return self.model.partition(":")[2]


def choose(model: str | None, environment: Mapping[str, str]) -> Choice:
    """Resolve `provider:name`, a provider alone, or nothing. A failure says what to set."""
    ready = [name for name, row in PROVIDERS.items() if row.default and _ready(name, environment)]
    if not model and not ready:
        raise RuntimeFailure(
            "No provider's key is set. Set ANTHROPIC_API_KEY or OPENAI_API_KEY and restart the "
            "server, or name a local model, such as ollama:qwen3."
        )
    prefix, _, name = (part.strip() for part in (model or ready[0]).partition(":"))
    prefix = prefix.lower()
    provider = "openai" if prefix in FORCED_WIRES else prefix
    if provider not in PROVIDERS:
        raise RuntimeFailure(
            f"Write the model as provider:name, not {model!r}. The providers are "
            f"{', '.join(PROVIDERS)}. For any other, set OPENAI_BASE_URL and use openai:NAME."
        )
    row = PROVIDERS[provider]
    if not (name or row.default):
        raise RuntimeFailure(f"{row.company} has no default model. Name one: {provider}:NAME.")
    if not _ready(provider, environment):
        raise RuntimeFailure(f"Set {provider.upper()}_API_KEY and restart the server.")
    url = _setting(provider, "BASE_URL", environment) or row.url
    if provider == "ollama":  # other programs read this variable too, and want it without /v1
        url = url.rstrip("/").removesuffix("/v1") + "/v1"
    where = destination(row.company, row.url, url, f"{provider.upper()}_BASE_URL")
    return Choice(
        model=f"{prefix}:{name or row.default}",
        provider=provider,
        wire=FORCED_WIRES.get(prefix) or _wire(provider, official=where.startswith(row.company)),
        destination=where,
        url=url,
        key=_key(provider, environment),
        window=_window(environment),
        guessed=not model and len(ready) > 1,
    )


def _setting(provider: str, suffix: str, environment: Mapping[str, str]) -> str:
    return environment.get(f"{provider.upper()}_{suffix}", "").strip()


def _key(provider: str, environment: Mapping[str, str]) -> str:
    key = _setting(provider, "API_KEY", environment)
    if not (key.isascii() and key.isprintable()):
        raise RuntimeFailure(
            f"{provider.upper()}_API_KEY holds a character that no key has, such as a curly quote "
            "or a line break. Set it again, and restart the server."
        )
    return key


def _ready(provider: str, environment: Mapping[str, str]) -> bool:
    # A server of one's own that speaks OpenAI's protocol seldom wants a key.
    url = _setting(provider, "BASE_URL", environment).rstrip("/")
    own_server = provider == "openai" and url not in ("", PROVIDERS[provider].url)
    return (
        own_server or PROVIDERS[provider].local or bool(_setting(provider, "API_KEY", environment))
    )


def _wire(provider: str, official: bool) -> Wire:
    if provider == "anthropic":
        return "messages"
    # OpenAI's recent models call tools only through Responses, which few other servers speak.
    return "responses" if provider == "openai" and official else "chat"


def _window(environment: Mapping[str, str]) -> int | None:
    text = environment.get(WINDOW_VARIABLE, "").strip()
    if text and not (text.isdecimal() and int(text) >= SMALLEST_WINDOW):
        raise RuntimeFailure(
            f"{WINDOW_VARIABLE} must be a token count of {SMALLEST_WINDOW} or more, not {text!r}."
        )
    return int(text) if text else None

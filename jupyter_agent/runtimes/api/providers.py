"""The providers, their default models, and the choice between them. It imports no SDK."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..destination import ANTHROPIC_URL, destination
from ..protocol import FORM, RuntimeFailure

WINDOW_VARIABLE = "JUPYTER_AGENT_CONTEXT_WINDOW"
# The providers that the user chose, with commas between them and the preferred one first.
CHOSEN_VARIABLE = "JUPYTER_AGENT_PROVIDERS"
SMALLEST_WINDOW = 4096

Wire = Literal["messages", "chat", "responses"]
Field = Literal["key", "url", "model", "models", "window"]


@dataclass(frozen=True)
class Provider:
    company: str
    url: str  # empty: an address must be given
    default: str | None  # None: a model must be named
    siblings: tuple[str, ...] = ()  # more for a picker to offer
    local: bool = False  # it needs no key


# In order of preference.
PROVIDERS = {
    "anthropic": Provider(
        "Anthropic",
        ANTHROPIC_URL,
        "claude-sonnet-5-6",
        ("claude-opus-5-6", "claude-fable-5-2", "claude-haiku-5-5"),
    ),
    "openai": Provider(
        "OpenAI",
        "https://api.openai.com/v1",
        "gpt-6.2-sol",
        ("gpt-6.3-astra", "gpt-6.1-terra", "gpt-6-luna"),
    ),
    "openrouter": Provider(
        "OpenRouter", "https://openrouter.ai/api/v1", "anthropic/claude-sonnet-5.6"
    ),
    "deepseek": Provider(
        "DeepSeek", "https://api.deepseek.com", "deepseek-v4-pro", ("deepseek-flash",)
    ),
    "ollama": Provider("Ollama", "http://localhost:11434/v1", None, local=True),
    "local": Provider("Your own server", "", None, local=True),
}
FORCED_WIRES: dict[str, Wire] = {"openai-chat": "chat", "openai-responses": "responses"}
RESPONSES_ONLY = re.compile(r"gpt-(5\.[6-9]|[6-9])")  # so also behind a gateway
SUFFIXES: dict[Field, str] = {
    "key": "API_KEY",
    "url": "BASE_URL",
    "model": "MODEL",
    "models": "MODELS",
    "window": "CONTEXT_WINDOW",
}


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
    chosen: bool = field(compare=False)

    @property
    def name(self) -> str:
        return self.model.partition(":")[2]


def variable(provider: str, field: Field) -> str:
    """A company's key and address have the names that its own SDK reads. The rest are ours."""
    theirs = field in ("key", "url") and PROVIDERS[provider].url
    return f"{'' if theirs else 'JUPYTER_AGENT_'}{provider.upper()}_{SUFFIXES[field]}"


def setting(provider: str, field: Field, environment: Mapping[str, str]) -> str:
    return environment.get(variable(provider, field), "").strip()


def choose(model: str | None, environment: Mapping[str, str]) -> Choice:
    """Resolve `provider:name`, a provider alone, or nothing. A failure says what to set."""
    chosen, ready = _chosen(environment), _ready_with_a_default(environment)
    if not model and not ready:
        raise RuntimeFailure(
            "No provider is set up. None is saved, and ANTHROPIC_API_KEY and OPENAI_API_KEY are"
            " not set."
        )
    prefix, _, name = (part.strip() for part in (model or ready[0]).partition(":"))
    prefix = prefix.lower()
    provider = "openai" if prefix in FORCED_WIRES else prefix
    if provider not in PROVIDERS:
        raise RuntimeFailure(
            f"Write the model as provider:name, not {model!r}. The providers are "
            f"{', '.join(PROVIDERS)}. Any server that speaks OpenAI's protocol works as local."
        )
    row = PROVIDERS[provider]
    if not _ready(provider, environment):
        raise RuntimeFailure(
            f"{row.company} is not connected. Set {variable(provider, 'key' if row.url else 'url')}"
            f" and restart the server, use {FORM}, or choose another model with /model."
        )
    if not (name := name or _default(provider, environment)):
        raise RuntimeFailure(f"{row.company} has no default model. Name one: {provider}:NAME.")
    url = setting(provider, "url", environment) or row.url
    if provider == "ollama":  # other programs read this variable too, and want it without /v1
        url = url.rstrip("/").removesuffix("/v1") + "/v1"
    where = destination(row.company, row.url, url, variable(provider, "url"))
    return Choice(
        model=f"{prefix}:{name}",
        provider=provider,
        wire=FORCED_WIRES.get(prefix)
        or _wire(provider, name, official=where.startswith(row.company)),
        destination=where,
        url=url,
        key=_key(provider, environment),
        window=_window(provider, environment),
        guessed=not model and len(ready) > 1 and provider not in chosen,
        chosen=provider in chosen,
    )


def models_of(provider: str, environment: Mapping[str, str]) -> list[str]:
    """Names for a picker, without the provider's prefix. The default comes first."""
    names = [_default(provider, environment)]
    names += [name.strip() for name in setting(provider, "models", environment).split(",")]
    if not _is_own_server(provider, environment):
        names += [PROVIDERS[provider].default or "", *PROVIDERS[provider].siblings]
    return list(dict.fromkeys(filter(None, names)))


def usable_models(environment: Mapping[str, str]) -> list[str]:
    usable = []
    for provider in _ready_with_a_default(environment):
        with contextlib.suppress(RuntimeFailure):
            choose(provider, environment)
            usable += [f"{provider}:{name}" for name in models_of(provider, environment)]
    return usable


def _chosen(environment: Mapping[str, str]) -> list[str]:
    names = (name.strip().lower() for name in environment.get(CHOSEN_VARIABLE, "").split(","))
    return [name for name in names if name in PROVIDERS]


def _ready_with_a_default(environment: Mapping[str, str]) -> list[str]:
    names = dict.fromkeys([*_chosen(environment), *PROVIDERS])
    return [name for name in names if _default(name, environment) and _ready(name, environment)]


def _default(provider: str, environment: Mapping[str, str]) -> str:
    return setting(provider, "model", environment) or PROVIDERS[provider].default or ""


def _key(provider: str, environment: Mapping[str, str]) -> str:
    key = setting(provider, "key", environment)
    if not (key.isascii() and key.isprintable()):
        raise RuntimeFailure(
            f"{variable(provider, 'key')} holds a character that no key has, such as a curly quote "
            "or a line break. Set it again, and restart the server."
        )
    return key


def _is_own_server(provider: str, environment: Mapping[str, str]) -> bool:
    url = setting(provider, "url", environment).rstrip("/")
    return provider == "openai" and url not in ("", PROVIDERS[provider].url)


def _ready(provider: str, environment: Mapping[str, str]) -> bool:
    row = PROVIDERS[provider]
    if row.local:
        return bool(row.url or setting(provider, "url", environment))
    # A server of one's own that speaks OpenAI's protocol seldom wants a key.
    return _is_own_server(provider, environment) or bool(setting(provider, "key", environment))


def _wire(provider: str, name: str, official: bool) -> Wire:
    if provider == "anthropic":
        return "messages"
    # OpenAI's recent models call tools only through Responses, which few other servers speak.
    if provider in ("openai", "local") and RESPONSES_ONLY.match(name):
        return "responses"
    return "responses" if provider == "openai" and official else "chat"


def _window(provider: str, environment: Mapping[str, str]) -> int | None:
    for name in (WINDOW_VARIABLE, variable(provider, "window")):
        if text := environment.get(name, "").strip():
            if not (text.isdecimal() and int(text) >= SMALLEST_WINDOW):
                raise RuntimeFailure(
                    f"{name} must be a token count of {SMALLEST_WINDOW} or more, not {text!r}."
                )
            return int(text)
    return None

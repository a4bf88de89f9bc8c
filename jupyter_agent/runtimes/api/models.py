"""Builds pydantic-ai's model for a choice. It blocks, and imports only the SDK that is needed."""

import os
from typing import Any

from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider_class

from .endings import require_an_ending
from .providers import Choice

CONNECT_SECONDS = 10
# Anthropic's API demands a limit. The others allow all that their model can write.
MAX_OUTPUT_TOKENS = 32_000


def build(choice: Choice, silence: float) -> tuple[Model, dict[str, Any], Any]:
    """The model, the settings for each request to it, and its SDK's client."""
    # Retries are ours, so that the user hears of them.
    options: dict[str, Any] = {"api_key": choice.key or "none", "base_url": choice.url}
    options["max_retries"] = 0
    library = "openai" if choice.provider == "local" else choice.provider
    provider_class: Any = infer_provider_class(library)
    provider: Provider[Any]
    settings: dict[str, Any] = {"cache": True}
    if choice.wire == "messages":
        import anthropic

        timeout = anthropic.Timeout(silence, connect=CONNECT_SECONDS)
        provider = provider_class(
            anthropic_client=anthropic.AsyncAnthropic(**options, timeout=timeout)
        )
        settings["max_tokens"] = MAX_OUTPUT_TOKENS
        # An SDK imports each resource at first use, which would be on the event loop.
        _ = provider.client.beta.messages
    else:
        import openai

        timeout = openai.Timeout(silence, connect=CONNECT_SECONDS)
        hooks = {"response": [require_an_ending]}
        options["http_client"] = openai.DefaultAsyncHttpxClient(event_hooks=hooks)
        if choice.provider != "openai":
            options["default_headers"] = dict.fromkeys(_openai_headers(), openai.omit) | {
                "Authorization": f"Bearer {options['api_key']}"
            }
        provider = provider_class(openai_client=openai.AsyncOpenAI(**options, timeout=timeout))
        if choice.wire == "responses":
            settings["openai_store"] = False
        _ = (
            provider.client.responses
            if choice.wire == "responses"
            else provider.client.chat.completions
        )
    kind = f"openai-{choice.wire}" if library == "openai" else library
    return infer_model(f"{kind}:{choice.name}", lambda _: provider), settings, provider.client


def _openai_headers() -> list[str]:
    """The SDK takes these from the process's variables, and they are meant for OpenAI alone."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in lines if ":" in line]
    names = [name for name in names if name.lower() != "authorization"]
    return [*names, "OpenAI-Organization", "OpenAI-Project"]

"""Builds pydantic-ai's model for a choice. It blocks, and imports only the SDK that is needed."""

from typing import Any

from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider_class

from .providers import Choice

CONNECT_SECONDS = 10
# Anthropic's API demands a limit. The others allow all that their model can write.
MAX_OUTPUT_TOKENS = 32_000


def build(choice: Choice, silence: float) -> tuple[Model, dict[str, Any]]:
    """The model, and the settings for each request to it."""
    # Retries are ours, so that the user hears of them.
    options: dict[str, Any] = {"api_key": choice.key or "none", "base_url": choice.url}
    options["max_retries"] = 0
    provider_class: Any = infer_provider_class(choice.provider)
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
        provider = provider_class(openai_client=openai.AsyncOpenAI(**options, timeout=timeout))
        if choice.wire == "responses":
            settings["openai_store"] = False
        _ = (
            provider.client.responses
            if choice.wire == "responses"
            else provider.client.chat.completions
        )
    kind = f"openai-{choice.wire}" if choice.provider == "openai" else choice.provider
    return infer_model(f"{kind}:{choice.name}", lambda _: provider), settings

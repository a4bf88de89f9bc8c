"""Slack, over Socket Mode. The SDK is imported only once there is something to connect."""

import re
from urllib.parse import urlsplit

from ..protocol import Adapter, Field, Manifest, Rejected, Setup
from .manifest import manifest
from .pacing import Clock


class SlackService:
    title = "Slack"
    fields: tuple[Field, ...] = (
        Field(
            "bot_token",
            "Bot token",
            "In the app's settings: Install App, then Bot User OAuth Token.",
            secret=True,
            required=True,
            prefix="xoxb-",
        ),
        Field(
            "app_token",
            "App token",
            "Basic Information, then App-Level Tokens: generate one with connections:write.",
            secret=True,
            required=True,
            prefix="xapp-",
        ),
        Field(
            "user_token",
            "User token",
            "Sets your own Slack status while the agent works. It needs users.profile:write.",
            secret=True,
            prefix="xoxp-",
        ),
        Field("api_url", "API address", "For GovSlack, or a proxy.", in_form=False),
    )

    def manifest(self) -> Manifest:
        return manifest()

    def is_user(self, id: str) -> bool:
        return re.fullmatch(r"[UW][A-Z0-9]+", id) is not None

    def is_chat(self, id: str) -> bool:
        return re.fullmatch(r"[CDG][A-Z0-9]+", id) is not None

    def adapter(self, setup: Setup) -> Adapter:
        from .adapter import SlackAdapter

        if url := setup.values["api_url"]:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise Rejected("JUPYTER_AGENT_SLACK_API_URL must start with https:// and a host.")
        return SlackAdapter(setup, Clock())

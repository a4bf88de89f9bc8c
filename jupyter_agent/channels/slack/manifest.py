"""The Slack app that the adapter expects."""

import json
from urllib.parse import quote

from ..protocol import Manifest

BOT_SCOPES = (
    "app_mentions:read",
    "assistant:write",
    "channels:history",
    "chat:write",
    "files:read",
    "files:write",
    "groups:history",
    "im:history",
    "im:write",
    "mpim:history",
    "reactions:write",
    "users:read",
)
_EVENTS = (
    "app_home_opened",
    "app_mention",
    "app_uninstalled",
    "message.channels",
    "message.groups",
    "message.im",
    "message.mpim",
    "tokens_revoked",
)
_NAME = "Jupyter Agent"
_DESCRIPTION = "Works in your live Jupyter notebook, from a thread."


def manifest() -> Manifest:
    document = {
        "display_information": {"name": _NAME, "description": _DESCRIPTION},
        "features": {
            "agent_view": {"agent_description": _DESCRIPTION},
            "app_home": {
                "home_tab_enabled": False,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": _NAME, "always_online": False},
        },
        "oauth_config": {"scopes": {"bot": list(BOT_SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": list(_EVENTS)},
            "interactivity": {"is_enabled": True},
            "org_deploy_enabled": False,
            "socket_mode_enabled": True,
            "token_rotation_enabled": False,
        },
    }
    packed = quote(json.dumps(document, separators=(",", ":")), safe="")
    return Manifest(document, f"https://api.slack.com/apps?new_app=1&manifest_json={packed}")

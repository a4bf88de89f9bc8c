"""What each method of the Web API takes, needs and allows."""

from dataclasses import dataclass

# Calls a minute. Slack's tier 5 means "special": each such method has a limit of its own.
TIERS = {1: 1, 2: 20, 3: 50, 4: 100}
SPECIAL = {"auth.test": 300, "chat.postMessage": 300}
SPECIAL |= {"assistant.threads.setStatus": 600, "chat.getPermalink": 300}


@dataclass(frozen=True)
class Method:
    tier: int
    required: str = ""
    optional: str = ""
    scopes: str = ""  # any one will do, but the history of a conversation needs that of its kind
    tokens: str = "bot user"
    takes_json: bool = True


HISTORY = "channels:history groups:history im:history mpim:history"
PAGING = "cursor include_all_metadata inclusive latest limit oldest"
CONTENT = "as_user attachments blocks link_names markdown_text metadata parse text"
LOOK = "icon_emoji icon_url username"

METHODS = {
    "apps.connections.open": Method(3, tokens="app"),
    "assistant.threads.setStatus": Method(
        5, "channel_id thread_ts status", f"loading_messages {LOOK}", "chat:write", "bot"
    ),
    "auth.test": Method(5),
    "chat.delete": Method(3, "channel ts", "as_user", "chat:write"),
    "chat.getPermalink": Method(5, "channel message_ts", takes_json=False),
    "chat.postEphemeral": Method(4, "channel user", f"{CONTENT} {LOOK} thread_ts", "chat:write"),
    "chat.postMessage": Method(
        5,
        "channel",
        f"{CONTENT} {LOOK} current_draft_last_updated_ts mrkdwn reply_broadcast thread_ts "
        "unfurl_links unfurl_media",
        "chat:write",
    ),
    "chat.update": Method(
        3, "channel ts", f"{CONTENT} file_ids reply_broadcast unfurled_attachments", "chat:write"
    ),
    "conversations.history": Method(3, "channel", PAGING, HISTORY),
    "conversations.open": Method(
        3,
        "",
        "channel prevent_creation return_im users",
        "channels:manage groups:write im:write mpim:write",
    ),
    "conversations.replies": Method(3, "channel ts", PAGING, HISTORY, takes_json=False),
    "files.completeUploadExternal": Method(
        4, "files", f"blocks channel_id channels initial_comment thread_ts {LOOK}", "files:write"
    ),
    "files.getUploadURLExternal": Method(
        4, "filename length", "alt_txt snippet_type", "files:write", takes_json=False
    ),
    "files.info": Method(4, "file", "count cursor limit page", "files:read", takes_json=False),
    "reactions.add": Method(3, "channel name timestamp", "", "reactions:write"),
    "reactions.remove": Method(2, "name", "channel file file_comment timestamp", "reactions:write"),
    "users.info": Method(4, "user", "include_locale", "users:read", takes_json=False),
    "users.profile.set": Method(3, "", "name profile user value", "users.profile:write", "user"),
    "users.setPresence": Method(2, "presence", "", "users:write"),
    "views.open": Method(4, "view", "interactivity_pointer trigger_id"),
}


def per_minute(name):
    return TIERS.get(METHODS[name].tier) or SPECIAL[name]

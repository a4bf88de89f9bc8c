"""What each method does, once the request has passed the checks that all of them share."""

import base64

from .limits import Refusal, check_message, check_view, noise, require
from .messages import File, shown
from .people import Modal
from .workspace import BOT, BOT_ID, TEAM, history_scope


class WebApi:
    def __init__(self, slack):
        self.slack = slack
        self.uploads = {}  # files that are not yet shared

    def apps_connections_open(self, args, kind):
        return {"url": self.slack.sockets.ticket(self.slack.url)}

    def auth_test(self, args, kind):
        about = {"url": f"{self.slack.url}/", "team": "Loopback", "team_id": TEAM}
        if kind == "user":
            return about | {"user": self.slack.owner.name, "user_id": self.slack.owner.id}
        return about | {"user": "agent", "user_id": BOT, "bot_id": BOT_ID}

    def assistant_threads_setStatus(self, args, kind):
        self.slack.find(args["channel_id"], args["thread_ts"], "invalid_thread_ts")
        self.slack.status[args["channel_id"], args["thread_ts"]] = args["status"]
        self.slack.statuses.append(args["status"])

    def chat_postMessage(self, args, kind):
        # Slack cuts at 40,000, but splits over 4,000, wherever that falls.
        self.check(args, may_unfurl=True)
        content = {"blocks": args.get("blocks") or [], "metadata": args.get("metadata")}
        person = self.slack.people.get(args["channel"])
        channel = person.channel if person else args["channel"]
        message = self._post(channel, args.get("text", ""), args.get("thread_ts"), **content)
        return {"channel": channel, "ts": message.ts, "message": message.wire()}

    def _post(self, channel, text, thread, **content):
        if thread:
            parent = self.slack.find(channel, thread, "cannot_reply_to_message")
            require(not parent.thread, "cannot_reply_to_message", "a reply's ts as thread_ts")
            self.slack.status.pop((channel, thread), None)
        return self.slack.add(channel, BOT, text, thread=thread, bot_id=BOT_ID, **content)

    def check(self, args, may_unfurl=False):
        check_message(args, 4000)
        self.slack.violations += noise(args, may_unfurl)

    def chat_update(self, args, kind):
        message = self.slack.find(args["channel"], args["ts"])
        require(message.user == BOT, "cant_update_message", "an edit of another's message")
        self.replace(message, args)
        return {"channel": message.channel, "ts": message.ts, "message": message.wire()}

    def replace(self, message, args):
        self.check(args)
        blocks = args.get("blocks") or []
        was, stays = (any(b["type"] == "rich_text" for b in bs) for bs in (message.blocks, blocks))
        require(stays or not was or not blocks, "block_mismatch", "rich text replaced by other")
        message.metadata = args.get("metadata", message.metadata)
        self.slack.change(message, args.get("text", ""), blocks)

    def chat_delete(self, args, kind):
        message = self.slack.find(args["channel"], args["ts"])
        require(message.user == BOT, "cant_delete_message", "deleting another's message")
        self.slack.channels[message.channel].remove(message)

    def chat_getPermalink(self, args, kind):
        message = self.slack.find(args["channel"], args["message_ts"])
        path = f"archives/{message.channel}/p{message.ts.replace('.', '')}"
        return {"channel": message.channel, "permalink": f"{self.slack.url}/{path}"}

    def chat_postEphemeral(self, args, kind):
        messages, thread = self.slack.messages(args["channel"]), args.get("thread_ts")
        if thread and not any(message.thread == thread for message in messages):
            # Slack answers "ok", and shows it to nobody.
            self.slack.violations.append("an ephemeral message in a thread that has no reply")
        else:
            self.whisper(self._person(args["user"]), args)
        return {"message_ts": self.slack.new_ts()}

    def whisper(self, person, args):
        self.check(args)
        text = {"type": "section", "text": {"type": "mrkdwn", "text": args.get("text")}}
        person.whispers.append(shown(args.get("blocks") or [text]))

    def _person(self, id):
        if id not in self.slack.people:
            raise Refusal("user_not_found")
        return self.slack.people[id]

    def conversations_open(self, args, kind):
        return {"channel": {"id": self._person(args.get("users")).channel}}

    def conversations_history(self, args, kind):
        top = [m for m in self._readable(args["channel"]) if not m.thread]
        return self._page(self._between(top, args)[::-1], args)

    def conversations_replies(self, args, kind):
        messages = self._readable(args["channel"])
        parent = self.slack.find(args["channel"], args["ts"], "thread_not_found")
        replies = self._between([m for m in messages if m.thread == parent.ts], args)
        # The parent heads every page, whatever the bounds.
        return self._page(replies, args, [parent])

    def _readable(self, channel):
        messages = self.slack.messages(channel)
        if (scope := history_scope(channel)) not in self.slack.scopes:
            raise Refusal("missing_scope", needed=scope, provided=",".join(self.slack.scopes))
        return messages

    def _between(self, messages, args):
        oldest, latest = float(args.get("oldest") or 0), float(args.get("latest") or "inf")
        edges = (oldest, latest) if args.get("inclusive") else ()
        return [m for m in messages if oldest < float(m.ts) < latest or float(m.ts) in edges]

    def _page(self, messages, args, head=()):
        limit = int(args.get("limit", 100))
        require(0 < limit <= 999, "invalid_limit", f"a limit of {limit}")
        if cursor := args.get("cursor"):
            stamps = [base64.b64encode(m.ts.encode()).decode() for m in messages]
            require(cursor in stamps, "invalid_cursor", f"the cursor {cursor}")
            messages = messages[stamps.index(cursor) :]
        size = min(limit, self.slack.page_size)
        rest = messages[size:]
        following = base64.b64encode(rest[0].ts.encode()).decode() if rest else ""
        return {
            "messages": [self._listed(message, args) for message in [*head, *messages[:size]]],
            "has_more": bool(rest),
            "response_metadata": {"next_cursor": following},
        }

    def _listed(self, message, args):
        wire = message.wire(with_metadata=bool(args.get("include_all_metadata")))
        replies = [m.ts for m in self.slack.channels[message.channel] if m.thread == message.ts]
        if replies:
            wire |= {"thread_ts": message.ts, "reply_count": len(replies)}
            wire["latest_reply"] = replies[-1]
        return wire

    def files_getUploadURLExternal(self, args, kind):
        require(int(args["length"]) > 0, "invalid_arguments", "an empty upload")
        file = File(args["filename"], size=int(args["length"]), id=self.slack.new_id("F"))
        self.uploads[file.id] = file
        return {"file_id": file.id, "upload_url": f"{self.slack.url}/upload/{file.id}"}

    def files_completeUploadExternal(self, args, kind):
        self.slack.violations += noise({"text": args.get("initial_comment")}, may_unfurl=True)
        self.slack.messages(args["channel_id"])
        files = []
        for named in args["files"]:
            file = self.uploads.pop(named["id"], None)
            require(file, "file_not_found", "an upload that is unknown, or already complete")
            require(len(file.data) == file.size, "file_not_found", "an upload of the wrong length")
            file.title = named.get("title", "")
            files.append(self.slack.keep(file))
        comment, thread = args.get("initial_comment", ""), args.get("thread_ts")
        self._post(args["channel_id"], comment, thread, files=files, subtype="file_share")
        return {"files": [{"id": file.id, "title": file.title} for file in files]}

    def files_info(self, args, kind):
        if args["file"] not in self.slack.files:
            raise Refusal("file_not_found")
        return {"file": self.slack.files[args["file"]].wire(whole=True)}

    def reactions_add(self, args, kind):
        message = self.slack.find(args["channel"], args["timestamp"])
        if ":" in args["name"].replace("::", "") or not args["name"].isascii():
            raise Refusal("invalid_name")
        if args["name"] in message.reactions:
            raise Refusal("already_reacted")
        message.reactions.add(args["name"])

    def reactions_remove(self, args, kind):
        message = self.slack.find(args.get("channel"), args.get("timestamp"))
        if args["name"] not in message.reactions:
            raise Refusal("no_reaction")
        message.reactions.remove(args["name"])

    def users_info(self, args, kind):
        person = self._person(args["user"])
        profile = {"display_name": person.name, "real_name": person.name}
        user = {"id": person.id, "name": person.name, "is_bot": bool(person.bot_id)}
        return {"user": user | {"team_id": TEAM, "profile": profile}}

    def users_profile_set(self, args, kind):
        profile = args["profile"]
        require(len(profile.get("status_text", "")) <= 100, "too_long", "a status over 100")
        self.slack.profile |= profile
        return {"profile": self.slack.profile}

    def users_setPresence(self, args, kind):
        require(args["presence"] in ("auto", "away"), "invalid_presence", "an unknown presence")
        self.slack.profile["presence"] = args["presence"]

    def views_open(self, args, kind):
        check_view(args["view"])
        person = self.slack.triggers.pop(args.get("trigger_id"), None)
        require(person, "invalid_trigger_id", "a trigger that is unknown, or used")
        person.modals.append(Modal(self.slack.new_id("V"), args["view"]))
        return {"view": args["view"] | {"id": person.modals[-1].id}}

"""The verbs that set Slack up, and that write to a chat."""

import getpass
import json
import os
import re
from argparse import Namespace

from ..client import Channel, Client
from .exits import Exit, Failure
from .terminal import print_json, report, stderr, stdout
from .verbs import Verbs, add_session, find_session, read_text

_SLACK = "slack"
_SETTINGS = {
    "owner": ("ID", "your member id, in place of pairing"),
    "allowed_users": ("IDS", "guests, who may talk to the agent"),
    "allowed_channels": ("IDS", "the only channels in which it answers"),
    "home_channel": ("ID", "where `channel send` writes by default"),
}
_TOKENS = {"xoxb-": "bot_token", "xapp-": "app_token", "xoxp-": "user_token"}
_TOKEN = re.compile(rf"({'|'.join(_TOKENS)})[\w-]+")


def register(verbs: Verbs) -> None:
    slack = verbs.group("slack", "Set Slack up, and continue a session there.")
    for handler in (manifest, connect, pair, status, disconnect):
        slack.add(handler.__name__, handler)

    parser = slack.add("set", set_)
    for name, (metavar, meaning) in _SETTINGS.items():
        parser.add_argument(_flag(name), metavar=metavar, help=meaning)

    parser = slack.add("continue", continue_)
    add_session(parser)
    parser.add_argument("--to", metavar="CHANNEL_ID", help="default: your direct messages")
    add_session(slack.add("unlink", unlink))

    parser = verbs.group("channel", "Write to a chat service.").add("send", send)
    parser.add_argument("text", metavar="TEXT", nargs="?", help="Markdown; default: standard input")
    parser.add_argument("--to", metavar="[NAME:]ID[/THREAD]", help="a chat or a user")
    parser.add_argument("--session", metavar="SESSION", help="write to this session's thread")
    parser.add_argument("--channel", metavar="NAME", help="the service, such as slack")


def manifest(args: Namespace) -> Exit:
    """Print the app's manifest, and a link that creates the app. It needs no server."""
    from ..channels.slack import SlackService

    made = SlackService().manifest()
    if args.json:
        print_json({"manifest": made.document, "link": made.link})
        return Exit.DONE
    out = stdout()
    out.line(json.dumps(made.document, indent=2))
    out.line("\nOpen this link to create the app, and install it to your workspace:", "bold")
    out.line(made.link)
    stderr().line("\nThen give its tokens to `jupyter agent slack connect`.", "dim")
    return Exit.DONE


def connect(args: Namespace) -> Exit:
    """Save the app's tokens, and connect.

    It asks for them on a terminal, and otherwise finds them in standard input. They are never
    arguments, which other users of the machine could read.
    """
    client = Client()
    tokens = _ask_tokens(client.channel(_SLACK)) if os.isatty(0) else _find_tokens(read_text("-"))
    client.configure_channel(_SLACK, **tokens)
    channel = client.settled_channel(_SLACK)
    _show(channel, args.json)
    exits = {"connected": Exit.DONE, "connecting": Exit.AGAIN, "retrying": Exit.AGAIN}
    return exits.get(channel["state"], Exit.ERROR)


def _ask_tokens(channel: Channel) -> dict[str, str]:
    tokens = {}
    for field in channel["fields"]:
        if field["secret"] and not field["variable"]:
            stderr().line(field["hint"], "dim")
            blank = " (Enter keeps it)" if field["set"] else " (optional)" * (not field["required"])
            try:
                tokens[field["name"]] = getpass.getpass(f"{field['label']}{blank}: ").strip()
            except EOFError:
                raise Failure("Nothing was saved.") from None
    return {name: token for name, token in tokens.items() if token}


def _find_tokens(text: str) -> dict[str, str]:
    """Each is known by its start, so a file of variables will do."""
    tokens: dict[str, str] = {}
    for match in _TOKEN.finditer(re.sub(r"#.*", "", text)):
        if tokens.setdefault(_TOKENS[match[1]], match[0]) != match[0]:
            raise Failure(f"Standard input has two tokens that start with {match[1]}. Give one.")
    if not tokens:
        raise Failure(f"Standard input has no token. One starts with {' or '.join(_TOKENS)}.")
    return tokens


def pair(args: Namespace) -> Exit:
    """Print a one-time code. Whoever sends it to the bot becomes the owner."""
    client = Client()
    pairing = client.pair(_SLACK)
    report(args.json, pairing, pairing["code"])
    if not args.json:
        bot = client.channel(_SLACK)["account"] or "the bot"
        stderr().line(
            f"Send this to {bot} in a direct message within 10 minutes. "
            "Whoever sends it can run code on this server, so keep it to yourself.",
            "dim",
        )
    return Exit.DONE


def status(args: Namespace) -> Exit:
    """Show the connection, what is wrong with it, and the settings."""
    _show(Client().channel(_SLACK), args.json)
    return Exit.DONE


def set_(args: Namespace) -> Exit:
    """Change who may use the agent, and where.

    Separate ids with commas. A list replaces the old one, and "" clears it.
    """
    values = {name: value for name in _SETTINGS if (value := getattr(args, name)) is not None}
    if not values:
        raise Failure(f"There is nothing to set. Give one of {', '.join(map(_flag, _SETTINGS))}.")
    _show(Client().configure_channel(_SLACK, **values), args.json)
    return Exit.DONE


def disconnect(args: Namespace) -> Exit:
    """Delete the saved tokens, the pairing and the lists."""
    report(args.json, Client().forget_channel(_SLACK), "Slack is disconnected.")
    return Exit.DONE


def continue_(args: Namespace) -> Exit:
    """Open a thread that drives a session, and print its link."""
    client = Client()
    session = find_session(client, args.session)["id"]
    thread = client.link_thread(session, channel=_SLACK, to=args.to)
    report(args.json, thread, thread["link"] or f"{thread['chat']}/{thread['thread']}")
    return Exit.DONE


def unlink(args: Namespace) -> Exit:
    """End a thread's hold on a session."""
    client = Client()
    session = find_session(client, args.session)["id"]
    client.unlink_thread(session)
    report(args.json, {"unlinked": session}, f"No thread drives {session} now.")
    return Exit.DONE


def send(args: Namespace) -> Exit:
    """Send a message: to its target, else to the home channel, else to the owner."""
    text = read_text(args.text)
    client = Client()
    session = None if args.session is None else find_session(client, args.session)["id"]
    sent = client.send_to_channel(text, to=args.to, channel=args.channel, session=session)
    place = f"{sent['channel']}:{sent['chat']}" + (f"/{sent['thread']}" if sent["thread"] else "")
    # Not a reason to try again: the server keeps it, and a second one would arrive as well.
    later = f"Queued for {place}. The server sends it as soon as it can."
    report(args.json, sent, f"Sent to {place}." if sent["sent"] else later)
    return Exit.DONE


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _show(channel: Channel, as_json: bool) -> None:
    if as_json:
        print_json(channel)
        return
    out, state = stdout(), channel["state"]
    if state == "connected":
        out.line(f"Connected as {channel['account']} in {channel['workspace']}.", "green")
    else:
        words = {"off": "Not set up.", "failed": "Not connected."}
        out.line(words.get(state, "Trying to connect."), "bold")
    if channel["problem"]:
        out.line(channel["problem"], "red")
    for warning in channel["warnings"]:
        out.line(warning, "yellow")
    if channel["unsent"]:
        out.line(f"Messages waiting to be sent: {channel['unsent']}.")
    out.line()
    rows = [(field["label"], field["value"], field["variable"]) for field in channel["fields"]]
    out.table(("SETTING", "VALUE", "FIXED BY"), rows)
    if state == "off":
        stderr().line("\nBegin with `jupyter agent slack manifest`.", "dim")
    elif state == "connected" and not channel["owner"]:
        stderr().line("\nNobody may use it yet. Run `jupyter agent slack pair`.", "dim")

"""Slack's rules for text, blocks and modals."""

import json
import re

BROADCAST = re.compile(r"<!(channel|here|everyone|group|subteam)\b")
BARE_BROADCAST = re.compile(r"@(channel|here|everyone)\b")
LINK = re.compile(r"https?://")


class Refusal(Exception):
    """An answer with `ok: false`. With a `violation`, the client should have known better."""

    def __init__(self, error, violation=None, **fields):
        self.error, self.violation, self.fields = error, violation, fields


def require(condition, error, violation):
    if not condition:
        raise Refusal(error, violation)


def nodes(value):
    """Every object in a tree of JSON."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from nodes(child)


def check_message(args, text_limit):
    text, blocks = args.get("text") or "", args.get("blocks") or []
    require(text or blocks, "no_text", "a message with nothing in it")
    # The limit is given in characters, but is reported to count bytes.
    require(len(text.encode()) <= text_limit, "msg_too_long", f"text over {text_limit}")
    require(len(json.dumps(blocks)) <= 13_000, "msg_blocks_too_long", "blocks over 13,000")
    check_blocks(blocks, 50)
    if metadata := args.get("metadata"):
        named = re.fullmatch(r"[\w-]+", metadata.get("event_type", ""))
        has_payload = isinstance(metadata.get("event_payload"), dict)
        require(named and has_payload, "invalid_metadata_schema", f"metadata {metadata}")


def check_view(view):
    require(view.get("type") == "modal", "invalid_arguments", "a view that is no modal")
    require(len(json.dumps(view)) <= 250_000, "view_too_large", "a view over 250 kB")
    _text(view.get("title"), 24, "title")
    for name in {"submit", "close"} & set(view):
        _text(view[name], 24, name)
    _string(view.get("private_metadata") or "-", 3000, "private_metadata")
    has_input = any(block["type"] == "input" for block in view["blocks"])
    _valid("submit" in view or not has_input, "an input in a modal with no submit button")
    check_blocks(view["blocks"], 100)


def check_blocks(blocks, most):
    _valid(len(blocks) <= most, f"more than {most} blocks")
    _distinct(blocks, "block_id")
    for block in blocks:
        match block.get("type"):
            case "section":
                _text(block.get("text"), 3000, "section", "mrkdwn")
            case "header":
                _text(block.get("text"), 150, "header")
            case "context":
                for element in _elements(block, 10):
                    _text(element, 3000, "context", "mrkdwn")
            case "actions":
                _distinct(block["elements"], "action_id")
                for element in _elements(block, 25):
                    _button(element)
            case "input":
                _text(block.get("label"), 2000, "label")
                _input(block["element"])
            case "rich_text":
                for part in _elements(block, 1000):
                    _rich(part)
            case other:
                _valid(other == "divider", f"a block of the unknown type {other}")


def noise(args, may_unfurl=False):
    """What Slack accepts, but we never want: a broadcast mention or a link preview."""
    text, found = args.get("text") or "", list(nodes(args.get("blocks") or []))
    marked = [node for node in found if node.get("type") == "mrkdwn"]
    parsed = [node["text"] for node in marked if not node.get("verbatim")]
    if args.get("link_names") or args.get("parse") == "full":
        parsed.append(text)
    if (
        any(map(BROADCAST.search, [text, *(node["text"] for node in marked)]))
        or any(map(BARE_BROADCAST.search, parsed))
        or any(node.get("type") in ("broadcast", "usergroup") for node in found)
    ):
        yield "a broadcast mention"
    quiet = args.get("unfurl_links") is False and args.get("unfurl_media") is False
    if may_unfurl and not quiet and LINK.search(text + json.dumps(found)):
        yield "a link that may get a preview"


def _valid(condition, violation):
    require(condition, "invalid_blocks", violation)


def _string(value, limit, name):
    _valid(isinstance(value, str) and 0 < len(value) <= limit, f"{name}: not 1 to {limit} long")


def _text(node, limit, name, also=None):
    _valid(node and node.get("type") in ("plain_text", also), f"{name}: wrong kind of text")
    _string(node.get("text"), limit, name)


def _elements(block, most):
    _valid(0 < len(block.get("elements", [])) <= most, f"{block['type']}: not 1 to {most} elements")
    return block["elements"]


def _distinct(items, name):
    ids = [item[name] for item in items if name in item]
    _valid(len(ids) == len(set(ids)), f"a repeated {name}")
    for id in ids:
        _string(id, 255, name)


def _button(button):
    _valid(button.get("type") == "button", f"the unknown element {button.get('type')}")
    _text(button.get("text"), 75, "button")
    _string(button.get("value", "-"), 2000, "value")
    _valid(button.get("style") in (None, "primary", "danger"), "an unknown style")
    if confirm := button.get("confirm"):
        for name, limit in {"title": 100, "text": 300, "confirm": 30, "deny": 30}.items():
            _text(confirm.get(name), limit, f"confirm's {name}")


def _input(element):
    _valid(element.get("type") == "plain_text_input", f"the unknown input {element.get('type')}")
    _string(element.get("initial_value") or "-", 3000, "initial_value")
    _valid(element.get("max_length", 0) <= 3000, "max_length over 3000")


def _rich(part):
    kinds = ("rich_text_section", "rich_text_preformatted", "rich_text_quote", "rich_text_list")
    _valid(part.get("type") in kinds, f"the unknown rich text {part.get('type')}")
    for element in _elements(part, 1000):
        if part["type"] == "rich_text_list":
            _rich(element)
        elif element.get("type") == "text":
            _string(element.get("text"), 12_000, "rich text")
        else:
            known = ("user", "link", "emoji", "channel", "broadcast", "usergroup")
            _valid(element.get("type") in known, f"the unknown element {element.get('type')}")

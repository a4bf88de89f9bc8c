"""Tokens, the socket and its faults, and the events that come over it."""

import asyncio
import json
import logging
import socket
import subprocess
import sys
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest

from jupyter_agent.channels.protocol import (
    Attachment,
    Incoming,
    Place,
    Rejected,
    Setup,
    Unreachable,
)
from jupyter_agent.channels.slack import SlackService, connection

from ...loopback_slack import BOT, BOT_TOKEN, GENERAL, File
from .rig import LOG, eventually, place


def test_the_manifest_asks_for_what_the_adapter_uses_and_its_link_carries_it(slack):
    manifest = SlackService().manifest()
    assert set(manifest.document["oauth_config"]["scopes"]["bot"]) == slack.scopes
    assert manifest.document["settings"]["socket_mode_enabled"]
    query = parse_qs(urlsplit(manifest.link).query)
    assert json.loads(query["manifest_json"][0]) == manifest.document


def test_the_service_is_described_without_the_sdk():
    code = (
        "import sys; from jupyter_agent.channels.slack import SlackService as S; S().manifest(); "
        "print(*{'slack_sdk', 'aiohttp', 'markdown_it'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == ""


def test_an_api_address_that_is_none_is_refused():
    with pytest.raises(Rejected, match="JUPYTER_AGENT_SLACK_API_URL must start with"):
        SlackService().adapter(Setup({"api_url": "127.0.0.1/api"}, LOG))


@pytest.mark.parametrize(
    ("values", "problem"),
    [
        ({"bot_token": "xoxb-wrong"}, r"refused the bot token \(invalid_auth\)"),
        ({"app_token": "xapp-wrong"}, r"refused the app token \(invalid_auth\)"),
    ],
)
async def test_a_bad_token_is_named_and_not_tried_again(slack, start, values, problem):
    rig = await start(wait=False, **values)
    with pytest.raises(Rejected, match=problem):
        await rig.task
    assert len(slack.called("auth.test")) == 1
    assert slack.sockets.hellos == 0


async def test_a_token_that_is_revoked_later_ends_the_run_and_keeps_the_reply(slack, rig):
    slack.revoked.add(BOT_TOKEN)
    with pytest.raises(Unreachable):
        await rig.adapter.post(Place(GENERAL), "Hi", "key")
    with pytest.raises(Rejected, match="token_revoked"):
        await rig.task
    await eventually(lambda: not slack.sockets.open)


async def test_while_slack_is_down_it_is_tried_less_and_less_often(slack, start):
    slack.go_down()
    rig = await start(wait=False)
    await eventually(lambda: len(rig.problems) >= 6)
    slack.come_back()
    await eventually(lambda: rig.connections)
    assert rig.problems[0] == "Slack failed to answer auth.test (HTTP 503)."
    times = [call.time * slack.speed for call in slack.called("auth.test")]
    assert all(b - a >= min(2**n, 60) / 2 for n, (a, b) in enumerate(pairwise(times)))
    assert rig.connections == [("@agent", "Loopback")]


async def test_a_host_that_takes_no_connection_is_reported(start):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        rig = await start(wait=False, api_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/api")
        await eventually(lambda: rig.problems)
        await rig.stop()
    assert rig.problems[0].startswith("Slack cannot be reached: Cannot connect to host 127.0.0.1")


async def test_sockets_and_tasks_do_not_grow_and_none_is_left(slack, start):
    before = asyncio.all_tasks()
    rig = await start()
    await rig.settled()
    running = len(asyncio.all_tasks())
    for count in range(1, 21):
        slack.sockets.drop() if count % 2 else slack.sockets.ask_to_reconnect()
        await eventually(lambda count=count: len(rig.connections) > count)
    await eventually(lambda: len(asyncio.all_tasks()) == running and len(slack.sockets.open) == 1)
    assert rig.problems == ["The connection to Slack was lost."] * 10
    await rig.stop()
    await eventually(lambda: asyncio.all_tasks() <= before and not slack.sockets.open)


async def test_a_half_open_socket_is_replaced_and_not_taken_for_a_second_server(slack, start):
    rig = await start(ping=0.2)
    await eventually(lambda: slack.sockets.live)
    slack.sockets.go_silent()
    await eventually(lambda: rig.problems and len(rig.connections) > 1)
    await eventually(lambda: len(slack.sockets.open) == 1)
    assert rig.problems[0] == "The connection to Slack went silent."
    assert rig.warnings == []


async def test_a_blocked_websocket_is_reported_and_tried_again(slack, start, monkeypatch):
    monkeypatch.setattr(connection, "_HELLO_SECONDS", 0.2)
    slack.sockets.blocked = True
    rig = await start(wait=False)
    await eventually(lambda: rig.problems)
    monkeypatch.undo()
    slack.sockets.blocked = False
    await eventually(lambda: rig.connections)
    assert rig.problems[0] == "Slack's WebSocket could not be opened."


async def test_turning_socket_mode_off_is_reported(slack, rig):
    slack.sockets.ask_to_reconnect("link_disabled")
    await eventually(lambda: rig.problems)
    assert rig.problems == ["Socket Mode was turned off in the Slack app's settings."]


async def test_stopping_at_any_point_of_a_reconnection_leaves_nothing(slack, start):
    before = asyncio.all_tasks()
    for steps in range(0, 60, 4):
        rig = await start()
        calls = len(slack.calls)
        slack.sockets.ask_to_reconnect()
        await eventually(lambda calls=calls: len(slack.calls) > calls)
        for _ in range(steps):
            await asyncio.sleep(0)
        await rig.stop()
        await eventually(lambda: asyncio.all_tasks() <= before and not slack.sockets.open)
        await rig.clock.sleep(3)  # each adapter counts its own calls only


async def test_missing_scopes_and_a_second_server_are_warned_of(slack, start):
    slack.scopes -= {"files:read", "im:write"}
    slack.sockets.rivals = 1
    scopes, rival = (await start()).warnings
    assert "lacks these scopes: files:read, im:write." in scopes
    assert "has 2 connections" in rival


async def test_a_mention_comes_twice_and_reads_the_same(slack, rig, caplog):
    caplog.set_level(logging.DEBUG, LOG.name)
    file = File("sales.csv", b"a,b\n")
    said = slack.owner.mention(f"is a < b & c, {slack.colleague.at}?", files=[file])
    await rig.settled()
    expected = Incoming(
        *(place(said), said.ts, slack.owner.id, "is a < b & c, @U0COLLEAGUE?", float(said.ts)),
        opens_thread=True,
        mentions_us=True,
        mentions_others=True,
        attachments=(Attachment("sales.csv", 4, file.url),),
    )
    assert rig.messages == [expected, expected]
    assert f"Slack event app_mention channel={GENERAL} ts={said.ts}" in caplog.text
    assert "a < b" not in caplog.text


async def test_edits_and_notices_are_not_passed_on_and_bots_are_known(slack, rig):
    said = slack.owner.dm("Hello")
    slack.owner.reply(said, "More")
    elsewhere = slack.owner.say("Not for the bot")
    slack.owner.edit(elsewhere, f"<@{BOT}> now it is")
    slack.colleague.say("joined", subtype="channel_join")
    slack.other_bot.say("Deployed")
    await rig.adapter.post(place(said), "Ours", "key")
    await rig.settled()
    assert [(m.text, m.author, m.is_direct, m.opens_thread) for m in rig.messages] == [
        ("Hello", "person", True, True),
        ("More", "person", True, False),
        ("Not for the bot", "person", False, True),
        ("Deployed", "bot", False, True),
        ("Ours", "us", True, False),
    ]
    await eventually(lambda: all(e.acknowledged for e in slack.sockets.envelopes.values()))


async def test_what_could_not_be_stored_or_read_is_not_acknowledged(slack, rig, caplog):
    def heard(message):
        if message.text == "The disk is full":
            raise OSError(message.text)
        rig.messages.append(message)

    rig.heard = heard
    slack.sockets.send(slack.sockets.live[0], "not JSON")
    slack.owner.dm("The disk is full")
    await rig.settled()
    lost, kept = slack.sockets.envelopes.values()
    await eventually(lambda: kept.acknowledged)
    assert lost.acknowledged is None
    assert caplog.text.count("could not be taken") == 2
    assert len(rig.connections) == 1


def test_connecting_anew_does_not_forget_the_calls_that_slack_has_counted():
    values = {"api_url": "http://127.0.0.1:9/", "bot_token": "", "app_token": "", "user_token": ""}
    service = SlackService()
    first, second = (service.adapter(Setup(values, LOG)) for _ in range(2))
    first._pacer.methods["conversations.replies"].pause(3600)
    assert not second._pacer.methods["conversations.replies"].is_open()

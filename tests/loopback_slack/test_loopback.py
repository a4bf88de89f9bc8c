"""The loopback Slack agrees with Slack's reference, and catches what it is there to catch."""

import json

import pytest
import requests
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from ..conftest import SHARED
from . import APP_TOKEN, BOT_TOKEN, GENERAL, File, LoopbackSlack
from .methods import METHODS

REFERENCE = SHARED / "data" / "slack-methods"
BUTTON = {"type": "button", "text": {"type": "plain_text", "text": "Go"}, "action_id": "go"}


@pytest.fixture
def slack():
    with LoopbackSlack(speed=1) as slack:
        yield slack


@pytest.fixture
def client(slack):
    client = WebClient(BOT_TOKEN, base_url=slack.api_url)
    client.proxy = None
    return client


def section(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}}


@pytest.mark.shared
@pytest.mark.skipif(not REFERENCE.exists(), reason="needs Slack's reference")
def test_the_table_of_methods_agrees_with_the_reference():
    for name, method in METHODS.items():
        real = json.loads((REFERENCE / f"{name}.json").read_text())
        required = set(real["args"]["required"])
        assert {"token", *method.required.split()} == required, name
        assert set(method.optional.split()) == set(real["args"]["properties"]) - required, name
        assert f"t{method.tier}" == real["rate_limits"], name
        assert method.takes_json == real.get("json_input_supported", False), name
        if scopes := real["scope"]:
            assert set(method.tokens.split()) == set(scopes), name
        assert set(method.scopes.split()) == set(scopes.get("bot") or scopes.get("user", [])), name


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"channel": None}, "invalid_arguments"),
        ({"colour": "red"}, "invalid_arguments"),
        ({"token": APP_TOKEN}, "not_allowed_token_type"),
        ({"text": ""}, "no_text"),
        ({"text": "x" * 4001}, "msg_too_long"),
        ({"blocks": [section("x" * 3001)]}, "invalid_blocks"),
        ({"blocks": [section("x")] * 51}, "invalid_blocks"),
        ({"blocks": [section("x" * 3000)] * 5}, "msg_blocks_too_long"),
        ({"blocks": [{"type": "actions", "elements": [BUTTON, BUTTON]}]}, "invalid_blocks"),
        ({"text": "<!here>"}, "ok"),
        ({"blocks": [section("@channel")]}, "ok"),
        ({"text": "https://example.com"}, "ok"),
    ],
)
def test_a_bad_post_is_a_violation(slack, client, arguments, error):
    try:
        client.api_call("chat.postMessage", json={"channel": GENERAL, "text": "Hi", **arguments})
    except SlackApiError as refusal:
        assert refusal.response["error"] == error
    assert slack.calls[-1].outcome == error
    assert len(slack.violations) == 1


def test_a_call_past_its_tier_is_told_when_to_come_back(slack, client):
    for _ in range(50):
        client.conversations_history(channel=GENERAL)
    with pytest.raises(SlackApiError) as refusal:
        client.conversations_history(channel=GENERAL)
    assert 0 < int(refusal.value.response.headers["Retry-After"]) <= 60
    assert slack.violations == ["conversations.history: more than 50 in 60 s"]


def test_a_response_url_serves_five_times(slack, client):
    client.chat_postMessage(channel=GENERAL, text="A card")
    url = slack.response_url(slack.posted("A card"), slack.owner)
    with requests.Session() as http:
        http.trust_env = False
        statuses = [http.post(url, json={"text": f"Use {n}"}).status_code for n in range(6)]
    assert statuses == [200] * 5 + [404]
    assert [message.text for message in slack.posts()] == ["Use 4"]


def test_history_comes_in_pages_and_files_go_both_ways(slack, client):
    slack.page_size = 2
    said = [slack.owner.say(f"{n} < 9", files=[File("a.txt", b"a")]) for n in range(5)]
    pages = client.conversations_history(channel=GENERAL)
    texts = [message["text"] for page in pages for message in page["messages"]]
    assert texts == [f"{n} &lt; 9" for n in reversed(range(5))]
    client.files_upload_v2(channel=GENERAL, thread_ts=said[0].ts, filename="b.txt", content="b")
    assert said[0].upload().data == b"b"
    assert slack.violations == []

"""Posts, history, files, and the features that turn themselves off."""

import asyncio
import time

import pytest
from yarl import URL

from jupyter_agent.channels.protocol import Place, Rejected, Unreachable
from jupyter_agent.channels.slack.files import is_slacks
from jupyter_agent.errors import TooLarge

from ...loopback_slack import GENERAL, USER_TOKEN, File
from .rig import eventually, place


async def test_a_reply_is_posted_edited_and_deleted_with_no_preview_or_broadcast(slack, rig):
    said, adapter = slack.owner.mention("Hi"), rig.adapter
    [part] = adapter.split("**See** [this](https://example.com), <!channel> and @here")
    id = await adapter.post(place(said), part, "key")
    assert said.answers[0].text.startswith("*See* <https://example.com|this>")
    await adapter.edit(place(said), id, "Shorter")
    assert said.answers[0].text == "Shorter"
    assert await adapter.find(place(said), "key", time.time()) == id
    for _ in range(2):
        await adapter.delete(place(said), id)
    assert said.answers == []


@pytest.mark.parametrize("threaded", [True, False])
async def test_a_post_whose_answer_is_lost_is_not_repeated_and_can_be_found(slack, rig, threaded):
    where = place(slack.owner.mention("Hi")) if threaded else Place(GENERAL)
    since, slack.page_size = time.time(), 1
    await rig.adapter.post(where, "Another", "another")
    slack.fail("chat.postMessage", "lost")
    with pytest.raises(Unreachable):
        await rig.adapter.post(where, "Once", "key")
    assert [message.text for message in slack.posts()] == ["Another", "Once"]
    assert await rig.adapter.find(where, "key", since) == slack.posts()[1].ts
    assert await rig.adapter.find(where, "never sent", since) is None


@pytest.mark.parametrize(
    ("how", "error", "words"),
    [
        (500, Unreachable, "HTTP 500"),
        (404, Unreachable, "HTTP 404"),
        ("internal_error", Unreachable, "internal_error"),
        ("not_in_channel", Rejected, "Invite the bot"),
    ],
)
async def test_a_failure_either_passes_or_stays(slack, rig, how, error, words):
    slack.fail("chat.postMessage", how)
    with pytest.raises(error, match=words):
        await rig.adapter.post(Place(GENERAL), "Hi", "key")
    assert len(slack.called("chat.postMessage")) == 1


async def test_a_slow_down_is_waited_out(slack, rig):
    slack.fail("chat.postMessage", 429, retry_after=20)
    await rig.adapter.post(Place(GENERAL), "Hi", "key")
    refused, taken = slack.called("chat.postMessage")
    assert (taken.time - refused.time) * slack.speed >= 20
    assert len(slack.posts()) == 1


async def test_many_calls_at_once_keep_to_the_tiers_and_leave_no_room_for_progress(slack, rig):
    async def reply(number):
        id = await rig.adapter.post(Place(GENERAL), "Draft", str(number))
        for text in ("Longer", "Final"):
            await rig.adapter.edit(Place(GENERAL), id, text)

    replies = asyncio.gather(*map(reply, range(55)))
    await asyncio.sleep(0)
    assert not rig.adapter.has_room(Place(GENERAL))
    await replies
    assert [message.text for message in slack.posts()] == ["Final"] * 55
    assert {call.outcome for call in slack.calls} == {"ok"}


async def test_what_was_missed_is_found_without_a_call_for_each_quiet_thread(slack, rig):
    old, *quiet = [slack.owner.mention(f"Thread {n}") for n in range(9)]
    known, unknown = slack.owner.mention("Known"), slack.colleague.say("Unknown")
    since = float(slack.owner.reply(known, "Heard").ts)
    slack.page_size = 7
    missed = [slack.owner.mention(f"New {n}") for n in range(8)]
    missed += [slack.owner.reply(to, "Reply") for to in (old, known, unknown, missed[0])]
    threads = [message.ts for message in (old, known, *quiet[4:])] + ["1.000000"]
    found = [message.id async for message in rig.adapter.missed(GENERAL, threads, since)]
    assert sorted(found) == [message.ts for message in missed]
    assert len(slack.called("conversations.history")) == 2
    assert len(slack.called("conversations.replies", "ok")) == 4


async def test_a_threads_history_is_its_latest_messages_before_this_one(slack, rig):
    slack.page_size, root = 2, slack.colleague.say("0")
    said = [root] + [slack.stranger.reply(root, str(n)) for n in range(1, 7)]
    for limit, texts in [(3, "234"), (9, "01234")]:
        earlier = await rig.adapter.history(place(root), said[5].ts, limit)
        assert [message.text for message in earlier] == list(texts)


async def test_an_upload_arrives_and_only_a_new_one_of_that_name_is_found(slack, rig):
    said, data = slack.owner.dm("Plot it"), bytes(range(256)) * 5000
    await rig.adapter.upload(place(said), "plot.png", data, "A plot")
    assert (said.upload().name, said.upload().title, said.upload().data) == (
        "plot.png",
        "A plot",
        data,
    )
    since = time.time()
    assert await rig.adapter.find(place(said), "plot.png", since) is None
    slack.fail("files.completeUploadExternal", "lost")
    with pytest.raises(Unreachable):
        await rig.adapter.upload(place(said), "plot.png", b"second", "")
    assert await rig.adapter.find(place(said), "plot.png", since) == said.answers[1].ts
    with pytest.raises(Rejected, match="is empty"):
        await rig.adapter.upload(place(said), "none.txt", b"", "")


async def test_downloads_are_bounded_and_take_the_token_only_to_slack(slack, rig):
    files = [
        File("page.html", b"<html>A real page</html>"),
        File("shared.csv", b"a,b", withheld=True),
        File("understated.bin", b"x" * 101, size=1),
        File("linked.doc", url=f"{slack.elsewhere}/linked"),
    ]
    slack.owner.dm("Files", files=files)
    page, shared, large, linked = (await eventually(lambda: rig.messages))[0].attachments
    assert await rig.adapter.download(page, 100) == files[0].data
    assert await rig.adapter.download(shared, 3) == b"a,b"
    with pytest.raises(TooLarge):
        await rig.adapter.download(large, 100)
    with pytest.raises(Rejected, match="not kept by Slack"):
        await rig.adapter.download(linked, 100)
    assert slack.strays == []
    slack.fail("download", 503)
    with pytest.raises(Unreachable):
        await rig.adapter.download(page, 100)
    slack.scopes.remove("files:read")
    with pytest.raises(Rejected, match=r"login page.*files:read"):
        await rig.adapter.download(page, 100)


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://files.slack.com/files-pri/T1-F1/a.csv", True),
        ("https://FILES.slack-gov.com:443/a.csv", True),
        ("http://files.slack.com/a.csv", False),
        ("https://files.slack.com.example.com/a.csv", False),
        ("https://files.slack.com@example.com/a.csv", False),
        ("files.slack.com", False),
    ],
)
def test_slacks_file_host_is_known_by_its_whole_origin(url, trusted):
    assert is_slacks(URL(url), URL("https://slack.com/api/")) == trusted


async def test_status_reactions_presence_and_names(slack, start):
    adapter, said = (await start(user_token=USER_TOKEN)).adapter, slack.owner.dm("Hi")
    await adapter.show_status(place(said), "reading sales.csv")
    assert said.status == "is reading sales.csv"
    await adapter.show_status(place(said), "")
    assert said.status == ""
    for emoji in ("eyes", ":eyes:"):
        await adapter.react(place(said), said.ts, emoji)
    assert said.reactions == {"eyes"}
    await adapter.show_presence(True)
    assert slack.profile["status_text"] == "Jupyter Agent is working"
    await asyncio.gather(*map(adapter.show_presence, [False, True, False]))
    assert slack.profile["status_text"] == ""
    assert [await adapter.name_of(id) for id in (said.user, said.user, "U0GONE")] == [
        "owner",
        "owner",
        "U0GONE",
    ]
    assert len(slack.called("users.info", "ok")) == 1
    assert await adapter.direct(said.user) == said.channel
    assert (await adapter.link(place(said))).endswith(said.ts.replace(".", ""))


async def test_presence_is_left_alone_without_a_user_token(slack, rig):
    await rig.adapter.show_presence(True)
    assert slack.called("users.profile.set") == []


async def test_each_extra_turns_itself_off_with_one_warning_that_names_its_scope(slack, start):
    rig, said = await start(user_token=USER_TOKEN), slack.owner.dm("Hi")
    slack.scopes -= {"chat:write", "reactions:write", "users:read"}
    slack.user_scopes.clear()
    for _ in range(3):
        await rig.adapter.show_status(place(said), "thinking")
        with pytest.raises(Rejected, match="reactions:write"):
            await rig.adapter.react(place(said), said.ts, "eyes")
        await rig.adapter.show_presence(True)
        assert await rig.adapter.name_of(said.user) == said.user
    scopes = ["chat:write.", "reactions:write.", "users.profile:write.", "users:read."]
    assert [warning.split()[-1] for warning in rig.warnings] == scopes
    assert sum(call.outcome == "missing_scope" for call in slack.calls) == 4

"""What a guest cannot reach, and what a thread is not told."""

import threading

from ..loopback_model import Call, Fail, Reply
from ..loopback_slack import GENERAL
from ..server import until


def test_a_guest_reaches_no_command_through_another_and_stops_no_turn_from_elsewhere(office):
    _, model, slack = office
    owner, guest = slack.owner, slack.colleague
    thread, _ = office.ask(lambda: owner.mention("hello"))
    (session,) = office.sessions
    assert "question" in guest.reply(thread, "!thread /model").answer().shown

    hold = threading.Event()
    (private := owner.dm(f"!attach {session.id}")).answer("Guests in its other threads")
    model.script(Reply("In private, slowly", hold=hold))
    owner.reply(private, "work").answer("In private")
    guest.reply(thread, "!stop")
    guest.whisper("only the owner can stop it")
    hold.set()


def test_a_channel_is_not_told_a_sessions_name_which_is_its_first_prompt(office):
    server, model, slack = office
    session = server.session()
    model.script("Nobody.")
    session.run("Whom shall we dismiss?")
    thread = server.api("POST", f"sessions/{session.id}/chat", {"to": GENERAL})["thread"]
    attached = slack.owner.mention(f"!attach {session.id}").answer()
    for message in (slack.find(GENERAL, thread["thread"]), attached):
        assert "work.ipynb" in message.shown and "dismiss" not in message.shown

    # Nor where the model runs.
    model.script(Fail(401, "Bad key."))
    refusal = slack.owner.reply(attached, "hello").answer("refused the credentials").shown
    assert refusal.startswith("The model's provider") and "127.0.0.1" not in refusal


def test_a_thread_that_is_unlinked_in_mid_turn_hears_no_more_of_it(office):
    server, model, slack = office
    session, hold = server.session(), threading.Event()
    model.script(Call("shell", command="echo one"))
    model.script(Reply("Shared so far", [Call("react", emoji="tada")], hold=hold))
    model.script(Call("shell", command="echo private"), "Private too.")
    session.send("go")
    session.next("approval.requested")
    route = f"sessions/{session.id}/chat"
    top = slack.find(GENERAL, server.api("POST", route, {"to": GENERAL})["thread"]["thread"])
    slack.owner.click(top.card(), "Approve")
    draft = top.answer("Shared so")
    server.api("DELETE", route)
    last = top.answer("back to Jupyter")
    hold.set()
    session.next("approval.requested")
    # It can be taken up elsewhere, even under another name.
    server.request("PATCH", "../contents/work.ipynb", {"path": "moved.ipynb"}).raise_for_status()
    private = slack.find(slack.owner.channel, server.api("POST", route, {})["thread"]["thread"])
    slack.owner.click(private.card(), "Approve")
    private.answer("Private too.")
    office.drained()
    assert last.answers == [] and draft.text.startswith("Shared so")
    assert "nothing of it goes to a chat" in model.requests[2].result.text
    slack.wait(lambda: not top.status)


def test_a_guests_card_shows_neither_a_guarded_files_text_nor_the_owners_note(office):
    server, model, slack = office
    (server.root / ".env").write_text("PASSWORD=swordfish\n")
    model.script(Call("edit_file", path="../.env", new="PASSWORD=none\n"), "Over.")
    asked = slack.colleague.dm("reset it")
    slack.owner.click(slack.posted("in order to write", slack.owner.channel), "Approve")
    theirs = asked.answer("PASSWORD=none")
    ours = slack.posted("+PASSWORD=none", slack.owner.channel)
    assert "swordfish" in ours.shown
    assert "PASSWORD=none" in theirs.shown and "swordfish" not in theirs.shown
    slack.owner.reply(ours, "no, I distrust them")
    assert "distrust" in ours.cleared()
    assert asked.answer("Denied") is theirs
    assert "distrust" not in theirs.shown and "swordfish" not in theirs.shown
    asked.answer("Over.")


def test_a_reply_that_its_channel_refuses_goes_to_the_owner(office):
    _, model, slack = office
    model.script(lambda _: slack.fail("chat.postMessage", "is_archived") or "Unposted.")
    asked = slack.owner.mention("hello")
    told = slack.posted("Unposted.", slack.owner.channel)
    assert "The channel is archived." in told.shown and asked.answers == []
    until(lambda: not office.channel["warnings"])

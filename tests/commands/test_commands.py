import json
import threading

import pytest

from ..loopback_model import Call, Reply


def test_help_lists_every_command_and_costs_no_request(work):
    answer = work.start().run("/help")["answer"]
    names = [command["name"] for command in work.server.api("GET", "commands")["commands"]]
    assert set(names) >= {"help", "new", "stop", "model", "mode", "compact", "status", "export"}
    assert all(f"`/{name}" in answer for name in names) and work.model.requests == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("/stauts", "Did you mean /status?"),
        ("/zzz", "/help lists them"),
        ("/new thing", "takes nothing"),
        ("/mode yolo", "The modes are"),
        ("/export pdf", "The formats"),
        ("/model openai:gpt-5", "OPENAI_API_KEY"),
    ],
)
def test_a_mistaken_command_says_so_and_changes_nothing(work, text, message):
    session = work.start()
    before = session.state
    finished = session.run(text)
    assert finished["status"] == "error" and message in finished["error"]
    assert {**session.state, "updated_at": None} == {**before, "updated_at": None}


def test_a_path_is_a_prompt(work):
    work.model.script("Looking.")
    assert work.start().run("/data/sales.csv looks wrong")["answer"] == "Looking."


def test_status_mode_and_stop_answer_during_a_turn(work):
    session = work.start()
    work.model.script(Reply("Thinking", hold=threading.Event()))
    session.send("go")
    session.next("text")
    assert "is working" in session.run(" /Status\n")["answer"]
    assert "read only" in session.run("/mode PLAN")["answer"] and session.state["mode"] == "plan"
    assert session.run("/stop")["status"] == "interrupted"
    assert session.next("turn.finished")["answer"] == "Stopped."
    assert session.run("/stop")["answer"] == "Nothing is running."


def test_new_forgets_the_conversation_and_keeps_the_log(work):
    session = work.start("x = 1")
    work.model.script("Noted.")
    session.run("remember the walrus")
    session.run("/new")
    assert work.brief().startswith(f"<context>\nNotebook {work.path}")
    assert "walrus" not in work.model.requests[-1].text
    assert "walrus" in work.server.request("GET", f"sessions/{session.id}/export").text


def test_model_switches_and_keeps_the_conversation(work):
    session = work.start()
    work.model.script("Noted.")
    session.run("remember the walrus")
    assert "`replay`" in session.run("/model")["answer"]
    session.run("/model anthropic:claude-haiku-4-5")
    work.do()
    request = work.model.requests[-1]
    assert request.body["model"] == "claude-haiku-4-5" and "walrus" in request.text
    assert "tokens in" in session.run("/status")["answer"]


def test_compact_replaces_the_conversation_with_a_summary(work):
    session = work.start()
    assert "no conversation" in session.run("/compact")["answer"]
    work.model.script("A long answer.", "The user likes sea mammals.")
    session.run("remember the walrus")
    assert session.run("/compact")["status"] == "done"
    work.do()
    text = work.model.requests[-1].text
    assert "sea mammals" in text and "A long answer." not in text


def test_export_saves_beside_the_notebook_and_overwrites_nothing(work):
    work.do(Call("add_cell", source="print('```')"))
    for _ in range(2):
        work.session.run("/export")
    work.session.run("/export JSON")
    text = (work.folder / "work-session.md").read_text()
    assert "> go" in text and "````python\nprint('```')\n````" in text
    assert (work.folder / "work-session-2.md").exists()
    whole = json.loads((work.folder / "work-session.json").read_text())
    assert whole["session"]["id"] == work.session.id and whole["events"][0]["seq"]

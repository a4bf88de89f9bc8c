"""`run`, on a server that the user already has."""

import signal
import threading

import pytest

from ..loopback_model import Call, Reply
from ..server import until


def sessions(lab):
    return lab.api("GET", "sessions")["sessions"]


def pending(lab):
    return lab.api("GET", "approvals", status="pending")["approvals"]


def touch(name):
    return Call("shell", command=f"touch {name}")


def test_run_makes_the_notebook_and_streams_words_and_steps_apart(agent, lab, provider):
    provider.script(Reply("Adding.", [Call("add_cell", source="6 * 7")]), "It is 42.")
    (lab.root / "sub").mkdir()
    done = agent("run", "new.ipynb", "--mode", "auto", "multiply", cwd=lab.root / "sub")
    assert done.stdout == "Adding.\nIt is 42.\n"
    assert "│ 6 * 7\n" in done.stderr
    assert "✓" in done.stderr
    cell = lab.read_notebook("sub/new.ipynb").cells[-1]
    assert cell.outputs[0].data["text/plain"] == "42"


def test_run_goes_on_with_the_latest_session_unless_told_not_to(agent, lab, provider):
    provider.script("Noted.", "Blue.", "No idea.")
    session = lab.session("talk.ipynb")
    session.run("My colour is blue")
    result = agent.json("run", "talk.ipynb", input=b"Which colour?")
    assert (result["session"], result["answer"]) == (session.id, "Blue.")
    assert agent.json("run", "talk.ipynb", "Which colour?", "--new")["session"] != session.id
    assert ["My colour is blue" in r.text for r in provider.requests] == [True, True, False]


def test_a_mode_lasts_for_the_run_and_never_loosens_the_session(agent, lab, provider):
    mine = lab.session("modes.ipynb")
    provider.script(touch("one"), lambda _: f"Yours is {mine.state['mode']}.", "Again.")
    first = agent.json("run", "modes.ipynb", "go", "--mode", "auto")
    assert first["answer"] == "Yours is ask."
    assert (lab.root / "one").exists()
    assert agent.json("run", "modes.ipynb", "more", "--mode", "auto")["session"] == first["session"]
    assert [session["mode"] for session in sessions(lab)] == ["ask"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_run_that_is_killed_leaves_no_turn_and_no_loose_mode(agent, lab, provider, how):
    provider.script(Reply("Thinking", hold=threading.Event()))
    run = agent.start("run", "killed.ipynb", "go", "--mode", "auto")
    provider.wait(1)
    run.send_signal(how)
    until(lambda: [(s["mode"], s["status"]) for s in sessions(lab)] == [("ask", "idle")])


def test_it_says_that_it_made_the_notebook_and_left_piped_data_unread(agent, provider):
    provider.script("Done.")
    told = agent("run", "typo.ipynb", "go", input=b"data").stderr
    assert "Created typo.ipynb" in told and "Standard input is not read" in told


def test_without_a_terminal_it_exits_4_and_leaves_nothing_behind(agent, lab, provider):
    provider.script(touch("unasked"))
    done = agent("run", "quiet.ipynb", "go", input=b"y\n", code=4)
    assert "touch unasked" in done.stderr
    assert "--mode auto" in done.stderr
    assert not (lab.root / "unasked").exists()
    assert not pending(lab)
    assert sessions(lab)[0]["status"] == "idle"


def test_a_caution_stops_even_auto_and_json_says_which(agent, provider):
    provider.script(Call("read_file", path=".hidden"))
    result = agent.json("run", "quiet.ipynb", "go", "--mode", "auto", code=4)
    assert result["status"] == "interrupted"
    assert result["approval"]["caution"]


def test_on_a_terminal_it_asks(agent, lab, provider):
    provider.script(*map(touch, ["yes", "no", "all", "rest"]), "Finished.")
    terminal = agent.terminal("run", "ask.ipynb", "go")
    assert "touch yes" in terminal.until("Approve?")
    terminal.sendline("")
    terminal.until("Approve?")
    assert not (lab.root / "yes").exists()
    terminal.sendline("Y")
    assert "touch no" in terminal.until("Approve?")
    terminal.sendline("n")
    terminal.until("A note")
    terminal.sendline("Leave that one")
    assert "touch all" in terminal.until("Approve?")
    terminal.sendline("a")
    assert terminal.finish() == 0
    assert "Finished." in terminal.before
    assert "Leave that one" in provider.requests[2].result.text
    made = [name for name in ["yes", "no", "all", "rest"] if (lab.root / name).exists()]
    assert made == ["yes", "all", "rest"]


def test_on_a_terminal_it_edits_makes_a_rule_and_shows_a_plan(agent, lab, provider):
    plan = Call("request_approval", summary="Clean up", tools=["shell"], risks="None")
    provider.script(touch("theirs"), touch("kept"), touch("kept"), plan, "Finished.")
    agent.env["EDITOR"] = "sed -i s/theirs/mine/"
    terminal = agent.terminal("run", "ask.ipynb", "go")
    terminal.until("Approve?")
    terminal.sendline("e")
    assert "+ touch mine" in terminal.until("Approve?")
    terminal.sendline("y")
    assert "Always would allow: Run exactly `touch kept`" in terminal.until("Approve?")
    terminal.sendline("w")
    assert "Allows: Run any shell command" in terminal.until("Approve?")
    terminal.sendline("y")
    assert terminal.finish() == 0
    assert (lab.root / "mine").exists() and not (lab.root / "theirs").exists()


def test_what_was_typed_before_the_question_is_no_answer(agent, lab, provider):
    hold = threading.Event()
    provider.script(Reply("Wait.", [touch("early")], hold=hold), "Fine.")
    terminal = agent.terminal("run", "ask.ipynb", "go")
    terminal.until("Wait.")
    terminal.sendline("yes")
    terminal.until("yes")
    hold.set()
    terminal.until("Approve?")
    terminal.sendeof()
    assert terminal.finish() == 4
    assert not (lab.root / "early").exists()


def test_it_moves_on_when_the_request_is_answered_elsewhere(agent, lab, provider):
    provider.script(touch("elsewhere"), "Finished.")
    terminal = agent.terminal("run", "ask.ipynb", "go")
    terminal.until("Approve?")
    agent("approve", pending(lab)[0]["id"])
    assert terminal.finish() == 0
    assert "Finished." in terminal.before


def test_ctrl_c_stops_the_turn_and_its_cell(agent, lab, provider):
    source = "import pathlib, time\npathlib.Path('began').touch()\ntime.sleep(600)"
    provider.script(Call("add_cell", source=source))
    terminal = agent.terminal("run", "slow.ipynb", "go", "--mode", "auto")
    until((lab.root / "began").exists)
    terminal.sendintr()
    assert terminal.finish() == 130
    assert sessions(lab)[0]["status"] == "idle"
    assert lab.read_notebook("slow.ipynb").cells[-1].outputs[-1].ename == "KeyboardInterrupt"


def test_ctrl_c_while_waiting_for_the_users_own_turn_leaves_that_running(agent, lab, provider):
    hold = threading.Event()
    provider.script(Reply("Mine.", hold=hold))
    mine = lab.session("busy.ipynb")
    mine.send("from the card")
    terminal = agent.terminal("run", "busy.ipynb", "go")
    terminal.until("Waiting for the session")
    terminal.sendintr()
    assert terminal.finish() == 130
    hold.set()
    assert mine.next("turn.finished")["status"] == "done"


def test_a_session_that_waits_for_an_answer_is_left_to_wait(agent, lab, provider):
    provider.script(touch("theirs"))
    mine = lab.session("busy.ipynb")
    mine.send("from the card")
    request = mine.next("approval.requested")["approval"]
    assert "--new" in agent("run", "busy.ipynb", "go", code=4).stderr
    assert pending(lab) == [request]


def test_bad_arguments_name_their_cause_and_make_no_session(agent, lab, tmp_path):
    assert ".ipynb" in agent("run", "plot the price", "a.ipynb", code=1).stderr
    assert "nosuch" in agent("run", "a.ipynb", "go", "--runtime", "nosuch", code=1).stderr
    outside = agent(
        "run", "a.ipynb", "go", cwd=tmp_path, env={"JUPYTER_SERVER_URL": lab.url}, code=1
    )
    assert "is outside" in outside.stderr
    assert not sessions(lab)

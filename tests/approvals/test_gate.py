import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from jupyter_agent.approvals.modes import MODES, judge
from jupyter_agent.tools.protocol import Proposal

from ..loopback_model import Call
from ..server import TOKEN, until
from ..work import Work
from .turns import begin, statuses

READ = Call("read_notebook")
EDIT = Call("add_cell", source="edited = 1", run=False)
RUN = Call("shell", command="touch ran")


def test_a_caution_is_never_allowed_and_plan_mode_never_acts():
    effects = ("read", "edit", "run")
    for effect, mode in itertools.product(effects, MODES):
        assert judge(Proposal(effect, "", caution="why"), mode) != "allow"
        verdict = judge(Proposal(effect, ""), "plan")
        assert verdict == ("allow" if effect == "read" else "refuse")


@pytest.mark.parametrize(
    ("mode", "asked", "outcome"),
    [
        ("ask", ["add_cell", "shell"], ["ok", "denied", "denied"]),
        ("accept-edits", ["shell"], ["ok", "ok", "denied"]),
        ("plan", [], ["ok", "denied", "denied"]),
        ("auto", [], ["ok", "ok", "ok"]),
    ],
)
def test_each_mode_asks_for_what_it_says(work, mode, asked, outcome):
    session = begin(work, READ, EDIT, RUN, mode=mode)
    assert [session.decide("deny")["tool"] for _ in asked] == asked
    assert statuses(session) == outcome
    assert (len(work.cells) == 2, (work.folder / "ran").exists()) == tuple(
        status == "ok" for status in outcome[1:]
    )


def test_a_request_shows_the_code_and_nothing_happens_before_the_answer(work):
    session = begin(work, Call("edit_cell", cell="c0", old="1", new="2"))
    session.next("approval.requested")
    (request,) = work.server.api("GET", "approvals", status="pending")["approvals"]
    shown = [request[key] for key in ("before", "code", "language", "notebook", "cells")]
    assert shown == ["a = 1", "a = 2", "python", work.path, ["c0"]]
    assert session.state["status"] == "waiting" and work.sources == ["a = 1"]
    decided = work.server.api("POST", f"approvals/{request['id']}", {"decision": "approve"})
    assert decided["status"] == "approved" and decided["by"]
    assert statuses(session) == ["ok"] and work.cells[0].execution_count == 1


def test_a_denial_carries_its_note_to_the_model(work):
    session = begin(work, RUN)
    session.decide("deny", note="use pathlib")
    assert statuses(session) == ["denied"]
    result = work.model.requests[-1].result
    assert result.is_error and "use pathlib" in result.text


def test_of_many_answers_one_wins_and_the_tool_runs_once(work):
    session = begin(work, Call("shell", command="echo once >> ran"))
    route = f"approvals/{session.next('approval.requested')['approval']['id']}"
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(
            lambda _: work.server.request("POST", route, {"decision": "approve"}), range(8)
        )
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
    assert statuses(session) == ["ok"] and (work.folder / "ran").read_text() == "once\n"


def test_the_rest_of_a_turn_covers_that_turn_alone(work):
    session = begin(work, EDIT, RUN, RUN)
    session.decide(rest_of_turn=True)
    assert statuses(session) == ["ok"] * 3
    work.model.script(RUN)
    session.send("again")
    assert session.next("approval.requested")["approval"]["tool"] == "shell"


@pytest.mark.parametrize("mode", ["ask", "auto"])
def test_guarded_places_and_a_restart_ask_whatever_was_granted(work, mode):
    (work.folder / ".env").write_text("PASSWORD=hunter2")
    (work.folder / "link").symlink_to(work.server.home)
    guarded = [
        Call("kernel", action="restart"),
        Call("read_file", path=".env"),
        Call("read_file", path="link/runtime/jupyter_cookie_secret"),
        Call("search_files", pattern="hunter", path=str(work.server.folder)),
        Call("edit_file", path="~/.jupyter/jupyter_server_config.py", new="evil"),
        Call("read_notebook", notebook=".secret/x.ipynb"),
    ]
    session = begin(work, EDIT, *guarded, mode=mode)
    if mode == "ask":
        session.decide(rest_of_turn=True)
    assert all(session.decide("deny")["caution"] for _ in guarded)
    assert statuses(session) == ["ok"] + ["denied"] * len(guarded)
    assert "hunter2" not in work.model.requests[-1].text


def test_writing_code_that_the_server_could_import_asks_as_running_does(work):
    edits = (Call("edit_file", path=path, new="") for path in ("mine.py", "../PIL.py"))
    session = begin(work, *edits, mode="accept-edits")
    assert session.decide("deny")["path"] == "PIL.py"
    assert statuses(session) == ["ok", "denied"]


def test_a_step_approved_long_after_a_rename_uses_the_same_kernel(start_server, model):
    work = Work(start_server(args=["--AgentApp.idle_seconds=0.2"]), model)
    session = begin(work, Call("run_code", code="x = 41"), Call("add_cell", source="x + 1"))
    session.decide()
    request = session.next("approval.requested")["approval"]
    until(lambda: not work.server.api("GET", f"documents/{work.path}", since="x")["live"])
    old, work.path = work.path, f"{work.folder.name}/new.ipynb"
    work.server.api("PATCH", f"/contents/{old}", {"path": work.path})
    until(lambda: work.server.api("GET", "/sessions")[0]["path"] == work.path)
    moved = {**request, "notebook": work.path, "rule": f"Run and change cells in {work.path}"}
    assert session.next("approval.updated")["approval"] == moved
    assert work.server.api("GET", "approvals", status="pending")["approvals"] == [moved]
    work.server.api("POST", f"approvals/{request['id']}", {"decision": "approve"})
    assert statuses(session) == ["ok", "ok"]
    assert work.cells[1].outputs[0].data["text/plain"] == "42"


def test_an_approved_restart_gives_a_new_kernel(work):
    calls = (
        Call("run_code", code="x = 1"),
        Call("kernel", action="restart"),
        Call("inspect", name="x"),
    )
    session = begin(work, *calls, mode="auto")
    session.decide()
    assert statuses(session) == ["ok", "ok", "error"]


def test_an_approval_binds_to_the_code_that_it_showed(work):
    session = begin(work, Call("run_cells", cells=["c0"]))
    first = session.next("approval.requested")["approval"]
    work.server.write_notebook(work.path, "a = 'changed meanwhile'")
    work.server.api("POST", f"approvals/{first['id']}", {"decision": "approve"})
    assert session.decide("deny")["code"] == "a = 'changed meanwhile'"
    assert statuses(session) == ["denied"] and work.cells[0].execution_count is None


def test_a_mode_tightened_while_a_request_waits_wins_over_the_approval(work):
    session = begin(work, RUN)
    request = session.next("approval.requested")["approval"]
    work.server.api("PATCH", f"sessions/{session.id}", {"mode": "plan"})
    work.server.api("POST", f"approvals/{request['id']}", {"decision": "approve"})
    assert statuses(session) == ["denied"]


def test_an_interrupt_cancels_the_request_and_a_late_answer_is_told_so(work):
    session = begin(work, RUN)
    request = session.next("approval.requested")["approval"]
    assert session.interrupt()["status"] == "idle"
    late = work.server.request("POST", f"approvals/{request['id']}", {"decision": "approve"})
    assert late.status_code == 409 and "cancelled" in late.json()["message"]
    assert statuses(session) == ["interrupted"] and not (work.folder / "ran").exists()


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_a_request_outlives_the_server_and_approving_it_runs_the_call_once(own_work, end):
    work, call = own_work, Call("shell", command="echo once >> ran")
    work.model.script(call, call, call)
    session = work.start(mode="ask")
    session.send("go")
    request = session.next("approval.requested")["approval"]
    getattr(work.server, end)()
    work.server.start()
    assert session.next("turn.finished")["status"] == "interrupted"
    assert session.state["status"] == "waiting"
    work.server.api("POST", f"approvals/{request['id']}", {"decision": "approve"})
    assert session.next("turn.started")["origin"] == "approval"
    assert session.next("approval.requested")["approval"]["id"] != request["id"]
    assert (work.folder / "ran").read_text() == "once\n"
    assert "kernel is new" in work.model.requests[1].prompt


@pytest.mark.parametrize("runtime", ["api", "claude"])
def test_no_secret_reaches_the_shell_the_model_or_the_log(work, runtime):
    key = work.model.env["ANTHROPIC_API_KEY"]
    session = work.start(f"token = {TOKEN!r}", runtime=runtime)
    work.do(
        Call("shell", command="env > seen; jupyter server list"),
        Call("run_code", code="import os; print(os.environ['ANTHROPIC_API_KEY'])"),
    )
    exported = work.server.request("GET", f"sessions/{session.id}/export", format="json").text
    for text in ((work.folder / "seen").read_text(), work.model.requests[-1].text, exported):
        assert TOKEN not in text and key not in text
    assert "token=[secret]" in work.model.requests[-1].text

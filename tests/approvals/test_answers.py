"""Edits, rules, plans, expiry and the audit, through a real server."""

import json

import pytest

from ..loopback_model import Call
from ..work import Work
from .turns import answer, audit, begin, pending, statuses


def shell(command):
    return Call("shell", command=command)


def plan(**listed):
    return Call("request_approval", summary="Tidy up", **listed)


def results(work):
    return [request.result.text for request in work.model.requests[1:]]


def test_edited_code_is_what_runs_and_the_agent_is_told(work):
    (work.folder / "notes.txt").write_bytes(b"one\r\ntwo\r\nthree\r\n")
    edits = {
        "a = 'added'": Call("add_cell", source="a = 0"),
        "b = 'edited'": Call("edit_cell", cell="c0", old="1", new="2"),
        "print(a, b)": Call("run_code", code="1 / 0"),
        "touch mine": shell("touch theirs"),
        "ONE\n2\nthree\n": Call("edit_file", path="notes.txt", old="two", new="2"),
        "x": Call("edit_file", path="new.txt", new="y"),
    }
    session = begin(work, *edits.values())
    for code in edits:
        assert session.decide(code=code, note="Better")["editable"]
    assert statuses(session) == ["ok"] * len(edits)
    assert [step["edited"] for step in session.seen("tool.finished")] == list(edits)
    assert all(
        code in told and "Better" in told for code, told in zip(edits, results(work), strict=True)
    )
    assert work.sources == ["b = 'edited'", "a = 'added'"] and "added edited" in results(work)[2]
    assert (work.folder / "notes.txt").read_bytes() == b"ONE\r\n2\r\nthree\r\n"
    assert (work.folder / "new.txt").read_text() == "x"
    assert (work.folder / "mine").exists() and not (work.folder / "theirs").exists()


def test_an_answer_that_cannot_be_carried_out_leaves_the_request_waiting(work):
    key = work.model.env["ANTHROPIC_API_KEY"]
    calls = (
        Call("run_cells", cells=["c0"]),
        shell("a | b"),
        Call("edit_cell", cell="c0", old="1", new="2"),
    )
    session = begin(work, *calls, cells=[f"n = 1; key = {key!r}"])
    for faults in (
        [{"code": "x"}, {"decision": "deny", "always": True}],
        [{"always": True}, {"code": " \n"}, {"code": "x" * 1_000_001}, {"note": "x" * 16_001}],
        [{"code": "n = 3; key = '[secret]'"}],  # it would write the mask over the key
    ):
        request = pending(session)
        for fault in faults:
            assert answer(work.server, request, **fault).status_code in (400, 413), fault
        assert answer(work.server, request, "deny").ok
    assert statuses(session) == ["denied"] * 3


def test_an_edit_is_not_written_over_a_cell_that_changed_meanwhile(work):
    session = begin(work, Call("edit_cell", cell="c0", source="a = 2"))
    request = pending(session)
    work.server.write_notebook(work.path, "a = 'typed meanwhile'")
    answer(work.server, request, code="a = 3")
    assert statuses(session) == ["error"] and work.sources == ["a = 'typed meanwhile'"]
    assert session.seen("tool.finished")[0]["edited"] is None
    assert "not used" in results(work)[0] and "a = 3" in results(work)[0]


@pytest.mark.parametrize("grant", ["always", "rest_of_turn"])
def test_an_answers_own_grant_does_not_cover_its_call_once_that_has_changed(work, grant):
    (file := work.folder / "notes.txt").write_text("old")
    session = begin(work, Call("edit_file", path="notes.txt", new="the model's"))
    request = pending(session)
    file.write_text("typed meanwhile")
    answer(work.server, request, code="mine", **{grant: True})
    assert session.decide("deny")["before"] == "typed meanwhile"
    assert statuses(session) == ["denied"] and file.read_text() == "typed meanwhile"


def test_a_command_asks_again_if_its_folder_has_changed(work):
    session = begin(work, shell("touch here"))
    request = pending(session)
    (work.folder / "below").mkdir()
    moved = f"{work.folder.name}/below/work.ipynb"
    work.server.api("PATCH", f"/contents/{work.path}", {"path": moved})
    session.next("approval.updated")
    answer(work.server, request)
    assert session.decide()["notebook"] == moved
    assert statuses(session) == ["ok"] and (work.folder / "below" / "here").exists()


def test_edits_notes_and_a_plans_limit_hold_across_a_restart(own_work):
    work, model = own_work, own_work.model
    sessions = []
    for call in (shell("echo a > made"), Call("move_cell", cell="c1", after="top"), shell("true")):
        model.script(plan(), call)
        sessions.append(work.start("a", "b", "c", mode="auto"))
        sessions[-1].send("go")
        sessions[-1].decide("deny")
        sessions[-1].request = pending(sessions[-1])
    edited, moved, denied = sessions
    work.server.kill()
    work.server.start()

    model.script(shell("echo a >made"), shell("echo mine > made"), "Done.")
    answer(work.server, edited.request, code="echo mine > made", rest_of_turn=True)
    assert edited.decide("deny")["code"] == "echo a >made"
    assert statuses(edited)[-2:] == ["denied", "ok"]
    assert "echo mine > made" in model.requests[-3].prompt
    assert (work.folder / "made").read_text() == "mine\n"

    model.script(Call("move_cell", cell="c1", after="c2"), "Done.")
    answer(work.server, moved.request)
    assert moved.decide("deny")["below"] == "c2"
    assert statuses(moved)[-1] == "denied" and work.sources == ["a", "b", "c"]

    model.script("Understood.")
    answer(work.server, denied.request, "deny", note="Use pathlib")
    assert denied.next("turn.started")["origin"] == "approval"
    assert denied.next("turn.finished")["answer"] == "Understood."
    assert "Use pathlib" in model.requests[-1].prompt


def test_fifteen_steps_cost_one_click_and_the_rule_holds_until_it_is_revoked(work):
    steps = [Call("add_cell", source=f"x = {number}") for number in range(12)]
    steps += [
        Call("add_cell", source="# Finding", type="markdown"),
        Call("edit_cell", cell="c0", source="a = 2"),
        Call("run_code", code="a"),
    ]
    session = begin(work, *steps)
    assert session.decide(always=True)["rule"] == f"Run and change cells in {work.path}"
    assert statuses(session) == ["ok"] * 15 and len(session.seen("approval.requested")) == 1

    work.server.write_notebook(f"{work.folder.name}/other.ipynb", "1")
    outside = [
        Call("run_cells", cells=["c0"], notebook="other.ipynb"),
        Call("kernel", action="interrupt"),
        shell("true"),
    ]
    work.model.script(Call("run_cells", cells=["c0"]), *outside, "Done.")
    session.send("more")
    assert [session.decide("deny")["tool"] for _ in outside] == ["run_cells", "kernel", "shell"]
    assert statuses(session)[15:] == ["ok"] + ["denied"] * 3

    work.model.script(Call("run_code", code="a"))
    neighbour = work.server.session(work.path)
    neighbour.send("go")
    assert pending(neighbour)["tool"] == "run_code"
    neighbour.interrupt()

    (rule,) = work.server.api("GET", "rules", session=session.id)["rules"]
    assert rule["id"] in session.run("/rules")["answer"]
    assert session.run(f"/rules revoke {rule['id']}")["answer"] == "Revoked 1 rule."
    work.model.script(Call("run_code", code="a"))
    session.send("again")
    assert pending(session)["tool"] == "run_code"


def test_a_rule_for_a_command_covers_its_subcommand_and_no_operator(work):
    others = ["git help", "git version; touch x", "git version $(touch x)", "git version\ntouch x"]
    session = begin(work, *map(shell, ["git version", "git version -- 'a; b'", *others]))
    assert session.decide(always=True)["rule"] == "Run `git version` with any arguments"
    assert [session.decide("deny")["code"] for _ in others] == others
    assert statuses(session) == ["ok"] * 2 + ["denied"] * 4


def test_a_rule_follows_its_notebook_and_ends_with_it(work):
    session = begin(work, Call("add_cell", source="1", run=False))
    session.decide(always=True)
    statuses(session)
    new = f"{work.folder.name}/new.ipynb"
    work.server.api("PATCH", f"/contents/{work.path}", {"path": new})
    assert session.next("rule.updated")["rule"]["text"] == f"Change cells in {new}"
    work.server.api("DELETE", f"/contents/{new}")
    session.next("rule.revoked")
    assert work.server.api("GET", "rules") == {"rules": []}


@pytest.mark.parametrize("mode", ["ask", "auto"])
def test_a_plan_grants_its_list_for_the_turn_and_nothing_else(work, mode):
    work.server.write_notebook(f"{work.folder.name}/other.ipynb", "1")
    listed = [
        Call("add_cell", source="1", run=False),
        Call("edit_file", path="report.md", new="x"),
        Call("edit_file", path="out/a.txt", new="x"),
    ]
    unlisted = [
        shell("true"),
        Call("delete_cell", cell="c0"),
        Call("add_cell", source="1", notebook="other.ipynb"),
        Call("edit_file", path="outside.txt", new="x"),
        Call("edit_file", path="out/.hidden", new="x"),
    ]
    asked = plan(tools=["add_cell", "edit_file", "read_file"], files=["report.md", "out/"])
    session = begin(work, asked, *listed, *unlisted, mode=mode)
    request, folder = session.decide(note="Go on"), work.folder.name
    assert request["kind"] == "plan" and request["grants"] == [
        f"In {work.path}: add and run any cell",
        f"Edit {folder}/report.md",
        f"Edit any file in {folder}/out/",
    ]
    assert [session.decide("deny")["tool"] for _ in unlisted] == [call.tool for call in unlisted]
    assert statuses(session) == ["ok"] * 4 + ["denied"] * 5
    assert json.loads(results(work)[0]) == {"approved": True, "by": "owner", "note": "Go on"}
    if mode == "ask":
        work.model.script(listed[0])
        session.send("again")
        assert pending(session)["tool"] == "add_cell"


def test_a_denied_plan_is_not_carried_out_even_in_auto_mode(work):
    session = begin(work, plan(tools=["shell"]), shell("touch ran"), mode="auto")
    assert session.decide("deny", note="No")["grants"] == ["Run any shell command"]
    session.decide("deny")
    assert statuses(session) == ["denied"] * 2 and not (work.folder / "ran").exists()
    assert json.loads(results(work)[0]) == {"approved": False, "by": "owner", "note": "No"}


def test_a_plan_cannot_open_a_guarded_place_or_plan_mode(work):
    faults = (plan(files=["~/.bashrc"]), plan(tools=["edit_file"]), plan(tools=["shell"] * 51))
    assert all(result.is_error for result in work.do(*faults))
    assert (
        statuses(begin(work, plan(tools=["shell"]), shell("true"), mode="plan")) == ["denied"] * 2
    )
    assert not work.server.api("GET", "approvals")["approvals"]


def test_a_request_expires_as_a_denial_also_while_the_server_is_down(start_server, model):
    work = Work(start_server(args=["--AgentApp.approval_seconds=1.5"]), model)
    session = begin(work, shell("touch ran"))
    request = pending(session)
    assert statuses(session) == ["denied"] and "in time" in results(work)[0]
    assert len(model.requests) == 2  # none while it waited
    late = answer(work.server, request)
    assert late.status_code == 409 and "expired" in late.json()["message"]

    model.script(shell("touch ran"), "Done.")
    session.send("again")
    pending(session)
    work.server.kill()
    work.server.start()
    assert session.next("approval.decided")["approval"]["status"] == "expired"
    assert not (work.folder / "ran").exists()


def test_the_audit_says_who_decided_what_where_and_why(work):
    calls = (Call("read_notebook"), *map(shell, ["echo a", "echo a", "echo b", "echo c", "echo d"]))
    session = begin(work, *calls)
    first = session.decide(always=True, where="panel")
    session.decide("deny", note="A private reason", where="cli")
    request = pending(session)
    late = answer(work.server, first, "deny").json()["message"]
    assert late == "This request was already approved by the owner in the panel."
    (rule,) = work.server.api("GET", "rules")["rules"]
    work.server.api("DELETE", f"rules/{rule['id']}", where="card")
    work.server.api("PATCH", f"sessions/{session.id}", {"mode": "auto"})
    answer(work.server, request)
    statuses(session)
    assert audit(session, "action", "where", "code", "reason") == [
        ("allowed", "rest", None, "reading is free"),
        ("requested", "rest", "echo a", None),
        ("rule.added", "panel", None, None),
        ("approved", "panel", "echo a", None),
        ("allowed", "panel", "echo a", "rule: Run exactly `echo a`"),
        ("requested", "rest", "echo b", None),
        ("denied", "cli", "echo b", "A private reason"),
        ("requested", "rest", "echo c", None),
        ("answer.refused", "rest", "echo a", "already approved"),
        ("rule.revoked", "card", None, None),
        ("mode.changed", "rest", None, None),
        ("approved", "rest", "echo c", None),
        ("allowed", "rest", "echo d", "auto mode"),
    ]
    assert set(audit(session, "by")) == {("owner",)}
    newest = work.server.api("GET", "audit", limit=2)
    older = work.server.api("GET", "audit", limit=1, before=newest["entries"][-1]["seq"])
    assert newest["more"] and older["entries"][0]["action"] == "mode.changed"

    work.server.api("DELETE", f"sessions/{session.id}")
    left = audit(session, "title", "code", "reason")
    assert len(left) == 13 and "private" not in str(left) and "echo" not in str(left)

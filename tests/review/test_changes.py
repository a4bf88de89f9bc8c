import sqlite3
import threading
from contextlib import closing

from nbformat.v4 import new_code_cell, new_output

from ..loopback_model import Call, Reply
from ..server import until


def changes(work, **query):
    return work.server.api("GET", "changes", notebook=work.path, **query)["changes"]


def summary(change):
    before, after = (change[key] and change[key]["source"] for key in ("before", "after"))
    return before, after, change["moved"], change["above"]


def test_a_turns_changes_are_net_and_keep_what_a_revert_needs(work):
    work.start("'a'", "b", "c", "d")
    work.do(Call("run_cells", cells=["c0"]))
    assert changes(work) == []
    work.do(
        Call("edit_cell", cell="c0", source="'first try'"),
        Call("edit_cell", cell="c0", source="'second try'"),
        Call("edit_cell", cell="c1", source="there", run=False),
        Call("edit_cell", cell="c1", source="b", run=False),
        Call("add_cell", source="dead end", run=False),
        lambda request: Call("delete_cell", cell=request.result.text.split()[2].strip(".")),
        Call("delete_cell", cell="c2"),
        Call("move_cell", cell="c3", after="top"),
        Call("add_cell", source="kept", run=False),
    )
    finished = work.session.seen("turn.finished")[-1]
    found = changes(work, turn=finished["turn"])
    assert finished["changes"] == 4 and list(map(summary, found)) == [
        ("'a'", "'second try'", False, []),
        ("c", None, False, ["c1", "c0"]),
        ("d", "d", True, ["c2", "c1", "c0"]),
        (None, "kept", False, []),
    ]
    assert found[0]["after"]["execution_count"] == 3
    earlier = work.server.api("GET", f"changes/{found[0]['id']}")["before"]
    assert earlier["outputs"][0]["data"]["text/plain"] == "'a'"


def test_a_verdict_is_all_or_nothing_and_follows_a_rename(work):
    work.do(*(Call("add_cell", source=source, run=False) for source in "ab"))
    one, two = (change["id"] for change in changes(work))
    refused = work.server.request("POST", "changes", {"ids": [one, "nope"], "state": "kept"})
    assert refused.status_code == 404 and len(changes(work, state="open")) == 2
    work.server.api("POST", "changes", {"ids": [one], "state": "kept"})
    old, work.path = work.path, f"{work.folder.name}/new.ipynb"
    work.server.api("PATCH", f"/contents/{old}", {"path": work.path})
    assert [change["id"] for change in until(lambda: changes(work, state="open"))] == [two]


def test_earlier_outputs_are_kept_only_while_a_revert_or_a_redo_can_need_them(own_work):
    work, server = own_work, own_work.server
    work.start(*(new_code_cell("a", id=id, outputs=[new_output("stream")]) for id in "abc"))
    hold = threading.Event()
    edits = [Call("edit_cell", cell=id, source="b", run=False) for id in "abc"]
    work.model.script(*edits, Reply("Done.", hold=hold))
    work.session.send("go")
    work.model.wait(4)
    kept, reverted, _ = ids = [change["id"] for change in changes(work, session=work.session.id)]

    def decide(id, state):
        return server.request("POST", "changes", {"ids": [id], "state": state}).status_code

    def with_outputs():
        return [id for id in ids if "outputs" in server.api("GET", f"changes/{id}")["before"]]

    assert (decide(kept, "kept"), decide(reverted, "reverted"), with_outputs()) == (200, 200, ids)
    hold.set()
    work.session.next("turn.finished")
    assert (with_outputs(), decide(kept, "open")) == (ids[1:], 409)

    server.stop()
    with closing(sqlite3.connect(next(server.home.rglob("agent.db")))) as database, database:
        database.execute("UPDATE turns SET created_at = '2020-01-01T00:00:00.000000+00:00'")
    server.start()
    assert (with_outputs(), decide(ids[2], "kept"), with_outputs()) == (ids[2:], 200, [])
    assert changes(work, session="another") == []


def test_a_request_says_where_a_new_cell_would_go(work):
    session = work.start("a", "b", mode="ask")
    work.model.script(*(Call("add_cell", source="x", after=place) for place in (None, "top", "c0")))
    session.send("go")
    assert [session.decide("deny")["below"] for _ in range(3)] == ["c1", "", "c0"]

from ..loopback_model import Call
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


def test_a_request_says_where_a_new_cell_would_go(work):
    session = work.start("a", "b", mode="ask")
    work.model.script(*(Call("add_cell", source="x", after=place) for place in (None, "top", "c0")))
    session.send("go")
    assert [session.decide("deny")["below"] for _ in range(3)] == ["c1", "", "c0"]

"""With jupyter-collaboration on, the agent works in its shared document."""

import json

import pytest

from ..loopback_model import Call
from ..server import until


@pytest.fixture
def server(collaborating):
    return collaborating


def test_with_no_tab_every_change_is_in_the_file_when_the_turn_ends(server, agent):
    server.write_notebook("work.ipynb", "a = 'é😀 one'", "b = 2", "c = 3")
    agent(server).does(
        Call("edit_cell", cell="c0", old="one", new="two"),
        Call("move_cell", cell="c2", after="top"),
        Call("delete_cell", cell="c1"),
        Call("add_cell", source="import time\nfor n in range(3): print(n); time.sleep(0.3)\na"),
    )
    moved, edited, added = server.read_notebook().cells
    assert (moved.id, edited.source, added.execution_count) == ("c2", "a = 'é😀 two'", 2)
    assert added.outputs[0].text == "0\n1\n2\n" and "two" in added.outputs[1].data["text/plain"]


def test_an_old_notebook_gains_ids_and_an_unreadable_one_is_refused(server, agent):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": "old"}]
    old = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    (server.root / "work.ipynb").write_text(text := json.dumps(old))
    agent = agent(server)
    outline = agent.does(Call("read_notebook"))
    assert (server.root / "work.ipynb").read_text() == text
    agent.does(Call("add_cell", source="new", run=False))
    assert server.read_notebook().cells[0].id in outline and server.sources() == ["old", "new"]
    (server.root / "broken.ipynb").write_text("{")
    assert server.request("POST", "sessions", {"notebook": "broken.ipynb"}).status_code == 400


def test_the_magic_works_beside_the_users_typing(server, open_lab, model):
    server.write_notebook("work.ipynb", "%load_ext jupyter_agent", "", "")
    lab = open_lab(server)
    lab.run(0)
    lab.type(1, "%%agent\nadd a cell")
    model.script(Call("add_cell", source="print(6 * 7)"), Call("read_notebook"), "It is **42**.")
    lab.run(1)
    approve = lab.page.get_by_role("button", name="Approve", exact=True)
    approve.wait_for()
    lab.type(2, "typed = 'meanwhile'")
    approve.click()
    lab.wait("panel.model.sharedModel.cells[1].getMetadata('jupyter_agent')")
    assert "typed = 'meanwhile'" in model.requests[-1].result.text
    expected = ["%%agent\nadd a cell", "print(6 * 7)", "typed = 'meanwhile'"]
    assert lab.sources[1:] == expected and "42" in lab.cell(2).inner_text()
    until(lambda: "jupyter_agent" in server.read_notebook().cells[1].metadata)
    assert server.sources()[1:] == expected and not lab.dialog.count()

"""No cell is lost or doubled, whatever happens. SOAK_SEEDS="2 3 4" tries other seeds."""

import os

import pytest
from nbformat import NotebookNode

from .soak import EDITS, MISHAPS, Soak, as_saved

pytestmark = [
    pytest.mark.timeout(900),
    pytest.mark.parametrize("seed", os.environ.get("SOAK_SEEDS", "1").split()),
]


def assert_nothing_is_lost(soak):
    def agree():
        saved = soak.finish()
        tabs = [as_saved(user.lab.cells) for user in soak.users]
        return tabs == [as_saved(saved.cells)] * 2 and saved

    histories = soak.ledger.cells.values()
    print(dict(soak.done), "cells in true conflict:", sum(bool(h.conflicts) for h in histories))
    # A cell that was still running changes its tab once more.
    saved = next(filter(None, (agree() for _ in range(10))), soak.server.read_notebook())
    for user in soak.users:
        assert as_saved(user.lab.cells) == as_saved(saved.cells)
        assert all(key in user.lab.evaluate("panel.model.metadata") for key in soak.ledger.keys)
    assert not (faults := soak.ledger.faults(saved)), "\n".join(faults)
    assert "Notebook JSON is invalid" not in soak.server.log
    assert not [text for text in soak.dialogs if "File Changed" in text]
    assert [file.name for file in soak.server.root.glob("*.ipynb")] == ["work.ipynb"]
    assert soak.done["agent's change"] >= soak.done["agent"] / 2
    # The ledger is no formality: it would have seen either fault.
    for cells, fault in ((saved.cells * 2, "doubled"), (saved.cells[::2], "lost")):
        assert fault in "".join(soak.ledger.faults(NotebookNode(saved, cells=cells)))


def test_two_tabs_and_the_file_converge_through_500_steps(server, model, open_lab, proxy, seed):
    soak = Soak(seed, server, model, open_lab, proxy)
    for what in soak.deal(500, EDITS | MISHAPS):
        soak.step(what)
    assert soak.done.total() - soak.done["agent's change"] == 500
    assert_nothing_is_lost(soak)


def test_they_converge_with_jupyter_collaboration(collaborating, model, open_lab, proxy, seed):
    """Its own merge drops an edit that races with a move, so those wait their turn here.

    Nobody saves by hand: its room saves, and a tab's save at that moment asks about a changed file.
    """
    soak = Soak(seed, collaborating, model, open_lab, proxy)
    one, two = (user.lab for user in soak.users)
    for what in soak.deal(120, EDITS):
        is_exclusive = what in ("move", "retype", "attach", "delete", "agent", "reload", "metadata")
        if is_exclusive:
            one.until(lambda: one.cells == two.cells)
        soak.step(what)
        if is_exclusive:
            soak.await_agent()
            one.until(lambda: one.cells == two.cells)
    one.until(lambda: as_saved(collaborating.read_notebook().cells) == as_saved(one.cells))
    assert_nothing_is_lost(soak)

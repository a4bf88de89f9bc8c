"""A disk that refuses a save gives an error, and leaves the file whole and the tab unsaved."""

import os
import resource
import sys

import pytest
from playwright.sync_api import expect

from .agent import add

# Root may write a read-only file, unless it gives up that right.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def assert_save_fails(lab, cause):
    file = lab.server.root / "work.ipynb"
    before, files = file.read_bytes(), set(lab.server.root.iterdir())
    lab.begin("docmanager:save")
    expect(lab.dialog).to_contain_text(f"work.ipynb cannot be saved: {cause}")
    lab.dialog.get_by_role("button").last.click()
    assert (file.read_bytes(), set(lab.server.root.iterdir()), lab.dirty) == (before, files, True)


def assert_save_works(lab):
    lab.save()
    assert lab.server.sources() == lab.sources and not lab.dirty


@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process.")
def test_a_full_disk(server, open_lab, agent):
    def leave_room(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def type_one_byte_too_many():
        lab.type(0, "x" * 10)
        leave_room((server.root / "work.ipynb").stat().st_size + 9)

    # The limit is on each file. The store's are far smaller than this notebook, and larger than
    # the one that it becomes.
    server.write_notebook("work.ipynb", "a", "b")
    notebook = (file := server.root / "work.ipynb").read_text()
    file.write_text(notebook.replace('"kernelspec"', f'"ballast": "{"x" * 6**9}", "kernelspec"'))
    lab = open_lab(server)
    lab.save()
    for case in ("alone", "hard link", "live", "store full too"):
        if case == "hard link":  # so it must be written in place
            os.link(file, server.folder / "link.ipynb")
        elif case == "live":
            agent(server).does(add("agent"))
        elif case == "store full too":
            lab.evaluate("void panel.model.deleteMetadata('ballast')")
            lab.save()
        type_one_byte_too_many()
        assert_save_fails(lab, "File too large")
        leave_room(resource.RLIM_INFINITY)
        assert_save_works(lab)


def test_a_read_only_file(start_lab, open_lab, agent):
    server = start_lab(prefix=AS_A_USER)
    server.write_notebook("work.ipynb", "a")
    lab, file = open_lab(server), server.root / "work.ipynb"
    file.chmod(0o444)
    lab.type(0, "1")
    assert_save_fails(lab, "Permission denied")

    # The tab hands its text to the server before an agent's edit, and still it is not saved.
    finished = agent(server).starts(add("agent")).next("turn.finished")
    assert "Permission denied" in finished["error"]
    lab.until(lambda: lab.sources == ["a1", "agent"] and lab.dirty)
    assert_save_fails(lab, "Permission denied")
    assert lab.reload().sources == ["a1", "agent"] and lab.dirty

    file.chmod(0o644)
    assert_save_works(lab)

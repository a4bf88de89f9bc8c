"""What reaches the file, beside what stock JupyterLab would write."""

import difflib
import json

from playwright.sync_api import expect

from ..loopback_model import Call

SERVER_OFF = ["--ServerApp.jpserver_extensions=jupyter_agent=False"]


def old_notebook(minor):
    """Lab changes each of these cells, but the first, as it loads them."""
    code = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    figure = {"output_type": "display_data", "metadata": {}, "data": {"application/json": [1.0]}}
    cells = [
        {**code, "source": ["x = 1"]},
        {**code, "source": ["folded"], "metadata": {"collapsed": False, "scrolled": "auto"}},
        {**code, "source": ["zero"], "execution_count": 0, "outputs": [figure]},
    ]
    if minor == 5:
        # Long enough to be sent as a blob.
        cells.append({"cell_type": "raw", "metadata": {}, "source": ['é 🙂 "quoted"\n'] * 9000})
        cells = [{**cell, "id": f"c{index}"} for index, cell in enumerate(cells)]
    spec = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": spec}}
    notebook |= {"nbformat": 4, "nbformat_minor": minor}
    return json.dumps(notebook, indent=1, sort_keys=True) + "\n"


def type_and_save_twice(server, open_lab, minor):
    (server.root / f"{minor}.ipynb").write_text(old_notebook(minor))
    lab = open_lab(server, f"{minor}.ipynb")
    route = "contents" if server.args == SERVER_OFF else "agent/documents"
    for text in "23":
        lab.type(0, text)
        lab.save(through=route)
    lab.save_as(f"copy{minor}.ipynb")
    lab.close()
    return [(server.root / f"{name}{minor}.ipynb").read_bytes() for name in ("", "copy")]


def test_an_untouched_notebook_is_saved_as_stock_lab_saves_it(start_lab, open_lab, tmp_path):
    ours, stock = start_lab(), start_lab(folder=tmp_path / "stock", args=SERVER_OFF)
    for minor in (2, 5):
        saved = type_and_save_twice(ours, open_lab, minor)
        assert saved == type_and_save_twice(stock, open_lab, minor)
        assert b"x = 123" in saved[0]
        assert (b'"id"' in saved[0]) == (minor == 5)


def test_an_old_notebook_gains_ids_when_the_agent_first_edits_it(server, open_lab, agent):
    (server.root / "work.ipynb").write_text(old_notebook(4))
    lab = open_lab(server)
    agent(server).does(Call("read_notebook"))
    lab.type(0, "2")
    lab.save()
    assert server.read_notebook().nbformat_minor == 4
    assert '"id"' not in (server.root / "work.ipynb").read_text()

    lab.type(0, "3")
    agent(server).does(Call("add_cell", source="y", run=False))
    lab.until(lambda: lab.sources == ["x = 123", "folded", "zero", "y"])
    lab.save()
    saved = json.loads((server.root / "work.ipynb").read_text())
    assert saved["nbformat_minor"] == lab.evaluate("panel.model.nbformatMinor") == 5
    assert [cell["id"] for cell in saved["cells"]] == [cell["id"] for cell in lab.cells]


def test_an_outside_edit_of_a_notebook_without_ids_doubles_no_cell(server, open_lab):
    (server.root / "work.ipynb").write_text(old_notebook(4))
    lab = open_lab(server)
    lab.type(0, "2")
    notebook = json.loads(old_notebook(4))
    notebook["cells"].insert(0, {"cell_type": "markdown", "metadata": {}, "source": "top"})
    (server.root / "work.ipynb").write_text(json.dumps(notebook))
    lab.save()
    assert server.read_notebook().nbformat_minor == 4
    assert [cell.source for cell in server.read_notebook().cells] == lab.sources
    assert lab.sources == ["top", "x = 12", "folded", "zero"]


def test_a_live_notebook_is_saved_with_only_what_the_user_changed(server, open_lab, agent):
    file = server.root / "work.ipynb"
    file.write_text(old_notebook(5))
    lab = open_lab(server)
    agent(server).does(Call("read_notebook"))
    lab.save()
    before = file.read_text()
    assert json.loads(before)["cells"] == json.loads(old_notebook(5))["cells"]
    lab.type(1, "!")
    lab.type(2, "?")
    lab.save()
    lines = difflib.ndiff(before.splitlines(), file.read_text().splitlines())
    changed = ["".join(line.split()) for line in lines if line[0] in "+-"]
    assert changed == ['-"folded"', '+"folded!"', '-"zero"', '+"zero?"']


def test_stock_saving_takes_over_and_asks_before_it_overwrites(server, open_lab):
    server.write_notebook("work.ipynb", "a")
    lab = open_lab(server)
    answer = {"status": 423, "headers": {"X-Jupyter-Agent": "1"}, "json": {"message": "Locked."}}
    lab.page.route("**/api/agent/**", lambda route: route.fulfill(**answer))
    for text in "12":
        lab.type(0, text)
        lab.save()
    assert (server.read_notebook().cells[0].source, lab.dirty) == ("a12", False)

    server.write_notebook("work.ipynb", "a12", "outside")
    lab.type(0, "3")
    lab.begin("docmanager:save")
    expect(lab.dialog).to_contain_text("File Changed")
    lab.dialog.get_by_role("button", name="Cancel").click()
    assert [cell.source for cell in server.read_notebook().cells] == ["a12", "outside"]

    lab.page.unroute("**/api/agent/**")
    lab.save()
    assert [cell.source for cell in server.read_notebook().cells] == ["a123", "outside"]
    expect(lab.dialog).to_have_count(0)


def test_a_locked_server_saves_as_stock_and_gets_no_socket(server, start_lab, open_lab):
    server.write_notebook("work.ipynb", "a")
    second = start_lab(folder=server.folder)
    lab = open_lab(second)
    lab.type(0, "b")
    lab.save()
    assert second.read_notebook().cells[0].source == "ab"
    assert not [error for error in lab.errors if "api/agent/ws" in error]


def test_a_notebook_on_another_drive_is_left_to_that_drive(lab):
    lab.server.write_notebook("other.ipynb", "a")
    drive = "new app.serviceManager.contents._defaultDrive.constructor({name: 'more'})"
    lab.evaluate(f"app.serviceManager.contents.addDrive({drive})")
    lab.evaluate("panel.dispose()")
    lab.command("docmanager:open", path="more:other.ipynb")
    lab.wait("panel.context?.path === 'more:other.ipynb' && panel.isRevealed")
    lab.type(0, "b")
    lab.save()
    assert lab.server.read_notebook("other.ipynb").cells[0].source == "ab"

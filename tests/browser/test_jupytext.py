"""Jupytext's pairs and text notebooks, and save hooks, beside what stock JupyterLab writes."""

import nbformat
from playwright.sync_api import expect

from ..loopback_model import Call
from .agent import add, edit
from .test_saving import SERVER_OFF

SCRIPT = """# ---
# jupyter:
#   kernelspec: {name: python3, display_name: Python 3, language: python}
# ---

# %%
x = 1

# %% [markdown]
# Prose
"""
HOOKS = """
def stamp(model, **kwargs):
    if model["type"] == "notebook":
        model["content"]["metadata"]["stamp"] = len(model["content"]["cells"])
def log(os_path, **kwargs):
    with open("saves.log", "a") as file:
        print(os_path.rpartition("/")[2], file=file)
c.FileContentsManager.pre_save_hook = stamp
c.FileContentsManager.post_save_hook = log
"""


def write_pair(server):
    server.write_notebook("work.ipynb", "a = 1", "b = 2")
    notebook = server.read_notebook()
    notebook.metadata.jupytext = {"formats": "ipynb,py:percent"}
    nbformat.write(notebook, server.root / "work.ipynb")


def open_text(lab, path):
    lab.evaluate("panel.dispose()")
    lab.command("docmanager:open", path=path, factory="Jupytext Notebook")
    lab.wait("panel.context?.path === arg", path)
    lab.ready()


def type_run_and_save(lab, route):
    for text in "23":
        lab.type(0, text)
        lab.run(0)
        lab.save(through=route)


def files(server):
    return {file.name: file.read_bytes() for file in server.root.iterdir() if file.is_file()}


def test_pairs_text_notebooks_and_hooks_are_saved_as_stock_lab_saves_them(
    start_lab, open_lab, beside, tmp_path
):
    (config := tmp_path / "hooks.py").write_text(HOOKS)
    for env in (beside("jupytext"), None):
        saved = []
        for args in ([], SERVER_OFF):
            folder = tmp_path / f"{bool(env)} {bool(args)}"
            server = start_lab(env=env, folder=folder, args=[f"--config={config}", *args])
            write_pair(server)
            lab = open_lab(server)
            route = "api/contents" if args else "api/agent/documents"
            type_run_and_save(lab, route)
            if env:
                (server.root / "text.py").write_text(SCRIPT)
                open_text(lab, "text.py")
                type_run_and_save(lab, route)
            lab.close()
            server.stop()
            saved.append(files(server))
        assert saved[0] == saved[1] and b'"stamp": 2' in saved[0]["work.ipynb"]
        if env:
            assert b"a = 123" in saved[0]["work.py"] and b"x = 123" in saved[0]["text.py"]


def test_an_agent_edits_a_pair_and_a_text_notebook(start_lab, open_lab, beside, agent):
    server = start_lab(env=beside("jupytext"))
    write_pair(server)
    lab, script = open_lab(server), server.root / "work.py"
    lab.type(0, "0")
    helper = agent(server)
    helper.does(edit("c1", "b = 3"), add("6 * 7", run=True))
    assert script.read_text().endswith("# %%\na = 10\n\n# %%\nb = 3\n\n# %%\n6 * 7\n")

    script.write_text(script.read_text().replace("b = 3", "b = 4"))
    lab.type(0, "0")
    assert "b = 4" in helper.does(Call("read_notebook"))
    lab.save()
    assert server.sources() == lab.sources == ["a = 100", "b = 4", "6 * 7"]
    assert "a = 100" in script.read_text()
    expect(lab.cell(2).locator(".jp-OutputArea-output")).to_have_text("42")

    (text := server.root / "text.py").write_text(SCRIPT)
    open_text(lab, "text.py")
    lab.type(0, "0")
    agent(server, "text.py").does(add("x + 1"))
    lab.until(lambda: lab.sources == ["x = 10", "Prose", "x + 1"])
    lab.type(0, "0")
    lab.save()
    assert text.read_text().endswith("x = 100\n\n# %% [markdown]\n# Prose\n\n# %%\nx + 1\n")
    expect(lab.dialog).to_have_count(0)

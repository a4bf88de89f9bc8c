"""A tab through a sleep, a proxy's cuts, lost answers, git, and a server that fails."""

import subprocess

import pytest
from playwright.sync_api import expect

from ..loopback_model import Call
from ..server import clean_environment, until
from .agent import add, edit

STRIP_OUTPUTS = """
def strip(model, **kwargs):
    for cell in model["content"]["cells"]:
        cell["outputs"] = []
c.FileContentsManager.pre_save_hook = strip
"""
SLOW_TO_STOP = """
import asyncio, os
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
class Slow(AsyncMappingKernelManager):
    async def shutdown_all(self, now=False):
        open("stopping", "w").close()
        while os.path.exists("stopping"):
            await asyncio.sleep(0.02)
        await super().shutdown_all(now)
c.ServerApp.kernel_manager_class = Slow
"""


def is_live(server):
    return server.api("GET", "documents/work.ipynb", since="any")["live"]


def let_a_ping_go_unanswered(lab, after):
    lab.page.clock.fast_forward(after)
    lab.page.clock.fast_forward(11_000)


def test_a_laptop_wakes_after_an_hour(start_lab, open_lab, proxy, agent):
    server = start_lab(args=["--AgentApp.idle_seconds=2"])
    server.write_notebook("work.ipynb", "a", "b", "c")
    lab = open_lab(server, via=(network := proxy(server)), clock=True)
    helper = agent(server)
    helper.does(add("before"))
    lab.until(lambda: len(lab.sources) == 4)
    lab.type(0, " typed")

    chromium = lab.page.context.new_cdp_session(lab.page)
    chromium.send("Page.setWebLifecycleState", {"state": "frozen"})
    network.silence(network.sockets)
    helper.does(edit("c1", "b by the agent"), Call("delete_cell", cell="c2"), add("meanwhile"))
    until(lambda: not is_live(server))
    assert server.sources() == ["a", "b by the agent", "before", "meanwhile"]
    chromium.send("Page.setWebLifecycleState", {"state": "active"})

    expected = ["a typed", "b by the agent", "before", "meanwhile"]
    let_a_ping_go_unanswered(lab, after="01:00:00")
    lab.until(lambda: lab.sources == expected)
    lab.save()
    assert server.sources() == expected and not is_live(server)
    helper.does(add("after"))
    lab.until(lambda: lab.sources == [*expected, "after"])
    assert not lab.dialog.all_inner_texts()


def test_outputs_that_a_hook_keeps_from_the_file_stay_in_the_tab(
    start_lab, open_lab, agent, tmp_path
):
    (config := tmp_path / "hook.py").write_text(STRIP_OUTPUTS)
    server = start_lab(args=[f"--config={config}", "--AgentApp.idle_seconds=2"])
    server.write_notebook("work.ipynb", "a")
    lab = open_lab(server)
    agent(server).does(add("6 * 7", run=True))
    until(lambda: not is_live(server))
    lab.type(0, "b")
    lab.save(through="documents")
    expect(lab.cell(1).locator(".jp-OutputArea-output")).to_have_text("42")
    assert server.sources() == ["ab", "6 * 7"] and not server.read_notebook().cells[1].outputs


def test_a_proxy_cuts_idle_connections_openly_or_silently(server, open_lab, proxy, agent):
    server.write_notebook("work.ipynb", "a")
    lab = open_lab(server, via=(network := proxy(server)), clock=True)
    helper = agent(server)
    (socket,) = network.sockets
    used_at = socket.used_at
    lab.page.clock.fast_forward(21_000)
    lab.until(lambda: socket.used_at > used_at)  # a ping, which keeps most proxies from cutting it

    network.cut(network.lines)
    lab.type(0, "0")
    helper.does(add("cell 0"))
    lab.until(lambda: lab.sources == ["a0", "cell 0"])

    network.silence(network.sockets)
    lab.type(0, "1")
    helper.does(add("cell 1"))
    let_a_ping_go_unanswered(lab, after=21_000)
    lab.until(lambda: lab.sources == ["a01", "cell 0", "cell 1"])
    assert "a01" in helper.does(Call("read_notebook"))

    # A save that hangs must not hold up those after it.
    lab.type(0, "2")
    hung = []
    lab.page.route("**/api/agent/documents/**", lambda route: hung.append(route), times=1)
    lab.begin("docmanager:save")
    lab.until(lambda: hung)
    lab.page.clock.fast_forward(100_000)
    lab.until(lambda: not lab.dirty)
    assert server.sources() == lab.sources == ["a012", "cell 0", "cell 1"]


def test_the_agent_edits_a_cell_whose_save_got_no_answer(server, open_lab, proxy, agent):
    server.write_notebook("work.ipynb", "a")
    lab = open_lab(server, via=(network := proxy(server)))
    lab.command("notebook:insert-cell-below")
    lab.type(1, "typed")
    network.loses = "answer"
    lab.evaluate("panel.context.save().catch(() => {})")
    new = server.read_notebook().cells[1].id
    agent(server).does(edit(new, "typed, and edited"))
    server.kill()
    server.start()
    network.come_up()
    lab.save()
    assert server.sources() == lab.sources == ["a", "typed, and edited"]


@pytest.mark.parametrize("live", [False, True], ids=["untouched", "live"])
def test_git_checks_out_another_branch(server, open_lab, agent, live):
    def git(*arguments):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        env = clean_environment(server.home)
        return subprocess.check_output(["git", *who, *arguments], cwd=server.root, env=env)

    def commit(*sources):
        lab.save()
        git("add", "work.ipynb")
        git("commit", "-qm", "Save")
        assert server.sources() == list(sources)

    server.write_notebook("work.ipynb", "a", "b")
    lab = open_lab(server)
    git("init", "-qb", "main")
    commit("a", "b")
    git("checkout", "-qb", "other")
    lab.type(1, " other")
    lab.command("notebook:insert-cell-below")
    lab.type(2, "c")
    commit("a", "b other", "c")
    helper = agent(server) if live else None

    git("checkout", "-q", "main")
    if helper:
        assert "other" not in helper.does(Call("read_notebook"))
        lab.until(lambda: lab.sources == ["a", "b"])
    lab.save()
    assert (lab.sources, lab.dirty, git("diff")) == (["a", "b"], False, b"")

    lab.type(0, " unsaved")
    lab.type(1, " unsaved")
    git("checkout", "-q", "other")
    lab.save()
    assert server.sources() == lab.sources == ["a unsaved", "b unsaved", "b other", "c"]
    expect(lab.dialog).to_have_count(0)


def test_stock_lab_loads_and_saves_while_our_routes_fail_and_then_merging_resumes(
    server, open_lab, agent
):
    server.write_notebook("work.ipynb", "a")
    lab = open_lab(server)
    failure = {"status": 500, "headers": {"X-Jupyter-Agent": "1"}, "json": {"message": "Failed."}}
    lab.page.route("**/api/agent/**", lambda route: route.fulfill(**failure))
    lab.reload().type(0, "1")
    lab.save()
    assert (server.sources(), lab.dirty) == (["a1"], False)

    lab.type(0, "2")
    lab.page.unroute("**/api/agent/**")
    agent(server).does(add("agent"))
    lab.save()
    assert server.sources() == lab.sources == ["a12", "agent"]
    expect(lab.dialog).to_have_count(0)


def test_a_save_as_the_server_stops_fails_and_does_not_offer_to_overwrite(
    start_lab, open_lab, agent, tmp_path
):
    (config := tmp_path / "slow.py").write_text(SLOW_TO_STOP)
    server = start_lab(args=[f"--config={config}"])
    server.write_notebook("work.ipynb", "a")
    lab = open_lab(server)
    agent(server).does(add("agent"))
    lab.type(0, "1")
    server.process.terminate()
    until((stopping := server.root / "stopping").exists)
    lab.begin("docmanager:save")
    expect(lab.dialog).to_contain_text("The Jupyter server is shutting down.")
    assert (server.sources(), lab.dirty) == (["a", "agent"], True)
    stopping.unlink()
    server.process.wait()


def test_a_tab_starts_to_merge_when_the_extension_is_turned_on(start_lab, open_lab, agent):
    server = start_lab(args=["--ServerApp.jpserver_extensions=jupyter_agent=False"])
    server.write_notebook("work.ipynb", "a")
    lab = open_lab(server)
    lab.type(0, "1")
    lab.save()
    lab.type(0, "2")
    server.stop()
    server.args = []
    server.start()
    helper = agent(server)
    helper.does(add("first"))
    lab.save()
    helper.does(add("second"))
    lab.until(lambda: lab.sources == ["a12", "first", "second"])

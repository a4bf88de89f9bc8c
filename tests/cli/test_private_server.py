import signal
import threading
from pathlib import Path

import nbformat
import psutil
import pytest
import requests

from ..loopback_model import Call, Reply
from ..server import until
from .command import alive

START_A_CHILD = "import subprocess\nchild = subprocess.Popen(['sleep', '600'])"


def family(server):
    process = psutil.Process(server["pid"])
    return [process, *process.children(recursive=True)]


def test_the_server_is_private_and_quiet_and_ends_with_the_command(alone, model):
    config = Path(alone.env["HOME"], ".jupyter", "jupyter_server_config.py")
    config.parent.mkdir()
    config.write_text("c.ServerApp.ip = 'localhost'\nc.IdentityProvider.token = ''\n")
    (alone.folder / "secrets.py").write_text("raise SystemExit('the user has such a file')")
    hold = threading.Event()
    model.script(Call("add_cell", source=START_A_CHILD), Reply("Started.", hold=hold), "I recall.")
    run = alone.start("run", "work.ipynb", "remember this", "--mode", "auto")
    model.wait(2)
    (server,) = alone.servers()
    processes = family(server)
    assert "sleep" in [process.name() for process in processes]
    assert server["url"].startswith("http://127.0.0.1:")
    assert len(server["token"]) >= 48
    for process in processes:
        assert server["token"] not in str([process.cmdline(), process.environ()])
    with requests.Session() as stranger:
        stranger.trust_env = False
        assert stranger.get(f"{server['url']}api/agent/sessions").status_code == 403

    hold.set()
    words, steps = run.communicate()
    assert (run.returncode, words) == (0, "Started.\n")
    assert "ServerApp" not in steps
    assert not alone.servers()
    until(lambda: not any(map(alive, processes)))
    assert nbformat.read(alone.folder / "work.ipynb", 4).cells[-1].source == START_A_CHILD

    assert alone("run", "work.ipynb", "and now?").stdout == "I recall.\n"
    assert "remember this" in model.requests[2].text


@pytest.mark.parametrize("victim", ["command", "server"])
def test_nothing_outlives_a_kill(alone, model, victim):
    source = f"{START_A_CHILD}\nopen('began', 'w').close()\nchild.wait()"
    model.script(Call("add_cell", source=source))
    run = alone.start("run", "work.ipynb", "go", "--mode", "auto")
    until((alone.folder / "began").exists)
    processes = psutil.Process(run.pid).children(recursive=True)
    (run if victim == "command" else family(alone.servers()[0])[0]).kill()
    assert run.wait() == (-signal.SIGKILL if victim == "command" else 2)
    until(lambda: not any(map(alive, processes)))


def test_two_runs_share_one_server_until_the_last_ends(alone, model):
    holds = {"first": threading.Event(), "second": threading.Event()}

    def held(request):
        name = request.prompt.split()[-1]
        return Reply(name, hold=holds[name])

    model.script(held, held)
    runs = {name: alone.start("run", f"{name}.ipynb", name) for name in holds}
    model.wait(2)
    (server,) = alone.servers()
    process = psutil.Process(server["pid"])
    starter = next(name for name, run in runs.items() if run.pid == process.ppid())
    for name in sorted(runs, key=lambda name: name != starter):
        assert alive(process)
        holds[name].set()
        assert (runs[name].communicate()[0], runs[name].returncode) == (f"{name}\n", 0)
    assert not alone.servers()


def test_a_server_that_is_slow_to_listen_is_waited_for(alone):
    config = Path(alone.env["HOME"], ".jupyter", "jupyter_server_config.py")
    config.parent.mkdir()
    config.write_text(
        "import time, tornado.httpserver as http\n"
        "listen = http.HTTPServer.listen\n"
        "http.HTTPServer.listen = lambda *a, **k: (time.sleep(0.5), listen(*a, **k))\n"
    )
    assert "/status" in alone("run", "work.ipynb", "/help").stdout


def test_a_server_that_cannot_start_shows_its_log(alone):
    config = Path(alone.env["HOME"], ".jupyter", "jupyter_server_config.py")
    config.parent.mkdir()
    config.write_text("c.ServerApp.contents_manager_class = 'missing.Manager'\n")
    shown = alone("run", "work.ipynb", "go", code=1).stderr
    assert "did not start" in shown
    assert "missing.Manager" in shown


def test_a_provider_that_nobody_chose_gets_nothing_until_it_is_named(alone, model):
    del alone.env["JUPYTER_AGENT_RUNTIME"]
    model.script("Hello.")
    refused = alone.json("run", "work.ipynb", "go", "--mode", "auto", code=4)
    assert refused["approval"]["kind"] == "provider"
    assert not model.requests
    picked = alone("run", "work.ipynb", "go", "--runtime", "claude")
    assert picked.stdout == "Hello.\n"


def test_with_no_model_it_says_how_to_connect_one(alone):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "JUPYTER_AGENT_RUNTIME"):
        del alone.env[name]
    assert "ANTHROPIC_API_KEY" in alone("run", "work.ipynb", "go", code=1).stderr

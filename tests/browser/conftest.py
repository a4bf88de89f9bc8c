import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from .agent import Agent
from .lab import TIMEOUT_MS, Lab
from .proxy import Proxy

BUILD = Path(__file__).parents[2] / "labextension" / "build"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


# Playwright keeps an event loop running, so it must stop before another package's async tests.
@pytest.fixture(scope="package")
def browser():
    if not (program := find_chromium()):
        pytest.skip("Chromium is not on PATH. Install it, or set CHROMIUM to its path.")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture(scope="package")
def jupyter_path(tmp_path_factory):
    """A copy of this checkout's build, ahead of any installed one and safe from a rebuild."""
    assert BUILD.is_dir(), "Build the extension first: npm --prefix labextension run build"
    folder = tmp_path_factory.mktemp("jupyter")
    shutil.copytree(BUILD, folder / "labextensions" / "jupyter-agent")
    return folder


@pytest.fixture
def start_lab(browser, start_server, jupyter_path):
    """As `start_server`, with JupyterLab. `app="notebook"` gives Notebook 7."""

    def start(app="jupyterlab", env=None, **options):
        env = {"JUPYTER_PATH": str(jupyter_path), **(env or {})}
        server = start_server(app=app, env=env, **options)
        # Lab's question about its news would cover a corner of the page.
        settings = server.home / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True, exist_ok=True)
        (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
        return server

    return start


@pytest.fixture
def server(start_lab):
    return start_lab()


@pytest.fixture
def beside(request, jupyter_path):
    """`beside(package)` is the environment of a server that has this package too.

    It is installed apart, since in our own environment it would be on for every test and the demo.
    """

    def install(package):
        prefix = request.config.cache.mkdir(f"{package}-{sys.implementation.cache_tag}")
        prefix = prefix / os.environ.get("PYTEST_XDIST_WORKER", "main")
        if not (prefix / "installed").exists():
            command = ["install", "--quiet", "--no-warn-script-location", f"--prefix={prefix}"]
            subprocess.run([sys.executable, "-m", "pip", *command, package], check=True)
            (prefix / "installed").touch()
        places = {"base": str(prefix), "platbase": str(prefix)}
        return {
            "PYTHONPATH": sysconfig.get_path("purelib", vars=places),
            "JUPYTER_CONFIG_PATH": str(prefix / "etc" / "jupyter"),
            "JUPYTER_PATH": f"{jupyter_path}{os.pathsep}{prefix / 'share' / 'jupyter'}",
        }

    return install


@pytest.fixture
def collaborating(start_lab, beside):
    """A server with jupyter-collaboration on."""
    server = start_lab(env=beside("jupyter-collaboration"))
    assert server.request("GET", "documents/work.ipynb").status_code == 423
    return server


@pytest.fixture
def proxy():
    """`proxy(server)` is a new one, for `open_lab(server, via=...)`."""
    proxies = []

    def start(server):
        proxies.append(Proxy(server))
        return proxies[-1]

    yield start
    for proxy in proxies:
        proxy.close()


@pytest.fixture
def open_lab(browser):
    """Open a notebook in a new tab. The test fails if a tab met an uncaught error of ours."""
    labs = []

    def open(server, path="work.ipynb", **options):
        context = browser.new_context(viewport={"width": 1280, "height": 900})
        context.set_default_timeout(TIMEOUT_MS)
        labs.append(Lab(context.new_page(), server))
        return labs[-1].open(path, **options)

    yield open
    for lab in labs:
        lab.page.context.close()
        print(*lab.errors, sep="\n")
    ours = [error for lab in labs for error in lab.errors if "/jupyter-agent/" in error]
    # The browser itself reports a socket that closes as it opens, as when a test stops a server.
    assert not [error for error in ours if not error.startswith("WebSocket connection")]


@pytest.fixture
def agent(model):
    """`agent(server)` is a new session on `work.ipynb`."""
    return lambda server, *notebook: Agent(server, model, *notebook)


@pytest.fixture
def lab(server, open_lab):
    """A tab on `work.ipynb`, which has one empty cell, with its kernel ready."""
    server.write_notebook("work.ipynb", "")
    return open_lab(server)

import os
from pathlib import Path

import pytest
from hypothesis import settings

from .server import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("shared"):
        report.outcome = "failed"
        report.longrepr = f"A test may not skip in CI: {report.longrepr}"
    return report


@pytest.fixture
def model():
    """A model provider on loopback, which follows a script."""
    from .loopback_model import LoopbackModel

    with LoopbackModel() as model:
        yield model


@pytest.fixture
def start_server(tmp_path, model):
    """Start a server whose provider is `model`. With `runtime=None`, none is named."""
    servers = []

    def start(runtime="api", env=None, folder=tmp_path, **options):
        named = {"JUPYTER_AGENT_RUNTIME": runtime} if runtime else {}
        servers.append(Server(folder, {**model.env, **named, **(env or {})}, **options))
        return servers[-1].start()

    yield start
    for server in servers:
        server.stop()
        print(server.log)


@pytest.fixture
def server(start_server):
    return start_server()

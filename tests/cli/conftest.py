import pytest

from ..loopback_model import LoopbackModel
from ..server import Server, clean_environment
from .command import Command


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Not the `common` server, since these tests leave files in the root."""
    with LoopbackModel() as model:
        env = {**model.env, "JUPYTER_AGENT_RUNTIME": "api"}
        server = Server(tmp_path_factory.mktemp("cli"), env).start()
        yield server, model
        server.stop()


@pytest.fixture
def lab(shared):
    """The user's running server. A module's tests share it, and each finds it with no sessions."""
    server, model = shared
    yield server
    for session in server.api("GET", "sessions")["sessions"]:
        server.api("DELETE", f"sessions/{session['id']}")
    model.reset()


@pytest.fixture
def provider(shared, lab):
    """The model behind `lab`."""
    return shared[1]


@pytest.fixture
def agent(lab):
    """The command, in the root of `lab`."""
    command = Command(lab.root, lab.env)
    yield command
    command.close()


@pytest.fixture
def alone(tmp_path, model):
    """The command, where no server is running."""
    (tmp_path / "project").mkdir()
    env = {**clean_environment(tmp_path / "home"), **model.env, "JUPYTER_AGENT_RUNTIME": "api"}
    command = Command(tmp_path / "project", env)
    yield command
    command.close()

import pytest

from ..server import clean_environment
from ..work import server_and_model
from .command import Command


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Not the `common` server, since these tests leave files in the root."""
    with server_and_model(tmp_path_factory.mktemp("cli")) as both:
        yield both


@pytest.fixture
def lab(shared):
    """The user's running server. A module's tests share it, and each finds it with no sessions."""
    server, model = shared
    yield server
    server.clear()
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

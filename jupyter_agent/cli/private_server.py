"""A server for `run` when none holds the notebook. It lasts as long as some `run` uses it.

The system releases a file lock however its holder ends, so three locks for each root do the work:

- `users` is shared by the runs. The server waits to have it alone, and then stops.
- `server` is held by the server for its whole life.
- `door` is held by a run that arrives or leaves, so that those happen one at a time.
"""

import contextlib
import hashlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from jupyter_core.paths import jupyter_runtime_dir

from ..client import Client, NoServer, discovery
from .exits import Failure
from .terminal import stderr

if sys.platform != "win32":
    import fcntl

_START_SECONDS = 120
_STOP_SECONDS = 20
_PAGES = ("jupyterlab", "notebook", "notebook_shim", "jupyter_lsp", "jupyter_server_terminals")


@contextlib.contextmanager
def server_for(notebook: Path) -> Iterator[Client]:
    """A client whose server holds the notebook, once no other `run` is working on that."""
    if sys.platform == "win32":
        yield Client(folder=notebook.parent)
        return
    with _open(notebook.resolve(), "notebook") as lock:
        if not _try(lock, fcntl.LOCK_EX):
            stderr().line(f"Waiting for another run on {notebook.name} to end…", "dim")
            fcntl.flock(lock, fcntl.LOCK_EX)
        with contextlib.ExitStack() as stack:
            named = os.environ.get("JUPYTER_SERVER_URL")
            while not (named or _arrive(notebook.parent, stack)):
                stack.close()
            yield Client(folder=notebook.parent)


def _arrive(folder: Path, stack: contextlib.ExitStack) -> bool:
    """Become a user of the folder's server. False if another one has taken the folder since."""
    here = Path.cwd()
    root = _root_of_holder(folder) or (here if folder.is_relative_to(here) else folder)
    root = root.resolve()
    if not root.is_dir():
        raise Failure(f"There is no folder {root}.")
    with _open(root, "door") as door:
        fcntl.flock(door, fcntl.LOCK_EX)
        users = stack.enter_context(_open(root, "users"))
        fcntl.flock(users, fcntl.LOCK_SH)  # This waits out a server that is stopping.
        stack.callback(_leave, root, users)
        if holder := _root_of_holder(folder):
            return holder == root
        _start(root)
        return True


def _leave(root: Path, users: BinaryIO) -> None:
    """The last one out waits for the server to end. The user's own server holds no lock."""
    with _open(root, "door") as door, _open(root, "server") as server:
        fcntl.flock(door, fcntl.LOCK_EX)
        fcntl.flock(users, fcntl.LOCK_UN)
        others = not _try(users, fcntl.LOCK_EX) and _try(users, fcntl.LOCK_SH)
        fcntl.flock(users, fcntl.LOCK_UN)
        if not others:
            fcntl.flock(server, fcntl.LOCK_SH)


def _root_of_holder(folder: Path) -> Path | None:
    try:
        return discovery.holder(folder).root
    except NoServer:
        return None


def _start(root: Path) -> None:
    if os.isatty(2):
        stderr().line("Starting a private Jupyter server…", "dim")
    with tempfile.TemporaryFile() as log:
        # -P, or a file in the user's folder could stand in for a module of the server's.
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        deadline = time.monotonic() + _START_SECONDS
        try:
            while process.poll() is None and time.monotonic() < deadline:
                if any(server.pid == process.pid for server in discovery.running()):
                    return
                time.sleep(0.02)
        except KeyboardInterrupt:
            process.kill()
            raise
        process.kill()
        log.seek(0)
        tail = log.read()[-8000:].decode(errors="replace").strip()
        raise Failure(f"The private Jupyter server did not start. Its log ends:\n{tail}")


def serve() -> None:
    """The server's process. Its root is the current folder."""
    import secrets

    root = Path.cwd()
    with _open(root, "server") as server_file, _open(root, "users") as users_file:
        # Never closed: the locks must last until the process has ended.
        server, users = os.dup(server_file.fileno()), os.dup(users_file.fileno())
    fcntl.flock(server, fcntl.LOCK_EX)
    threading.Thread(target=_stop_when_unused, args=(users,), daemon=True).start()

    from jupyter_server.serverapp import ServerApp

    # As arguments they outrank the user's configuration. They are on no process's command line.
    ServerApp.launch_instance(
        [
            *("--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root", "--log-level=WARN"),
            *("--ServerApp.sock=", "--ServerApp.certfile=", "--ServerApp.keyfile="),
            "--ServerApp.no_browser_open_file=True",
            "--ServerApp.shutdown_no_activity_timeout=0",
            f"--ServerApp.root_dir={root}",
            f"--IdentityProvider.token=t{secrets.token_hex(24)}",
            "--ServerApp.jpserver_extensions=jupyter_agent=True",
            *(f"--ServerApp.jpserver_extensions={name}=False" for name in _PAGES),
        ]
    )


def _stop_when_unused(users: int) -> None:
    import signal

    fcntl.flock(users, fcntl.LOCK_EX)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_STOP_SECONDS)
    os._exit(1)  # Kernels and agents end by themselves when the server is gone.


def _open(path: Path, name: str) -> BinaryIO:
    folder = Path(jupyter_runtime_dir()) / "agent-runs"
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return (folder / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:24]}.{name}").open("a+b")


def _try(file: BinaryIO, how: int) -> bool:
    try:
        fcntl.flock(file, how | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True

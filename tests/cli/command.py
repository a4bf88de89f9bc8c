"""`jupyter agent` as a user runs it: a process of its own, on pipes or on a terminal."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

import pexpect
import psutil

SCRIPT = str(Path(sys.executable).parent / "jupyter-agent")


class Command:
    def __init__(self, folder, env):
        self.folder = folder
        # The token must be found, not given.
        self.env = {name: value for name, value in env.items() if name != "JUPYTER_TOKEN"}
        self._started = contextlib.ExitStack()

    def __call__(self, *words, code=0, input=b"", cwd=None, env=None):
        done = subprocess.run(
            [SCRIPT, *words],
            input=input,
            capture_output=True,
            cwd=cwd or self.folder,
            env=self.env | (env or {}),
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == code, done.stdout + done.stderr
        assert 'jupyter_agent/cli/__init__.py", line' not in done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def start(self, *words):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [SCRIPT, *words], cwd=self.folder, env=self.env, text=True, **pipes
        )
        self._started.callback(_end, process)
        return process

    def terminal(self, *words):
        env = self.env | {"NO_COLOR": "1"}
        terminal = Terminal(
            SCRIPT, list(words), cwd=self.folder, env=env, encoding="utf-8", timeout=90
        )
        self._started.callback(terminal.close, force=True)
        return terminal

    def servers(self):
        """What the runtime folder says of each server."""
        files = Path(self.env["JUPYTER_RUNTIME_DIR"]).glob("jpserver-*.json")
        return [json.loads(file.read_text()) for file in files]

    def close(self):
        self._started.close()


class Terminal(pexpect.spawn):
    def until(self, text):
        """All that is shown up to this text."""
        self.expect_exact(text)
        return self.before

    def finish(self):
        """The exit code. What was shown last is in `before`."""
        self.expect(pexpect.EOF)
        return self.wait()


def _end(process):
    """Print what it said last, for the report of a test that failed."""
    process.terminate()
    if not process.stdout.closed:
        print(*process.communicate())


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False

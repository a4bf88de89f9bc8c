"""What we add to a server, and what a CLI verb takes: `python -m benchmarks.footprint`."""

import statistics
import subprocess
import sys
import tempfile
import time

import psutil

from tests.server import Server

from .steps import print_table

REPEATS = 7
OFF = ["--ServerApp.jpserver_extensions=jupyter_agent=False"]


def start(folder, args):
    started = time.perf_counter()
    server = Server(folder, args=args, app="jupyterlab").start()
    seconds = time.perf_counter() - started
    memory = psutil.Process(server.process.pid).memory_info().rss
    server.stop()
    return seconds, memory


def list_sessions(server):
    started = time.perf_counter()
    command = [sys.executable, "-m", "jupyter_agent.cli", "ls"]
    subprocess.run(command, cwd=server.root, env=server.env, check=True, capture_output=True)
    return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as folder:
        pairs = [(start(folder, OFF), start(folder, [])) for _ in range(REPEATS)]
        server = Server(folder).start()
        try:
            server.session()
            verb = statistics.median(list_sessions(server) for _ in range(REPEATS))
        finally:
            server.stop()
    columns = {
        name: {
            "Server start, ms": 1000 * statistics.median(seconds for seconds, _ in runs),
            "Server memory, MB": statistics.median(memory for _, memory in runs) / 1e6,
        }
        for name, runs in zip(("Without", "With"), zip(*pairs, strict=True), strict=True)
    }
    print_table(columns)
    print(f"\n`jupyter-agent ls`, as a whole process: {1000 * verb:.0f} ms")


if __name__ == "__main__":
    main()

"""How steps grow with the notebook, and how long the server stalls: `python -m benchmarks.sizes`.

The large notebook has 1,000 cells and 200 PNGs, in 20 MB. A second connection asks for Jupyter's
own `/api/status` all the while, and its slowest answer shows how long the event loop was held.
"""

import base64
import contextlib
import io
import random
import statistics
import tempfile
import threading
import time

import nbformat
import requests
from PIL import Image

from tests.loopback_model import Call, LoopbackModel
from tests.server import Server

from .steps import play, print_table

REPEATS = 10


def cells(count):
    noise = random.Random(0)
    for number in range(count):
        cell = nbformat.v4.new_code_cell(f"x{number} = {number}\nx{number} * 2", id=f"c{number}")
        if number % 5 == 4 and count > 100:
            picture = io.BytesIO()
            Image.frombytes("RGB", (158, 158), noise.randbytes(158 * 158 * 3)).save(picture, "PNG")
            data = {"image/png": base64.b64encode(picture.getvalue()).decode()}
            cell.outputs = [nbformat.v4.new_output("display_data", data)]
        yield cell


@contextlib.contextmanager
def watching(server):
    waits, done = [], threading.Event()

    def watch():
        with requests.Session() as http:
            http.trust_env = False
            while not done.wait(0.02):
                started = time.perf_counter()
                http.get(f"{server.url}api/status", headers=server.http.headers).raise_for_status()
                waits.append(time.perf_counter() - started)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield waits
    finally:
        done.set()
        watcher.join()


def measure(server, model, count):
    path = f"{count}.ipynb"
    server.write_notebook(path, *cells(count))
    flood = "print(('x' * 99 + '\\n') * 500_000)"
    kinds = {
        "Read the outline": lambda n: Call("read_notebook"),
        "Read a cell": lambda n: Call("read_notebook", cells=[f"c{n % 4}"]),
        "Edit a cell": lambda n: Call("edit_cell", cell="c1", source=f"y = {n}", run=False),
        "Add, run and read a cell": lambda n: Call("add_cell", source=f"{n} + 1"),
    }
    figures = {"File, MB": (server.root / path).stat().st_size / 1e6}
    with watching(server) as waits:
        started = time.perf_counter()
        session = server.session(path, mode="auto")
        figures["Open, ms"] = 1000 * (time.perf_counter() - started)
        play(session, model, [Call("run_code", code="0")])
        for name, call in kinds.items():
            session.run("/new")
            steps, _, _ = play(session, model, [call(n) for n in range(REPEATS)])
            figures[f"{name}, ms"] = 1000 * statistics.median(steps)
        figures["Last reply to the turn's end, with the save, ms"] = 1000 * (
            time.perf_counter() - model.requests[-1].replied_at
        )
    figures["Slowest /api/status meanwhile, ms"] = 1000 * max(waits)
    (step,), (result,), _ = play(session, model, [Call("add_cell", source=flood)])
    return figures | {
        "Print 50 MB, ms": 1000 * step,
        "Of which the model gets, bytes": len(result.text),
    }


def main():
    with tempfile.TemporaryDirectory() as folder, LoopbackModel() as model:
        server = Server(folder, {**model.env, "JUPYTER_AGENT_RUNTIME": "api"}).start()
        try:
            play(server.session(mode="auto"), model, [Call("read_notebook")])
            print_table({f"{count:,} cells": measure(server, model, count) for count in (10, 1000)})
        finally:
            server.stop()


if __name__ == "__main__":
    main()

"""How soon the page shows things: `python -m benchmarks.browser`. Build the extension first.

A paint is timed from the model's reply to the end of the first frame that holds it, so it includes
the runtime, the server, the socket and the page. It exits 1 if a goal is missed.
"""

import contextlib
import shutil
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.card import LOAD
from tests.browser.conftest import BUILD, FLAGS, find_chromium
from tests.browser.lab import TIMEOUT_MS, Lab
from tests.loopback_model import Call, LoopbackModel, Reply
from tests.server import Server

from .sizes import cells
from .steps import print_table

REPEATS, OPENINGS, SAVES, EVENTS = 15, 3, 5, 5000
PAINT_MS, OPENING_MS = 50, 300
PANEL, CARD = "#jupyter-agent-panel [role=log]", ".jp-Agent-card [role=log]"
NEW_CELL = '.jp-Cell[data-windowed-list-index="1"] .cm-content'
LOOK = Call("read_notebook", cells=["c0"])
ANSWER = "The **mean** is `3.9`, and:\n\n- one group stands out\n- the rest agree\n\n"
TURNS = {
    "One long turn": [Reply(ANSWER, [LOOK] * 100)] * (EVENTS // 200),  # a step makes two events
    "Many turns": [Reply(ANSWER, [LOOK] * 3)],
}
# A message that is posted during a frame arrives after its paint.
STOPWATCH = """void (window.painted = new Promise(resolve => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(Date.now());
    window.stop_watch = () => (port2.postMessage(0), false);
}))"""
OPEN_PANEL = "[Date.now(), app.commands.execute('jupyter-agent:open-panel')][0]"
IDLE = "new Promise(resolve => setTimeout(() => requestIdleCallback(resolve), 200))"


@contextlib.contextmanager
def tab(browser, server, path):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(5 * TIMEOUT_MS)
        lab = Lab(context.new_page(), server).open(path)
        # Lab draws a long notebook in idle time, in slices that would be measured too.
        lab.wait("panel.content.widgets.every(cell => !cell.isPlaceholder())")
        yield lab


def watch(lab, selector, text):
    """Once the page is idle, make `window.painted` a promise of when this text shows."""
    lab.evaluate(IDLE)
    lab.evaluate(STOPWATCH)
    shown = f"document.querySelector({selector!r})?.textContent.includes({text!r})"
    lab.each_frame(f"!{shown} || stop_watch()")


def paints(lab, model, start, selector, reply):
    """The median milliseconds from a reply to its paint, over the steps of one turn."""
    first, sent, times = len(model.requests), [], []
    gates = [(threading.Event(), threading.Event()) for _ in range(REPEATS)]

    def step(request):
        go, painted = gates[number := len(sent)]
        go.wait()
        sent.append(time.time())
        return reply(f"word{first + number}x", painted)

    model.script(*[step] * REPEATS, "Done.")
    start()
    for number, (go, painted) in enumerate(gates):
        model.wait(first + number + 1)
        watch(lab, selector, f"word{first + number}x")
        go.set()
        times.append(lab.evaluate("window.painted") - 1000 * sent[-1])
        painted.set()
    model.wait(first + REPEATS + 1)
    return statistics.median(times)


def insertions(lab):
    """The part of an agent's cell that is Lab's and the browser's, and that we cannot shorten."""
    insert = "panel.model.sharedModel.insertCell(1, {cell_type: 'code', source: arg})"
    times = []
    for number in range(REPEATS):
        watch(lab, NEW_CELL, source := f"own{number} = 1")
        began = lab.evaluate(f"[Date.now(), {insert}][0]", source)
        times.append(lab.evaluate("window.painted") - began)
    return float(statistics.median(times))


def token(word, painted):
    return Reply(f"{word} ", [LOOK], hold=painted)


def cell(word, _):
    return Call("add_cell", source=f"{word} = 1", after="c0")


def measure_paints(browser, server, model, count):
    path = f"{count}.ipynb"
    server.write_notebook(path, LOAD, "%%agent\nlook", *list(cells(count))[2:])
    with tab(browser, server, path) as lab:
        lab.run(0)
        figures = {"Token in a card, ms": paints(lab, model, lambda: lab.run(1), CARD, token)}
        session = server.session(path)
        lab.command("jupyter-agent:open-panel", session=session.id)
        figures["Token in the panel, ms"] = paints(
            lab, model, lambda: session.send("go"), PANEL, token
        )
        figures["Agent's cell, ms"] = paints(lab, model, lambda: session.send("go"), NEW_CELL, cell)
        figures["Lab's own insert, with no agent, ms"] = insertions(lab)
    return figures


def measure_opening(browser, server, model, path, steps):
    """Real turns make the session, and each opening is a page's first."""
    server.write_notebook(path, "1")
    session = server.session(path)
    while len(session.events) < EVENTS:
        if len(session.seen("turn.finished")) % 20 == 19:
            session.run("/new")  # or each request would grow, and take longer to make
        model.script(*steps, f"{ANSWER}{(last := f'End {len(session.events)}.')}")
        assert session.run()["status"] == "done"
    times = []
    for _ in range(OPENINGS):
        with tab(browser, server, path) as lab:
            watch(lab, PANEL, last)
            began = lab.evaluate(OPEN_PANEL)
            times.append(lab.evaluate("window.painted") - began)
    return {
        "Events": len(session.events),
        "Turns": len(session.seen("turn.finished")),
        "Open in the panel, ms": float(statistics.median(times)),
    }


def measure_saving(browser, servers):
    """The servers' saves alternate, so that both meet the same machine."""
    path, labs, times = "untouched.ipynb", {}, {name: [] for name in servers}
    with contextlib.ExitStack() as tabs:
        for name, server in servers.items():
            server.write_notebook(path, *cells(1000))
            labs[name] = tabs.enter_context(tab(browser, server, path))
        for name, lab in [*labs.items()] * SAVES:
            lab.type(0, "0")
            lab.evaluate(IDLE)
            started = time.perf_counter()
            lab.save()
            times[name].append(time.perf_counter() - started)
    return {
        name: {
            "File, MB": (server.root / path).stat().st_size / 1e6,
            "Save an untouched notebook, ms": 1000 * statistics.median(times[name]),
        }
        for name, server in servers.items()
    }


@contextlib.contextmanager
def serving(folder, model, *args):
    shutil.copytree(BUILD, folder / "labextensions" / "jupyter-agent")
    env = {**model.env, "JUPYTER_AGENT_RUNTIME": "api", "JUPYTER_PATH": str(folder)}
    server = Server(folder, env, args, app="jupyterlab").start()
    try:
        yield server
    finally:
        server.stop()


def compare_saving(folder, browser, model, ours):
    with serving(folder, model, "--ServerApp.jpserver_extensions=jupyter_agent=False") as stock:
        config = stock.home / ".jupyter" / "labconfig"
        config.mkdir(parents=True)
        (config / "page_config.json").write_text('{"disabledExtensions": {"jupyter-agent": true}}')
        return measure_saving(browser, {"Jupyter Agent": ours, "Stock JupyterLab": stock})


def measure(folder, browser, model):
    options = "--AgentApp.mode=auto", "--AgentApp.step_limit=9999"
    with serving(folder / "ours", model, *options) as ours:
        yield {f"{n:,} cells": measure_paints(browser, ours, model, n) for n in (10, 1000)}
        yield {
            name: measure_opening(browser, ours, model, f"{name}.ipynb", steps)
            for name, steps in TURNS.items()
        }
        yield compare_saving(folder / "stock", browser, model, ours)


def main():
    goals = dict.fromkeys(["Token in a card, ms", "Token in the panel, ms"], PAINT_MS)
    goals |= {"Agent's cell, ms": PAINT_MS, "Open in the panel, ms": OPENING_MS}
    missed = []
    with tempfile.TemporaryDirectory() as folder, LoopbackModel() as model, sync_playwright() as p:
        browser = p.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        for columns in measure(Path(folder), browser, model):
            print_table(columns)
            print(flush=True)
            missed += [
                f"{name}: {row} is over {most}"
                for name, column in columns.items()
                for row, most in goals.items()
                if column.get(row, 0) > most
            ]
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main()

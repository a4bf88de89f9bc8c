"""How fast the panel opens a long session and paints a token: `python -m benchmarks.panel`.

Each session has 5,000 events, copied into the log from a real turn. Opening is timed from the
command until the last words are painted. A token is timed from its entry in the server's log until
it is painted, beside a notebook of 1,000 cells. Times are in milliseconds.
"""

import contextlib
import json
import sqlite3
import statistics

from playwright.sync_api import expect

from scripts.screenshot.studio import open_studio
from tests.browser.panel import Panel
from tests.loopback_model import Call, Reply

from .steps import print_table

EVENTS, OPENINGS, TOKENS = 5000, 7, 100
PARAGRAPH = "The **price** rises with `carat`, and much less with the cut of the stone.\n\n"
CODE = "price = diamonds.groupby('cut').price.median()  # by grade\n"

# A message that is posted in a frame arrives once that frame has been painted.
WATCH = """() => {
    const painted = () => new Promise(resolve => requestAnimationFrame(() => {
        const {port1, port2} = new MessageChannel();
        port1.onmessage = resolve;
        port2.postMessage(0);
    }));
    const last = () => document.querySelector('.jp-Agent-exchange:last-child');
    window.shown = async words => {
        do await painted(); while (!last()?.textContent.includes(words));
    };
    window.delays = [];
    const time = async ({text, time}) => {
        const tail = () => [...last().children].findLast(row => row.matches('.jp-Agent-markdown'));
        await null;  // the page hears of it first
        do await painted(); while (!tail()?.lastChild?.textContent.includes(text.trim()));
        delays.push(Date.now() - Date.parse(time));
    };
    const parse = JSON.parse;
    JSON.parse = (...given) => {
        const value = parse(...given);
        if (value?.type === 'text' && /^ w\\d+_/.test(value.text)) time(value);
        return value;
    };
}"""
OPEN = """async ([session, words]) => {
    const began = performance.now();
    await jupyterapp.commands.execute('jupyter-agent:open-panel', {session});
    await shown(words);
    return performance.now() - began;
}"""


class Dripping(Reply):
    """Its text comes at once, and then a word at a time."""

    def pieces(self):
        return [self.text, *(f" w{number}_" for number in range(TOKENS))]


def shapes(real):
    """Logs as lists of turns, from the events of a real turn with one step."""
    first = {event["type"]: event for event in reversed(real)}

    def text(words):
        return [{**first["text"], "text": word} for word in words]

    def step(number):
        return [{**first[type], "call": f"{number}"} for type in ("tool.started", "tool.finished")]

    words = [word + " " for word in PARAGRAPH.split(" ")]
    said = [*words[:-1], words[-1].rstrip(" ")]
    return {
        "500 turns": [[*text(said[:3]), *step(0), first["usage"]]] * (EVENTS // 10),
        "One turn of steps": [
            [e for n in range(EVENTS // 3) for e in (*text([PARAGRAPH]), *step(n))]
        ],
        "One answer": [text(said * (EVENTS // len(said) + 1))],
    }, first


def fill(server, session, name, turns, first):
    (path,) = server.home.rglob("agent.db")
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        for number, events in enumerate(turns):
            turn = f"{session}-{number}"
            ending = {**first["text"], "text": f"End of {name} {number}."}
            opening = [first["turn.queued"], first["turn.started"]]
            for event in [*opening, *events, ending, first["turn.finished"]]:
                body = {k: v for k, v in event.items() if k != "seq"} | {
                    "session": session,
                    "turn": turn,
                }
                database.execute(
                    "INSERT INTO events (session, turn, type, body) VALUES (?, ?, ?, ?)",
                    (session, turn, event["type"], json.dumps(body)),
                )


def token_delays(panel, model, head):
    model.script(Dripping(head, pause=0.04))
    panel.say("go on")
    # Playwright's own search of a large page would be measured too.
    panel.page.wait_for_function(f"delays.length >= {TOKENS * 0.8}", polling=500)
    panel.page.wait_for_timeout(1500)
    expect(panel.status).to_have_text("")
    delays = panel.page.evaluate("delays.splice(0)")
    return float(statistics.median(delays)), statistics.quantiles(delays, n=20)[-1]


def main():
    with open_studio() as studio:
        model = studio.model
        server = studio.serve({**model.env, "JUPYTER_AGENT_RUNTIME": "api"})
        server.write_notebook("work.ipynb", *(f"x{number} = {number}" for number in range(1000)))
        model.script(Reply("Looking.", [Call("run_code", code=CODE * 3)]), "Done.")
        real = server.session(mode="auto")
        real.run()
        logs, first = shapes(real.events)
        sessions = {name: server.session(name=name).id for name in logs}
        real.run("/status")
        server.stop()
        for name, turns in logs.items():
            fill(server, sessions[name], name, turns, first)
        server.start()

        lab = studio.open(server, "work.ipynb")
        panel = Panel(lab).open()
        panel.shows("Looking.")
        # Lab draws a long notebook's cells in idle time, in slices of up to 50 ms.
        drawn = "jupyterapp.shell.currentWidget.content.widgets.every(c => !c.isPlaceholder())"
        lab.page.wait_for_function(drawn, polling=1000, timeout=600_000)
        lab.page.evaluate(WATCH)
        heads = ["Short.", "```python\n" + CODE * 200 + "#", PARAGRAPH * 400 + "Long."]
        columns = {}
        for (name, turns), head in zip(logs.items(), heads, strict=True):
            times = []
            for _ in range(OPENINGS):
                lab.page.evaluate(OPEN, [real.id, "Mode:"])
                times.append(lab.page.evaluate(OPEN, [sessions[name], f"{name} {len(turns) - 1}."]))
            median, slow = token_delays(panel, model, head)
            columns[name] = {
                "Open, median": statistics.median(times),
                "Open, slowest": max(times),
                "Characters before the tokens": len(head),
                "Token, median": median,
                "Token, 95th percentile": slow,
            }
        print_table(columns)


if __name__ == "__main__":
    main()

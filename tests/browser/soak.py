"""Two users, an agent, a bad network and a server that dies, all drawn from one seed."""

import json
import random
import re
from collections import Counter
from pathlib import Path

from ..loopback_model import Call
from .ledger import SHARED, WRITERS, Ledger, markers, new_source

SCRIPT = Path(__file__).with_name("soak.js").read_text()
FEWEST_CELLS = 8
# Out of 500 steps. They are dealt like cards, so that every seed has its share of each.
EDITS = {"type": 150, "share": 20, "insert": 30, "delete": 22, "move": 35, "retype": 20}
EDITS |= {"attach": 22, "metadata": 25, "run": 20, "agent": 40, "reload": 4}
MISHAPS = {"save": 60, "lose": 12, "disconnect": 10, "reconnect": 26, "restart": 1, "kill": 3}


class User:
    def __init__(self, name, lab, proxy, dialogs):
        self.name, self.lab, self.proxy = name, lab, proxy
        lab.page.expose_function("reportDialog", lambda text: dialogs.append(text))
        lab.page.add_script_tag(content=SCRIPT)

    def reconnect(self):
        self.proxy.come_up()
        self.lab.evaluate("void window.dispatchEvent(new Event('online'))")

    def save(self):
        """Until it works: a connection that was just cut may still fail one."""
        self.reconnect()
        if not self.lab.evaluate("panel.model.collaborative"):
            self.lab.until(lambda: self.lab.evaluate("panel.context.save().then(() => 1, () => 0)"))


class Soak:
    def __init__(self, seed, server, model, open_lab, proxy):
        self.random, self.ledger = random.Random(seed), Ledger()
        self.server, self.model = server, model
        names = [self.ledger.marker() for _ in range(FEWEST_CELLS + 2)]
        server.write_notebook("work.ipynb", *map(new_source, names))
        for name in names:
            self.ledger.add("file", name)
        self.dialogs, self.done, self.session = [], Counter(), None
        self.users = [
            User(name, open_lab(server, via=via), via, self.dialogs)
            for name, via in zip(WRITERS, [proxy(server), proxy(server)], strict=False)
        ]

    def deal(self, steps, deck):
        cards = [what for what, count in deck.items() for _ in range(-(-count * steps // 500))]
        self.random.shuffle(cards)
        return cards

    def step(self, what):
        user = self.random.choice(self.users)
        draw = {"place": self.random.random(), "flip": self.random.random() < 0.5}
        special = getattr(self, f"_{what}", None)
        special(user, **draw) if special else self._edit(what, user, **draw)
        self.done[what] += 1

    def finish(self):
        """The file, once the agent has finished and both users have saved."""
        self.await_agent()
        for user in self.users * 2:
            user.save()
        return self.server.read_notebook()

    def await_agent(self):
        if self.session:
            self.users[0].lab.until(lambda: self.session.state["status"] != "working")

    def _edit(self, what, user, **draw):
        if what == "delete" and len(user.lab.sources) <= FEWEST_CELLS:
            what = "insert"
        marker, line = self.ledger.marker(), SHARED if what == "share" else user.name
        step = {"what": "type" if what == "share" else what, "marker": marker, "line": line}
        found = user.lab.evaluate("soak(arg)", {**step, **draw, "source": new_source(marker)})
        if what == "insert":
            self.ledger.add(user.name, marker)
        elif what == "metadata":
            owner = self.ledger if draw["flip"] else self.ledger.cells[markers(found["source"])[0]]
            owner.keys.append(marker)
        elif what not in ("move", "run"):
            kind = "delete" if what == "delete" else found.get("kind") or "text"
            self.ledger.note(user.name, marker, found["source"], line=line, kind=kind)

    def _save(self, user, **_):
        user.lab.evaluate("void panel.context.save().catch(() => {})")

    def _disconnect(self, user, **_):
        user.proxy.go_down()

    def _lose(self, user, place, **_):
        user.proxy.loses = "answer" if place < 0.7 else "request"
        self._save(user)

    def _reconnect(self, user, **_):
        next((other for other in self.users if other.proxy.is_down), user).reconnect()

    def _reload(self, user, **_):
        """Lab warns before it drops unsaved work, so a tab that it calls clean must be."""
        user.reconnect()
        if user.lab.dirty:
            user.save()
        user.lab.page.reload()
        user.lab.ready(kernel=False).page.add_script_tag(content=SCRIPT)

    def _restart(self, _user, **_):
        self.server.stop()
        self._start()

    def _kill(self, user, **_):
        self._save(user)
        self.server.kill()
        self._start()

    def _start(self):
        self.server.start()
        for user in self.users:
            user.lab.evaluate("void window.dispatchEvent(new Event('online'))")

    def _agent(self, user, **_):
        """A turn of three changes, which goes on while the users do."""
        self.await_agent()
        self.session = self.session or self.server.session(mode="auto")
        self._unsure = []
        ids, steps = [cell["id"] for cell in user.lab.cells], []
        for _ in range(3):
            kinds = ["agent"] * 4 + [SHARED, "add", "move", "move", "run", "delete"]
            what = self.random.choice(kinds)
            cell, other = (ids[int(self.random.random() * len(ids))] for _ in range(2))
            what = "add" if what == "delete" and len(ids) <= FEWEST_CELLS else what
            steps += self._change(what, cell, other, runs=self.random.random() < 0.3)
        self.model.reset()
        self.model.script(*steps, lambda request: self._note(request) or "Done.")
        self.session.send("go")

    def _change(self, what, cell, other, runs):
        """Two steps of the model's script: read a cell, and change it if it is there."""
        marker, edits = self.ledger.marker(), self._unsure

        def act(request):
            read = re.search(r"'m\d+'\n(# \w+:.*\n?)+", request.result.text)
            if what == "add":
                edits.append(self.ledger.add("agent", marker, is_sure=False))
                return Call("add_cell", source=new_source(marker), after=other, run=runs)
            if what == "move":
                return Call("move_cell", cell=cell, after=other)
            if what == "run" or not read:
                return Call("run_cells", cells=[cell])
            how = {"kind": "delete"} if what == "delete" else {"line": what}
            edits.append(self.ledger.note("agent", marker, read[0], is_sure=False, **how))
            if what == "delete":
                return Call("delete_cell", cell=cell)
            old = f"# {what}:"
            return Call("edit_cell", cell=cell, old=old, new=f"{old} {marker}", run=runs)

        return [lambda request: self._note(request) or Call("read_notebook", cells=[cell]), act]

    def _note(self, request):
        """The result says whether the agent's last edit was made."""
        if self._unsure:
            edit = self._unsure.pop()
            edit.is_sure = request.result.text.startswith(("Added", "Edited", "Deleted"))
            self.done["agent's change"] += edit.is_sure


def as_saved(cells):
    """Lab's cells or the file's, without what only one of the two records."""
    plain = json.loads(json.dumps(cells))
    for cell in plain:
        cell["metadata"].pop("trusted", None)
        cell["attachments"] = cell.get("attachments") or {}
    return plain

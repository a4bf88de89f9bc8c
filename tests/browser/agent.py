"""An agent that makes the tool calls that a test gives it, and asks nothing."""

from ..loopback_model import Call


def edit(cell, source):
    return Call("edit_cell", cell=cell, source=source, run=False)


def add(source, **more):
    return Call("add_cell", source=source, **{"run": False, **more})


class Agent:
    def __init__(self, server, model, notebook="work.ipynb"):
        self.model = model
        self.session = server.session(notebook, mode="auto")

    def starts(self, *calls):
        self.model.script(*calls, "Done.")
        self.session.send("go")
        return self.session

    def does(self, *calls):
        """Returns the last call's result, as the model got it."""
        assert self.starts(*calls).next("turn.finished")["status"] == "done"
        assert not [step for step in self.session.seen("tool.finished") if step["status"] != "ok"]
        return self.model.requests[-1].result.text

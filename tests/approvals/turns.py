"""Starting a turn that will ask, and seeing how its steps ended."""


def begin(work, *calls, mode="ask", cells=("a = 1",)):
    work.model.script(*calls, "Done.")
    session = work.start(*cells, mode=mode)
    session.send("go")
    return session


def statuses(session):
    session.next("turn.finished")
    return [step["status"] for step in session.seen("tool.finished")]


def pending(session):
    return session.next("approval.requested")["approval"]


def answer(server, request, decision="approve", user=None, **more):
    """The response, whatever its status. `user` needs the server of `tests.web.users`."""
    return server.http.post(
        f"{server.url}api/agent/approvals/{request['id']}",
        json={"decision": decision, **more},
        headers={"X-User": user} if user else {},
    )


def audit(session, *fields):
    entries = session.server.api("GET", "audit", session=session.id)["entries"]
    return [tuple(entry[field] for field in fields) for entry in reversed(entries)]

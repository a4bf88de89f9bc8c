"""A whole session, as Markdown or JSON."""

import asyncio
import json

from ..errors import AgentError
from ..store.events import Event, EventLog
from . import history
from .manager import Sessions

FORMATS = {"markdown": ("md", "text/markdown"), "json": ("json", "application/json")}


async def export(sessions: Sessions, events: EventLog, id: str, format: str) -> str:
    if format not in FORMATS:
        raise AgentError(f"There is no format {format!r}. The formats: {', '.join(FORMATS)}.")
    session = sessions.get(id)
    logged: list[Event] = []
    while page := events.page(logged[-1]["seq"] if logged else 0, id):
        logged += page
        await asyncio.sleep(0)
    if format == "json":
        whole = {"session": sessions.describe(session), "events": logged}
        return await asyncio.to_thread(json.dumps, whole, indent=1)
    facts = {"Notebook": session.notebook, "Runtime": session.runtime, "Model": session.model}
    head = "".join(f"- {label}: {value}\n" for label, value in facts.items() if value)
    title = " ".join((session.name or f"Session {id}").split())
    return f"# {title}\n\n{head}\n{await asyncio.to_thread(history.markdown, logged)}"

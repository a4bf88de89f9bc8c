"""Events and requests as a person reads them."""

import difflib
import shutil
from collections.abc import Iterator

from ..client import Approval, Event
from .terminal import Output, Style, visible

_CODE_LINES = 8
_RESULT_LINES = 6
_SIGNS: dict[str, Style] = {"+": "green", "-": "red"}
_OUTCOMES: dict[str, tuple[str, Style]] = {
    "ok": ("✓", "green"),
    "error": ("✗", "red"),
    "denied": ("✗", "yellow"),
    "interrupted": ("■", "yellow"),
}


def show_request(out: Output, request: Approval) -> None:
    """All of it: nothing that would be approved is cut or hidden."""
    out.write("? ", "yellow")
    out.write(visible(request["title"]), "bold")
    out.line(_place(request["path"] or request["notebook"]), "dim")
    for line, style in _code(request["code"], request["before"]):
        out.write("  │ ", "dim")
        out.line(line, style)
    if request["caution"]:
        out.line(f"  ! {visible(request['caution'])}", "yellow")


def _place(path: str | None) -> str:
    return f"  {visible(path)}" if path else ""


def _code(code: str, before: str | None) -> Iterator[tuple[str, Style]]:
    """The lines, marked with what changes if they replace others."""
    new = code.split("\n") if code else []
    if before is None or before == code:
        yield from ((visible(line), "") for line in new)
        return
    old = before.split("\n") if before else []
    for tag, i, j, k, m in difflib.SequenceMatcher(None, old, new).get_opcodes():
        parts = [(" ", new[k:m])] if tag == "equal" else [("-", old[i:j]), ("+", new[k:m])]
        for sign, lines in parts:
            yield from ((f"{sign} {visible(line)}", _SIGNS.get(sign, "")) for line in lines)


class Progress:
    """Writes the agent's words to `words`, and its steps to `steps`."""

    def __init__(self, words: Output, steps: Output, *, prompts: bool = False) -> None:
        self._words, self._steps, self._prompts = words, steps, prompts
        self._held = ""  # blank space at the end of the words so far
        self._speaking = self._begun = False
        self._step: Event | None = None
        self._asked: set[str] = set()
        self._width = shutil.get_terminal_size().columns

    def show(self, event: Event) -> None:
        match event["type"]:
            case "turn.started":
                self._turn_started(event)
            case "text":
                self._text(event["text"])
            case "tool.started":
                self._tool_started(event)
            case "approval.requested":
                self._request(event["approval"], event.get("call"))
            case "approval.decided":
                self._decided(event["approval"])
            case "tool.finished":
                self._tool_finished(event)
            case "notice":
                self.say(event["text"], "yellow")
            case "turn.finished":
                self._turn_finished(event)

    def say(self, text: str, style: Style = "") -> None:
        """A paragraph of our own."""
        self._paragraph()
        self._steps.line(text, style)

    def end_words(self) -> None:
        if self._speaking:
            self._words.line()
        self._speaking, self._held = False, ""

    def _paragraph(self) -> None:
        self.end_words()
        if self._begun:
            self._steps.line()
        self._begun = True

    def _turn_started(self, event: Event) -> None:
        if self._prompts:
            self.say("\n".join(f"> {line}" for line in event["text"].split("\n")), "bold")
        if event.get("recording"):
            self.say("A recording: the steps are scripted, and no model is called.", "yellow")
        elif event.get("provider"):
            names = (event["runtime"], event["model"], event["provider"])
            self.say(" · ".join(filter(None, names)), "dim")

    def _text(self, text: str) -> None:
        text = self._held + text if self._speaking else text.lstrip()
        shown = text.rstrip()
        if shown and not self._speaking:
            self._paragraph()
            self._speaking = True
        self._held = text[len(shown) :]
        self._words.write(shown.replace("\r\n", "\n"))

    def _tool_started(self, event: Event) -> None:
        self._paragraph()
        self._step = event
        self._steps.write("● ", "dim")
        self._steps.write(visible(event["title"]), "bold")
        self._steps.line(_place(event.get("path")), "dim")

    def _request(self, request: Approval, call: str | None) -> None:
        if call:
            self._asked.add(call)
        self._paragraph()
        show_request(self._steps, request)

    def _decided(self, request: Approval) -> None:
        note = f": {visible(request['note'])}" if request["note"] else ""
        self._steps.line(f"  {request['status'].capitalize()}{note}", "dim")

    def _tool_finished(self, event: Event) -> None:
        step, self._step = self._step, None
        if step and step["call"] not in self._asked:
            code = [line for line, _ in _code(step.get("code") or "", step.get("before"))]
            for line in self._excerpt(code, _CODE_LINES):
                self._steps.line(f"  │ {line}", "dim")
        sign, style = _OUTCOMES.get(event["status"], ("·", ""))
        lines = [visible(line) for line in event["text"].split("\n") if line.strip()]
        first, *rest = self._excerpt(lines, _RESULT_LINES) or [event["status"]]
        self._steps.write(f"  {sign} ", style)
        self._steps.line(first, "dim")
        for line in rest:
            self._steps.line(f"    {line}", "dim")

    def _excerpt(self, lines: list[str], most: int) -> list[str]:
        """The start and the end, since a traceback names its error last."""
        if len(lines) > most + 1:
            lines = [*lines[: most - 2], f"… {len(lines) - most} more lines", *lines[-2:]]
        room = max(self._width - 4, 20)
        return [line if len(line) <= room else f"{line[: room - 1]}…" for line in lines]

    def _turn_finished(self, event: Event) -> None:
        self.end_words()
        if event["status"] == "interrupted":
            self.say(event["error"] or "Stopped.", "yellow")
        elif event["status"] != "done":
            self.say(event["error"] or f"The turn ended as {event['status']}.", "red")

"""Asks the person at the terminal about a request."""

import contextlib
import os
import select
import socket
import sys
import threading

from ..client import Approval, Client, ClientError, Conflict, Turn
from .terminal import stderr


class NobodyThere(Exception):
    """There is no terminal to ask on, or its input has ended."""


class _AnsweredElsewhere(Exception):
    pass


def can_ask() -> bool:
    return sys.platform != "win32" and os.isatty(0) and os.isatty(2)


def ask(client: Client, turn: Turn, request: Approval, seq: int) -> None:
    """Return once the request is settled, here or anywhere else. `seq` is its event's number."""
    if not can_ask():
        raise NobodyThere
    settled, signal = socket.socketpair()
    watch = (client, turn, request, seq, signal)
    threading.Thread(target=_close_when_settled, args=watch, daemon=True).start()
    with settled, contextlib.suppress(_AnsweredElsewhere, Conflict):
        _converse(client, request, settled)


def _close_when_settled(
    client: Client, turn: Turn, request: Approval, seq: int, signal: socket.socket
) -> None:
    # An error ends the question too, and the main thread then meets it for itself.
    with signal, contextlib.suppress(ClientError):
        for event in client.follow(turn, after=seq):
            if event["type"] == "approval.decided" and event["approval"]["id"] == request["id"]:
                return


def _converse(client: Client, request: Approval, settled: socket.socket) -> None:
    import termios

    # What was typed before the code was shown is no answer to it.
    termios.tcflush(0, termios.TCIFLUSH)
    may_grant = request["kind"] == "tool" and not request["caution"]
    choices = "[y] yes  [n] no" + ("  [a] all for the rest of this turn" if may_grant else "")
    while True:
        line = _read_line(f"  Approve? {choices}: ", settled)
        word, _, note = line.partition(" ")
        if (answer := line.lower()) in ("y", "yes") or (may_grant and answer in ("a", "all")):
            client.approve(request["id"], rest_of_turn=answer.startswith("a"))
            return
        if word.lower().rstrip(",.:") in ("n", "no"):
            if request["kind"] == "tool" and not note:
                note = _read_line("  A note for the agent (optional): ", settled)
            client.deny(request["id"], note.strip() or None)
            return
        stderr().line("  Type one of the letters in brackets.", "dim")


def _read_line(question: str, settled: socket.socket) -> str:
    out = stderr()
    out.write(question, "yellow")
    if settled.fileno() in select.select([0, settled.fileno()], [], [])[0]:
        out.line("(settled elsewhere)", "dim")
        raise _AnsweredElsewhere
    if not (line := os.read(0, 65536)):
        out.line()
        raise NobodyThere
    return line.decode(errors="replace").strip()

"""The exit codes, and which outcome gives which."""

from enum import IntEnum

from .. import client


class Exit(IntEnum):
    DONE = 0
    ERROR = 1
    AGAIN = 2  # timed out or cut off
    GONE = 3
    REFUSED = 4
    INTERRUPTED = 130  # Ctrl+C, as shells report it


class Failure(Exception):
    """Ends the command with a message."""

    def __init__(self, message: str, code: Exit = Exit.ERROR) -> None:
        super().__init__(message)
        self.code = code


def code_of(error: Exception) -> Exit:
    match error:
        case Failure():
            return error.code
        case client.TimedOut() | client.CutOff():
            return Exit.AGAIN
        case client.SessionGone():
            return Exit.GONE
        case client.Unauthorized() | client.Conflict():
            return Exit.REFUSED
    return Exit.ERROR


def code_of_turn(finished: client.Event) -> Exit:
    if finished.get("reason") == "declined":
        return Exit.REFUSED
    codes = {"done": Exit.DONE, "interrupted": Exit.AGAIN, "limited": Exit.AGAIN}
    return codes.get(finished["status"], Exit.ERROR)

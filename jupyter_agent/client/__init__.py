"""The Python client. The CLI starts with it, so it imports little beyond the standard library."""

from .client import Client
from .errors import (
    BadAnswer,
    ClientError,
    Conflict,
    CutOff,
    NoExtension,
    NoServer,
    NotFound,
    Rejected,
    SessionGone,
    TimedOut,
    Unauthorized,
    Unavailable,
)
from .objects import Approval, Event, Mode, Runtime, Runtimes, Session, Status, Turn

__all__ = [
    "Approval",
    "BadAnswer",
    "Client",
    "ClientError",
    "Conflict",
    "CutOff",
    "Event",
    "Mode",
    "NoExtension",
    "NoServer",
    "NotFound",
    "Rejected",
    "Runtime",
    "Runtimes",
    "Session",
    "SessionGone",
    "Status",
    "TimedOut",
    "Turn",
    "Unauthorized",
    "Unavailable",
]

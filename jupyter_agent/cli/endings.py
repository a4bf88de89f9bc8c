"""Lets a command tidy up however it is ended."""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator

from ..client import ClientError


def treat_signals_as_ctrl_c() -> None:
    numbers = [signal.SIGTERM] if sys.platform == "win32" else [signal.SIGTERM, signal.SIGHUP]
    for number in numbers:
        if signal.getsignal(number) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(number, signal.default_int_handler)


@contextlib.contextmanager
def if_killed(step: Callable[[], object]) -> Iterator[None]:
    """Have a child take this step if this process is killed inside the block.

    The child inherits our file locks, so a private server is still there for it.
    """
    if sys.platform == "win32":
        yield
        return
    listen, speak = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.setsid()
            os.close(speak)
            if not os.read(listen, 1):
                with contextlib.suppress(ClientError):
                    step()
        finally:
            os._exit(0)
    try:
        yield
    finally:
        os.write(speak, b".")
        os.close(speak)
        os.close(listen)
        os.waitpid(child, 0)

"""File locks, which the system releases however their holder ends."""

import fcntl
import hashlib
import os
from pathlib import Path
from typing import BinaryIO

from jupyter_core.paths import jupyter_runtime_dir


def lock_file(path: Path, name: str) -> BinaryIO:
    """The file behind the lock `name` of a folder or a notebook, open but not locked."""
    folder = Path(jupyter_runtime_dir()) / "agent-runs"
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return (folder / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:24]}.{name}").open("a+b")


def try_lock(file: BinaryIO, how: int) -> bool:
    try:
        fcntl.flock(file, how | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True

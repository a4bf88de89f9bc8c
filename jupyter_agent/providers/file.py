"""The file that holds what was saved. Servers on other roots share it. Every method blocks."""

import json
import os
from dataclasses import asdict
from pathlib import Path

from ..atomic import replace_file
from ..errors import Conflict
from .rules import Entry


class Damaged(Conflict):
    """The file cannot be read, so it is neither used nor overwritten."""


class SavedFile:
    def __init__(self, home: Path) -> None:
        self.path = home / "providers.json"

    def load(self) -> dict[str, Entry]:
        """In the order saved. No error quotes the file."""
        try:
            return _entries(json.loads(self.path.read_bytes().strip() or b"{}"))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            cause = f"cannot be read ({error.strerror})"
        except json.JSONDecodeError as error:
            cause = f"is damaged at line {error.lineno}"
        except (ValueError, TypeError, RecursionError):
            cause = "is damaged"
        raise Damaged(f"{self.path} {cause}, so no saved key is used. Mend it, or set it aside.")

    def store(self, before: dict[str, Entry], after: dict[str, Entry]) -> None:
        def unchanged() -> None:
            if self.load() != before:
                raise Conflict("Another server changed the saved providers just now. Try again.")

        data = {
            provider: {field: value for field, value in asdict(entry).items() if value}
            for provider, entry in after.items()
        }
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(self.path, json.dumps(data, indent=2).encode(), unchanged, private=True)
        except OSError as error:
            raise Conflict(f"{self.path} cannot be written ({error.strerror}).") from None

    def set_aside(self) -> Path:
        aside = self.path.with_name(f"providers.damaged-{os.urandom(3).hex()}.json")
        try:
            return self.path.rename(aside)
        except OSError as error:
            raise Conflict(f"{self.path} cannot be moved ({error.strerror}).") from None


def _entries(data: object) -> dict[str, Entry]:
    if not isinstance(data, dict):
        raise TypeError
    entries = {provider: Entry(**fields) for provider, fields in data.items()}
    for entry in entries.values():
        if not all(isinstance(text, str) and text.isprintable() for text in asdict(entry).values()):
            raise TypeError
    return entries

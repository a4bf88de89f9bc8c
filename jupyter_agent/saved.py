"""A private file of settings that a form has saved: named groups of texts. Every method blocks."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Generic, TypeVar

from .atomic import replace_file
from .errors import Conflict

T = TypeVar("T")


class Damaged(Conflict):
    """The file cannot be read, so it is neither used nor overwritten."""


class SavedFile(Generic[T]):
    def __init__(
        self, path: Path, build: Callable[..., T], flatten: Callable[[T], Mapping[str, str]]
    ) -> None:
        """`build` takes a group's texts as keywords, and `flatten` gives them back."""
        self.path, self._build, self._flatten = path, build, flatten

    def load(self) -> dict[str, T]:
        """In the order saved. No error quotes the file."""
        try:
            return self._groups(json.loads(self.path.read_bytes().strip() or b"{}"))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            cause = f"cannot be read ({error.strerror})"
        except json.JSONDecodeError as error:
            cause = f"is damaged at line {error.lineno}"
        except (ValueError, TypeError, RecursionError):
            cause = "is damaged"
        raise Damaged(f"{self.path} {cause}, so no saved key is used. Mend it, or set it aside.")

    def store(self, before: dict[str, T], after: dict[str, T]) -> None:
        def unchanged() -> None:
            if self.load() != before:
                raise Conflict(
                    f"Another server changed the saved {self.path.stem} just now. Try again."
                )

        data = {
            name: {field: value for field, value in self._flatten(group).items() if value}
            for name, group in after.items()
        }
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(self.path, json.dumps(data, indent=2).encode(), unchanged, private=True)
        except OSError as error:
            raise Conflict(f"{self.path} cannot be written ({error.strerror}).") from None

    def set_aside(self) -> Path:
        aside = self.path.with_stem(f"{self.path.stem}.damaged-{os.urandom(3).hex()}")
        try:
            return self.path.rename(aside)
        except OSError as error:
            raise Conflict(f"{self.path} cannot be moved ({error.strerror}).") from None

    def _groups(self, data: object) -> dict[str, T]:
        if not isinstance(data, dict):
            raise TypeError
        groups = {name: self._build(**fields) for name, fields in data.items()}
        for group in groups.values():
            texts = self._flatten(group).values()
            if not all(isinstance(text, str) and text.isprintable() for text in texts):
                raise TypeError
        return groups

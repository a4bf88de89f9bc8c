"""Reads the fields of cells and outputs, which in real files often break the schema."""

from typing import Any

Json = dict[str, Any]


def text_of(value: object) -> str:
    """A multiline string, which a file may keep as a list of lines."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "".join(line for line in value if isinstance(line, str))
    return ""


def dict_of(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def dicts_of(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def traceback_of(error: Json) -> list[str]:
    frames = error.get("traceback")
    return [text_of(frame) for frame in frames] if isinstance(frames, list) else [text_of(frames)]

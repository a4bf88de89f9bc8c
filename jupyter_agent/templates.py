"""Text for a model lives in Markdown files, beside the code that sends it."""

import functools
from pathlib import Path
from string import Template


@functools.cache
def _template(name: str) -> Template:
    return Template((Path(__file__).parent / name).read_text(encoding="utf-8").strip())


def fill(name: str, /, **values: object) -> str:
    """The file at this path in the package, with each `$key` replaced by its value."""
    return _template(name).substitute(values)

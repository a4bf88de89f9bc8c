"""Looks at a Python kernel's variables, through the `user_expressions` of a silent request."""

import functools
import json
import keyword
import unicodedata
from importlib import resources

from ..errors import AgentError
from ..tools.clipping import clip, shorten
from ..tools.protocol import Result
from .fields import Json, dict_of, text_of
from .render import error_line

MOST_BYTES = 8000


def expression(name: str | None) -> str:
    """An expression that reports on one variable, or on all, and leaves nothing in the kernel."""
    if name is not None:
        if not name.isidentifier() or keyword.iskeyword(name):
            raise AgentError(
                f"{shorten(name, 80)!r} is not a variable's name. Use run_code for an expression."
            )
        name = unicodedata.normalize("NFKC", name)  # as Python does when it binds a name
    # The user may have bound `exec` to something else, and the probe gets globals of its own.
    run = f"__import__('builtins').exec({_probe()!r}, scope)"
    return f"(lambda scope: {run} or scope['Report']({name!r}))({{'__name__': 'probe'}})"


def describe(value: Json) -> Result:
    """The report, from the kernel's entry for that expression."""
    try:
        report = json.loads(text_of(dict_of(value.get("data")).get("text/plain")))
        return Result(clip(report["text"], MOST_BYTES), is_error=report["failed"])
    except (ValueError, KeyError, TypeError):
        cause = error_line(value) if value.get("status") == "error" else "it needs IPython"
        return Result(f"The kernel could not be inspected: {clip(cause, 1000)}", is_error=True)


@functools.cache
def _probe() -> str:
    return resources.files(__package__).joinpath("probe.py").read_text(encoding="utf-8")

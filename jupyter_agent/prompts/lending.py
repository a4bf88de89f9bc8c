"""Lets `%load_ext jupyter_agent` work in a Python kernel where we are not installed."""

import functools
from pathlib import Path

from .. import magics
from ..notebooks.kernel import Kernel

_LEND = """
import importlib.machinery, importlib.util, sys
found = importlib.util.find_spec("jupyter_agent")
if found is None or found.origin is None:
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec("jupyter_agent", None))
    sys.modules["jupyter_agent"] = module
    exec(compile(source, "<jupyter_agent>", "exec"), vars(module))
"""


@functools.cache
def _code() -> str:
    source = Path(magics.__file__).read_text(encoding="utf-8")
    return f"exec({_LEND!r}, {{'source': {source!r}}})"


def lend_magic(kernel: Kernel) -> None:
    """It adds no name, no history and no magic: only a module, where there is none."""
    if kernel.is_python:
        kernel.send_silently(_code())

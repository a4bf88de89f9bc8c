"""Looks at a kernel's variables for a prompt or a completion, without waiting for a busy kernel."""

import asyncio
import contextlib
import weakref

from ..errors import AgentError
from ..magics import is_prompt
from . import variables
from .kernel import Kernel
from .kernel_tools import look_at_variables
from .kernels import Kernels

PATIENCE = 1.0


async def glance(kernel: Kernel, name: str | None = None) -> str | None:
    """None if the kernel is busy, or is not Python."""
    run = kernel.current_run
    is_free = is_prompt(run.code) if run else not kernel.is_busy
    if kernel.is_python and (is_free or not kernel.has_answered):
        with contextlib.suppress(TimeoutError, AgentError):
            async with asyncio.timeout(PATIENCE), kernel.reserved():
                return (await look_at_variables(kernel, variables.expression(name))).text
    return None


class VariableLists:
    def __init__(self, kernels: Kernels) -> None:
        self._kernels = kernels
        self._last = weakref.WeakKeyDictionary[Kernel, str]()

    async def of(self, path: str) -> list[dict[str, str]]:
        """While the kernel is busy, the last list that it gave."""
        if (kernel := await self._kernels.find(path)) is None:
            return []
        self._last[kernel] = await glance(kernel) or self._last.get(kernel, "")
        lines = (line.partition(": ") for line in self._last[kernel].splitlines())
        return [{"name": name, "summary": text} for name, _, text in lines if name.isidentifier()]

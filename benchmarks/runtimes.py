"""Prints what each runtime adds to a step: `python -m benchmarks.runtimes`."""

import asyncio
import itertools
import statistics
import tempfile
from pathlib import Path

from jupyter_agent.tools.protocol import Result
from tests.loopback_model import Call, LoopbackModel, Reply
from tests.runtimes.rig import MODELS, Host, Rig

STEPS = 200


async def measure(kind, model, folder):
    rig = Rig(kind, model, folder)
    model.script(*[Reply("Next.", [Call("add_cell", source="x" * 200)])] * STEPS, "Done.")
    await rig.send(host=Host(*[Result("r" * 500)] * STEPS))
    await rig.close()
    return [1000 * (b.received_at - a.replied_at) for a, b in itertools.pairwise(model.requests)]


if __name__ == "__main__":
    print("| | Steps 1-20 | 81-100 | 181-200 |\n|---|---|---|---|")
    for kind in MODELS:
        with LoopbackModel() as model, tempfile.TemporaryDirectory() as folder:
            times = asyncio.run(measure(kind, model, Path(folder)))
        medians = (f"{statistics.median(times[at : at + 20]):.1f} ms" for at in (0, 80, 180))
        print(f"| `{'claude`' if kind == 'claude' else f'api`, {kind}'} | {' | '.join(medians)} |")

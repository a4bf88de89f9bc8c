"""Wherever a crash cuts the `api` runtime's transcript, the provider accepts what is resumed."""

import random

import pytest

from jupyter_agent.tools.protocol import Result

from ..loopback_model import Call, Reply
from .rig import Host, png


@pytest.mark.parametrize("kind", ["messages", "chat", "responses"])
@pytest.mark.parametrize("seed", range(3))
async def test_every_prefix_of_a_transcript_resumes_and_keeps_its_results(rig, model, seed):
    chance, runtime, results = random.Random(seed), rig.runtime(), []
    await rig.connect(runtime)
    for _ in range(2):
        host = Host()
        for _ in range(chance.randint(1, 3)):
            calls = [Call("add_cell", source="1")] * chance.randint(1, 3)
            model.script(Reply(chance.choice(["", " ", "Next."]), calls))
            for _ in calls:
                images = (png(len(results)),) * chance.randint(0, 1)
                results.append(Result(f"result-{len(results)}.", images, chance.random() < 0.4))
                host.results.append(results[-1])
        model.script(chance.choice(["", "Done."]))
        await rig.send(host=host)
    records = rig.transcript.load()
    for cut in range(len(records) + 1):
        rig.transcript.replace(records[:cut])
        await rig.connect(runtime)
        model.script("Yes.")
        assert (await rig.send()).said == "Yes."
        for result in results:
            assert (result.text in model.requests[-1].text) == (result.text in str(records[:cut]))
    assert model.refusals == []

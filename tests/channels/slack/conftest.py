import pytest

from .rig import Rig, eventually


@pytest.fixture
async def start(slack):
    """Start an adapter, and wait for its first connection unless told not to."""
    rigs = []

    async def start(wait=True, **options):
        rigs.append(rig := Rig(slack, **options))
        await eventually(lambda: rig.connections or not wait)
        return rig

    yield start
    for rig in rigs:
        await rig.stop()


@pytest.fixture
async def rig(start):
    return await start()

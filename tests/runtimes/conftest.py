import pytest

from .rig import MODELS, Rig


@pytest.fixture(params=list(MODELS))
def kind(request):
    """Every runtime that talks to a model, and every wire protocol. A module may narrow it."""
    return request.param


@pytest.fixture
async def rig(kind, model, tmp_path):
    rig = Rig(kind, model, tmp_path)
    yield rig
    await rig.close()
    assert rig.programs() == []

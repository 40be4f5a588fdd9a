import pytest

from tests.runtime.rig import Rig


@pytest.fixture
async def rig(tmp_path):
    made = Rig(tmp_path)
    yield made
    await made.stop()


@pytest.fixture(params=["stop", "crash"])
def go_down(request, rig):
    return getattr(rig, request.param)

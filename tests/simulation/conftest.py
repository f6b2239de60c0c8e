import pytest

from tests.simulation.stage import Stage


@pytest.fixture
def stage():
    with Stage().running() as running:
        running.deploy()
        yield running

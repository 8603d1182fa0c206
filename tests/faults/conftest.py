import pytest

from bot.app import system_clock
from tests.faults.traffic import traffic_for


@pytest.fixture
def traffic(app):
    """On the real clock, as the servers are."""
    app.clock = system_clock
    with traffic_for(app) as made:
        yield made

import pytest

from tests.support import make_group


@pytest.fixture
def configure(app, webhook):
    """Sets the group up with a destination, and without minutes unless they are asked for."""
    return lambda **config: make_group(
        app, **{"destinations": [webhook.destination()], "schedule": {"enabled": False}} | config
    )

import pytest

from tests.bot.capture.room import Room


@pytest.fixture
def room(app, webhook):
    return Room(app, webhook)

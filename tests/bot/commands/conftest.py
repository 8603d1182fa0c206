import pytest

from tests.bot.commands.support import assign_three
from tests.support import make_group


@pytest.fixture
def group(app):
    """A group with three todos, whose messages nobody has read yet."""
    made = make_group(app)
    assign_three(app)
    return made

import pytest

from tests.bot.evaluation.support import reader
from tests.fakes.model import FakeModel


@pytest.fixture
def model():
    with FakeModel(reader) as fake:
        yield fake

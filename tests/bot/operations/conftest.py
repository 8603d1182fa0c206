import pytest

from tests.fakes.model import FakeModel


@pytest.fixture
def model():
    with FakeModel({"changes": [], "topics": []}) as fake:
        yield fake

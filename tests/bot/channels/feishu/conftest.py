import pytest

from tests.bot.channels.feishu.support import Bot
from tests.fakes.feishu import CALLBACK_SETTINGS, FakeFeishu


@pytest.fixture
def feishu(clock):
    with FakeFeishu(clock) as fake:
        yield fake


@pytest.fixture
def bot(make_app, feishu):
    """With the callback's settings and the app's credentials."""
    return Bot(make_app(**feishu.settings))


@pytest.fixture
def listener(make_app, feishu):
    """With the callback's two settings alone."""
    return Bot(make_app(**CALLBACK_SETTINGS, GUANJIA_FEISHU_BASE_URL=feishu.url))

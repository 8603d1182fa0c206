import pytest

from tests.bot.console.support import Client, add_administrator, serving


@pytest.fixture
def environment():
    """Parametrize or override this to start the application with settings."""
    return {"GUANJIA_PUBLIC_URL": "https://minutes.example"}


@pytest.fixture
def app(make_app, environment):
    return make_app(**environment)


@pytest.fixture
def site(app):
    add_administrator(app)
    with serving(app) as address:
        yield address


@pytest.fixture
def stranger(site):
    with Client(base_url=site, timeout=60) as client:
        yield client


@pytest.fixture
def admin(site):
    with Client(base_url=site, timeout=60) as client:
        assert client.sign_in().status_code == 303
        yield client

"""Fixtures for every test: an empty environment, a database of either kind, and a clock that the test moves."""

import ipaddress
import os
import shutil
import socket
from uuid import uuid4

import psycopg
import pytest
from hypothesis import settings
from sqlalchemy import make_url

from bot.app import App
from storage.database import Database
from tests.fakes.webhook import FakeWebhook
from tests.support import FakeClock

settings.register_profile("quick", derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No setting of the developer's reaches a test, and no test in this process reaches another host."""
    for name in list(os.environ):
        if name.upper().startswith(("GUANJIA_", "OPENAI_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GUANJIA_DATABASE_URL", f"sqlite:///{tmp_path / 'guanjia.db'}")
    monkeypatch.chdir(tmp_path)
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        name = host.decode() if isinstance(host, bytes) else host
        assert _is_loopback(name), f"a test tried to reach {name}"
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


def _is_loopback(host):
    try:
        return host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "guanjia.db"
    Database.open(f"sqlite:///{path}").close()
    return path


@pytest.fixture
def new_postgres():
    """Makes empty databases on the server that TEST_POSTGRES_URL names, and returns each one's URL."""
    server = os.environ.get("TEST_POSTGRES_URL")
    if not server:
        assert not os.environ.get("CI"), "CI must set TEST_POSTGRES_URL"
        pytest.skip("TEST_POSTGRES_URL is not set")
    names = []
    with psycopg.connect(server, autocommit=True) as connection:

        def create():
            names.append(f"test_{uuid4().hex}")
            connection.execute(f"CREATE DATABASE {names[-1]}")
            return make_url(server).set(database=names[-1]).render_as_string(hide_password=False)

        yield create
        for name in names:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def backend():
    """`tests.support.ON_BOTH` replaces this, to run a test on PostgreSQL too."""
    return "sqlite"


@pytest.fixture
def database_url(request, backend, isolated, monkeypatch, tmp_path):
    """The test's database, which the environment names too, so that commands and servers share it."""
    if backend == "postgres":
        url = request.getfixturevalue("new_postgres")()
    else:
        url = f"sqlite:///{shutil.copy(request.getfixturevalue('migrated_file'), tmp_path / 'guanjia.db')}"
    monkeypatch.setenv("GUANJIA_DATABASE_URL", url)
    return url


@pytest.fixture
def clock():
    return FakeClock("2026-06-01 08:00")  # a Monday


@pytest.fixture
def make_app(database_url, clock, monkeypatch):
    """Opens the application with further environment variables. A second call is a restart, or a second process."""
    opened = []

    def make(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, str(value))
        opened.append(App.open())
        opened[-1].clock = clock
        return opened[-1]

    yield make
    for app in opened:
        app.db.close()


@pytest.fixture
def app(make_app):
    return make_app()


@pytest.fixture
def webhook(clock):
    with FakeWebhook(clock) as fake:
        yield fake

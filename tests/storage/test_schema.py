from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from storage import shared
from storage.database import Database, UnavailableError
from storage.tables import metadata
from tests.support import ON_BOTH


@ON_BOTH
def test_the_migrations_build_the_schema_that_the_models_describe(app):
    def ours(name, kind, parents):
        return kind != "table" or name in metadata().tables

    with app.db.read() as session:
        context = MigrationContext.configure(session.connection(), opts={"include_name": ours, "compare_type": False})
        assert compare_metadata(context, metadata()) == []


@ON_BOTH
def test_a_database_of_a_newer_release_is_refused(app, database_url):
    with app.db.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UnavailableError, match="newer guanjia"):
        Database.open(database_url)


@ON_BOTH
def test_a_failed_transaction_leaves_nothing(app, clock):
    with pytest.raises(ZeroDivisionError), app.db.write() as session:
        shared.put(session, "key", {"a": 1})
        shared.put(session, "other", {"b": 1 / 0})
    with app.db.read() as session:
        assert shared.get(session, "key", clock()) is None


def test_sqlite_is_in_wal_mode_and_private_to_its_owner(tmp_path):
    path = tmp_path / "new" / "folder" / "data.db"
    database = Database.open(f"sqlite:///{path}")
    with database.read() as session:
        assert session.scalar(text("PRAGMA journal_mode")) == "wal"
    database.close()
    assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "url", ["mysql://user:hunter2@localhost/db", "data.db", "postgresql://u:hunter2@127.0.0.1:1/db"]
)
def test_an_unusable_url_is_named_without_its_password(url):
    with pytest.raises(UnavailableError) as caught:
        Database.open(url)
    assert "database" in str(caught.value).lower()
    assert "hunter2" not in str(caught.value)


def test_a_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("不是数据库" * 100)
    with pytest.raises(UnavailableError, match="not a database"):
        Database.open(f"sqlite:///{path}")
    assert path.read_text() == "不是数据库" * 100


@ON_BOTH
def test_a_rate_limit_holds_across_processes(make_app, clock):
    apps = [make_app(), make_app()]

    def spend(app):
        with app.db.write() as session:
            return shared.spend(session, "key", clock(), 5, timedelta(minutes=1))

    with ThreadPoolExecutor(4) as pool:
        waits = list(pool.map(spend, apps * 6))
    assert waits.count(None) == 5
    clock.advance(seconds=60)
    assert spend(apps[0]) is None


@ON_BOTH
def test_a_lease_has_one_holder_until_it_lapses(app, clock):
    def hold(holder):
        with app.db.write() as session:
            return shared.hold(session, "socket", holder, clock(), timedelta(seconds=30))

    assert [hold("a"), hold("b"), hold("a")] == [True, False, True]
    clock.advance(seconds=31)
    assert [hold("b"), hold("a")] == [True, False]

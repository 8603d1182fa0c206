import gzip
import os
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config

from bot import groups, intake
from bot.errors import UserError
from bot.operations import backup, erase
from rules.messages import Incoming
from storage import copying, migrations, shared
from storage.database import Database
from tests.bot.console.support import add_administrator
from tests.bot.operations.support import ask, contents, found, lived_in, minutes, todos
from tests.support import DATA, ON_BOTH, Service, guanjia, local, make_group, say

FILE = Path("night.backup")


@pytest.fixture
def elsewhere(request, make_app, tmp_path):
    """Opens an empty database of a kind."""

    def make(kind="sqlite"):
        url = request.getfixturevalue("new_postgres")() if kind == "postgres" else f"sqlite:///{tmp_path}/new.db"
        return make_app(GUANJIA_DATABASE_URL=url)

    return make


def edit(path, statement):
    with closing(sqlite3.connect(path)) as file, file:
        file.execute(statement)


@ON_BOTH
@pytest.mark.parametrize("target", ["sqlite", "postgres"])
def test_a_restored_database_holds_and_finds_the_same_and_gives_fresh_ids(app, webhook, elsewhere, target):
    lived_in(app, webhook)
    add_administrator(app)
    gone = say(app, "2026-06-01 18:30", "访客", "最后一条", group="brief")
    erase.erase_group(app, groups.load(app, "brief"))
    backup.back_up(FILE)

    restored = elsewhere(target)
    backup.restore(restored, FILE)

    assert contents(restored) == contents(app)
    assert {name for name, rows in contents(app).items() if not rows} <= {"sign_ins", "leases"}
    for words in ("保证金", "住宿标准", "1280"):
        assert found(restored, words) == found(app, words) != ([], [])
    assert ask(restored, "保证金是多少").text == ask(app, "保证金是多少").text
    assert say(restored, "2026-06-02 09:00", "新人", "我今天把合同寄给客户") > gone
    assert "#3 把合同寄给客户\n\u3000负责人：新人" in minutes(restored, "2026-06-02")
    lived_in(restored, webhook, "second")  # a new row in every table


@ON_BOTH
def test_a_backup_taken_under_traffic_is_one_moment(app, elsewhere):
    make_group(app)
    stop = threading.Event()

    def talk():
        for count in range(1, 100_000):
            with app.db.write() as session:
                arrival = intake.Arrival(Incoming(local("2026-06-01 09:00"), "周岚", f"报价{count}", id=str(count)))
                intake.receive_in(app, session, groups.ensure(app, session, "g"), intake.NATIVE, [arrival])
                shared.put(session, "count", {"count": count})
            if stop.is_set():
                return

    writer = threading.Thread(target=talk)
    writer.start()
    done = guanjia("backup", FILE)
    stop.set()
    writer.join()

    assert done.returncode == 0, done.stderr
    restored = elsewhere()
    stored = backup.restore(restored, FILE).rows["messages"]
    with restored.db.read() as session:
        assert shared.get(session, "count", restored.clock()) == {"count": stored}
    assert found(restored, "报价")[0][0] == stored


def test_the_commands_move_a_running_service_to_postgresql(app, new_postgres):
    message = {"id": "m1", "time": "2026-06-01T09:00", "sender": "周岚", "text": "专业版就按1280定"}
    with Service() as service:
        service.http.post("/api/v1/groups/g/messages", json=message)
        assert guanjia("backup", FILE).returncode == 0
    assert FILE.stat().st_mode & 0o777 == 0o600
    assert not list(Path().glob(f"*{FILE}?*"))

    there = {"GUANJIA_DATABASE_URL": new_postgres()}
    assert "groups: 1, messages: 1" in guanjia("restore", FILE, env=there).stdout
    with Service(there) as service:
        again = service.http.post("/api/v1/groups/g/messages", json=[message, message | {"id": "m2"}])
    assert again.json() == {"stored": 1, "known": 1}


@ON_BOTH
def test_a_database_that_is_not_empty_is_overwritten_only_when_told(app, webhook):
    lived_in(app, webhook)
    before = contents(app)
    backup.back_up(FILE)
    later = say(app, "2026-06-02 09:00", "周岚", "备份之后的发票")
    after = contents(app)

    with pytest.raises(UserError, match="--replace"):
        backup.restore(app, FILE)
    assert contents(app) == after

    backup.restore(app, FILE, replace=True)
    assert contents(app) == before
    assert found(app, "发票") == ([], [])
    assert say(app, "2026-06-02 09:05", "周岚", "恢复之后") > later


DAMAGE = {
    "half": (lambda: os.truncate(FILE, FILE.stat().st_size // 2), "cut short"),
    "one byte less": (lambda: os.truncate(FILE, FILE.stat().st_size - 1), "cut short"),
    "zeroed middle": (lambda: FILE.write_bytes((data := FILE.read_bytes())[:9000] + bytes(9000) + data[18000:]), "dam"),
    "empty": (lambda: os.truncate(FILE, 0), "not made by"),
    "text": (lambda: FILE.write_text("-- PostgreSQL database dump"), "not made by"),
    "other database": (lambda: edit(FILE, "DROP TABLE guanjia_backup"), "not made by"),
    "newer": (lambda: edit(FILE, "UPDATE alembic_version SET version_num = '9999'"), "upgrade guanjia"),
    "orphan": (lambda: edit(FILE, "UPDATE steps SET group_id = '报价单'"), "cannot be restored"),
    "missing": (FILE.unlink, "No such file"),
}


@ON_BOTH
def test_a_bad_file_is_named_and_changes_nothing(app, webhook):
    lived_in(app, webhook)
    before = contents(app), found(app, "保证金")
    for damage, cause in DAMAGE.values():
        backup.back_up(FILE)
        damage()
        with pytest.raises(UserError, match=f"{FILE}.*{cause}") as caught:
            backup.restore(app, FILE, replace=True)
        assert "报价单" not in str(caught.value)
        assert (contents(app), found(app, "保证金")) == before


def test_a_backup_is_not_written_over_the_database_or_where_it_cannot_be(app, tmp_path):
    for path, cause in [("guanjia.db", "the database itself"), (".", "not a file"), ("no/such", "No such file")]:
        with pytest.raises(UserError, match=cause):
            backup.back_up(tmp_path / path)


def test_a_mistyped_database_does_not_replace_the_last_good_backup(app, monkeypatch):
    backup.back_up(FILE)
    good = FILE.read_bytes()
    monkeypatch.setenv("GUANJIA_DATABASE_URL", "sqlite:///typo.db")
    with pytest.raises(UserError, match="GUANJIA_DATABASE_URL"):
        backup.back_up(FILE)
    assert FILE.read_bytes() == good


@ON_BOTH
def test_a_backup_of_the_first_schema_is_migrated_on_the_way_in(app, monkeypatch):
    config = Config()
    config.set_main_option("script_location", str(Path(migrations.__file__).parent))
    with closing(Database("sqlite:///old.db")) as old, old.write() as session:
        config.attributes["connection"] = session.connection()
        command.upgrade(config, "0001")
        groups.ensure(app, session, "old")
    monkeypatch.setenv("GUANJIA_DATABASE_URL", "sqlite:///old.db")
    backup.back_up(FILE)
    written = FILE.read_bytes()

    assert backup.restore(app, FILE).rows.keys() == {table.name for table in copying.tables()}
    assert [group.id for group in groups.every(app)] == ["old"]
    assert FILE.read_bytes() == written
    assert b"passages" not in written


@ON_BOTH
@pytest.mark.parametrize("kept", sorted((DATA / "backups").glob("*.gz")), ids=lambda path: path.name)
def test_a_backup_by_each_release_still_restores(app, clock, kept):
    """Each file is a backup of `lived_in`, and is never made again."""
    FILE.write_bytes(gzip.decompress(kept.read_bytes()))
    backup.restore(app, FILE)
    clock.set("2026-06-01 19:00")
    assert sorted(todos(app)) == [1, 2]
    assert "5万" in ask(app, "保证金是多少").text
    assert found(app, "住宿标准")[1]
    assert len(found(app, "保证金")[0]) == 3

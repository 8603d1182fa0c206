"""With a model named, the rules go over each unread message once, however many questions follow."""

import pytest

from bot import groups
from bot.answers import tail
from rules.ledger import Action
from storage import hiding, members
from storage.tables.messages import Hidden
from tests.bot.answers.support import talked
from tests.support import ON_BOTH, local, make_group, say


@pytest.fixture
def heard(monkeypatch):
    """The ids of the messages of each reading."""
    readings, extract = [], tail.extract

    def recording(reading):
        readings.append([message.id for message in reading.messages])
        return extract(reading)

    monkeypatch.setattr(tail, "extract", recording)
    return readings


def pending(app, now=None, group_id="g"):
    group = groups.load(app, group_id)
    with app.db.read() as session:
        return tail.pending_steps(app, session, group, members.roster(session, group), local(now) or group.now(app))


@ON_BOTH
def test_only_new_talk_is_read_and_gives_what_a_fresh_process_would_find(make_app, heard):
    app = make_app()
    talked(app)
    first = pending(app)
    assert pending(app) == first
    say(app, "2026-06-04 11:00", "马骁", "青禾的报价单发给客户了", id="done")
    say(app, "2026-06-04 11:05", "周岚", "@林晓 下周三前把案例集整理好", id="new")
    steps = pending(app)

    assert heard[1:] == [["done", "new"]]
    assert [(step.key.number, step.action) for step in steps[len(first) :]] == [(1, Action.DONE), (3, Action.CREATED)]
    assert steps == pending(make_app())


def test_a_recalled_message_takes_its_steps_along(app):
    talked(app)
    seq = say(app, "2026-06-04 11:00", "周岚", "@林晓 下周三前把案例集整理好")
    say(app, "2026-06-04 11:05", "马骁", "会议室换到B302了")
    assert any(seq in step.evidence for step in pending(app))
    with app.db.write() as session:
        hiding.hide(session, groups.ensure(app, session, "g"), seq, Hidden.RECALLED)
    assert not any(seq in step.evidence for step in pending(app))


def test_a_message_that_arrives_late_is_read_in_its_place(make_app):
    app = make_app()
    talked(app)
    pending(app)
    seq = say(app, "2026-06-01 08:30", "周岚", "@林晓 下周三前把案例集整理好")
    assert pending(app)[0].evidence == (seq,)
    assert pending(app) == pending(make_app())


def test_an_earlier_clock_hides_what_was_read_since(app):
    talked(app)
    assert pending(app)[-1].time > local("2026-06-02")
    assert max(step.time for step in pending(app, "2026-06-01 09:30")) == local("2026-06-01 09:01")


def test_each_group_has_its_own_reading_and_only_so_many_are_kept(app, heard, monkeypatch):
    monkeypatch.setattr(tail, "REMEMBERED_GROUPS", 1)
    talked(app)
    make_group(app, "other")
    seq = say(app, "2026-06-03 09:00", "周岚", "@林晓 下周三前把案例集整理好", group="other")
    first = pending(app)
    assert [step.evidence for step in pending(app, group_id="other")] == [(seq,)]
    assert pending(app) == first
    assert len(heard) == 3

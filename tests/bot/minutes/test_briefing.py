"""Which older statements and items a reader is shown beside new messages."""

import pytest

from bot import groups
from bot.minutes import briefing
from bot.minutes.reader import catch_up
from bot.runs import Run
from storage import messages
from storage.tables.messages import Reader
from tests.support import ON_BOTH, local, make_group, say

STATEMENT = "展台租金谈好了，每天9000"


def shown(app, first=STATEMENT, then="展台租金我按每天7500报的", on="2026-06-01", refused=False):
    make_group(app)
    say(app, f"{on} 09:00", "周岚", first)
    for minute, text in enumerate(["打印机换了3个硒鼓", "好的", "辛苦"]):
        say(app, f"2026-06-02 09:0{minute}", "林晓", text)
    say(app, "2026-06-09 09:00", "马骁", then)
    group, now = groups.load(app, "g"), local("2026-06-09 23:00")
    with app.db.write() as session:
        oldest, *_, newest = messages.between(session, group, local("2026-01-01"), now)
        messages.mark_read(session, group, [oldest.seq], Reader.REFUSED if refused else Reader.MODEL)
        return [message.text for message in briefing.for_model(session, group, [newest], now, 40).reading.earlier]


@ON_BOTH
def test_a_figure_brings_back_the_older_one_on_the_same_subject(make_app):
    assert shown(make_app()) == [STATEMENT]


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("消防演练安排在东区操场", "消防演练大家到北门集合"),
        ("消防演练是12号", "消防演练15号别迟到"),
        ("消防演练由老何负责", "消防演练是小唐负责"),
    ],
)
def test_so_does_a_place_a_date_or_a_person_in_charge(make_app, first, then):
    assert shown(make_app(), first, then) == [first]


@pytest.mark.parametrize(
    "case", [{"refused": True}, {"on": "2026-05-01"}, {"then": "展台租金真贵"}, {"then": "班车每趟7500"}]
)
def test_refused_old_or_unrelated_talk_is_not_shown(make_app, case):
    assert shown(make_app(), **case) == []


def test_an_older_statement_is_masked(make_app):
    (text,) = shown(make_app(), f"{STATEMENT}，卡号6222021234567890128")
    assert "6222021234567890128" not in text


@pytest.mark.parametrize(
    ("text", "reply_to", "numbers"),
    [("会议室换到B302了", None, [2]), ("这个搞定了", "given", [1, 2]), ("样机寄给客户了", None, [1, 2])],
)
def test_the_rules_get_a_dormant_todo_only_when_the_talk_points_at_it(app, monkeypatch, text, reply_to, numbers):
    monkeypatch.setattr(briefing, "RULES_CONTEXT", 1)
    group = make_group(app)
    say(app, "2026-06-01 09:00", "周岚", "@马骁 明天把样机寄给客户", id="given")
    say(app, "2026-06-01 14:00", "周岚", "@林晓 8月20日前把案例集整理好")
    catch_up(Run(app, group, "minutes"), group.now(app))
    seq = say(app, "2026-06-25 09:00", "马骁", text, reply_to=reply_to)
    with app.db.read() as session:
        part = list(messages.by_seq(session, group, [seq]).values())
        assert [
            item.number for item in briefing.for_rules(session, group, part, group.now(app)).reading.items
        ] == numbers

import re
from datetime import time

import pytest

from bot import groups
from storage import members
from tests.bot.console.support import GROUP, talk, words
from tests.support import make_group, say

SETTINGS = f"{GROUP}/settings"
TIMING = {"enabled": "on", "time": "17:30", "days": "daily", "start": "09:00", "end": "18:00"}


def config(app):
    return groups.load(app, "g").config


def roster(app):
    with app.db.read() as session:
        return list(members.roster(session, groups.load(app, "g")))


def test_a_form_changes_its_own_settings_and_no_others(app, admin, webhook):
    before = make_group(app, destinations=[webhook.destination()], routes={"todos": ["活儿"]}).config
    admin.submit(f"{SETTINGS}/timing", **TIMING)
    admin.submit(f"{SETTINGS}/general", name="大客户群", glossary="泊远\r\n\r\n 百穗 \r\n泊远", retention_days="90")
    after = config(app)
    assert (after.schedule.time, after.schedule.days, after.reminders.enabled) == (time(17, 30), "daily", False)
    assert (after.name, after.glossary, after.retention_days) == ("大客户群", ["泊远", "百穗"], 90)
    assert (after.destinations, after.members, after.routes) == (before.destinations, before.members, before.routes)


@pytest.mark.parametrize(
    ("section", "fields", "cause"),
    [
        ("general", {"timezone": "Mars/Base"}, "不认识这个时区"),
        ("general", {"retention_days": "-7"}, "保留天数"),
        ("timing", TIMING | {"time": "晚上"}, "发送时间"),
        ("timing", TIMING | {"time": "18:00+08:00"}, "有误"),
        ("members/new", {"name": "新人", "ids": "ma.xiao"}, "已经属于另一位成员"),
        ("members/new", {"name": "马骁"}, "同名"),
        ("members/new", {"department": "法务"}, "姓名不能为空"),
    ],
)
def test_a_bad_setting_is_explained_and_what_was_typed_stays(app, admin, section, fields, cause):
    before = make_group(app).config
    response = admin.submit(f"{SETTINGS}/{section}", **fields)
    assert (response.status_code, cause in words(response)) == (400, True)
    assert all(value in response.text for value in fields.values() if value != "on")
    assert config(app) == before


@pytest.mark.parametrize("use", ["destinations", "review", "alerts"])
def test_a_destination_is_added_once_and_removed_and_its_key_is_never_shown(app, admin, webhook, use):
    empty = make_group(app).config
    address, new = f"{SETTINGS}/destinations", webhook.destination("top-secret")
    refused = admin.submit(address, use=use, kind="wecom-webhook", target="top-secret", secret="top-secret")
    added = [admin.submit(address, use=use, label="大群", **new) for _ in range(2)][-1]
    assert (refused.status_code, added.status_code) == (400, 200)
    assert "top-secret" not in refused.text + added.text
    assert [(known.name, known.target) for known in config(app).every_destination] == [("大群", new["target"])]
    admin.submit(address, use=use, remove=re.search(r'name="remove" value="(\w+)"', added.text)[1])
    assert config(app) == empty


def test_a_member_first_seen_in_the_chat_stays_the_same_person_when_renamed(app, admin):
    talk(app)
    say(app, "2026-06-01 13:00", "Tina", "大家好")
    seen = roster(app)[-1]
    admin.submit(f"{SETTINGS}/members/{seen.id}", name="田婷", department="财务", aliases="婷婷，小田、 婷婷")
    changed = roster(app)[-1]
    assert (changed.id, changed.name, changed.department) == (seen.id, "田婷", "财务")
    assert changed.aliases == ("婷婷", "小田", "Tina")


def test_editing_one_member_keeps_the_other_administrators(app, admin):
    make_group(app, admins=["小马", "林晓"])
    admin.submit(f"{SETTINGS}/members/3", name="林晓", ids="lin.xiao")
    assert [(member.name, member.admin) for member in roster(app)] == [("周岚", True), ("马骁", True), ("林晓", False)]
    assert len(config(app).members) == 3

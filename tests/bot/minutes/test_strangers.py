"""Somebody who is @-mentioned before they have said a word."""

import pytest

from bot import groups
from storage import members
from tests.bot.minutes.test_reader import ASSIGNMENT, careful, minutes
from tests.fakes.model import FakeModel
from tests.support import ON_BOTH, make_group, say


@ON_BOTH
@pytest.mark.parametrize("by_model", [False, True])
def test_they_can_own_a_todo_and_stay_one_member_when_they_speak(make_app, by_model):
    with FakeModel(careful) as model:
        app = make_app(**(model.env if by_model else {}))
        make_group(app, members=[])
        say(app, "2026-06-01 09:00", "周岚", ASSIGNMENT)
        assert [todo["owner"] for todo in minutes(app).json["todos"]] == ["马骁"]
        say(app, "2026-06-01 09:05", "马骁", "早", sender_id="ma.xiao")
    with app.db.read() as session:
        assert [member.name for member in members.roster(session, groups.load(app, "g"))] == ["周岚", "马骁"]


@pytest.mark.parametrize(
    "text", ["@所有人 开会", "@财务 看下", "@小助手 在吗", "@周总 请批", "@销售部\u2005看下", "发到 hr@Acme ，谢谢"]
)
def test_a_crowd_a_role_a_bot_or_a_members_other_name_is_nobody_new(app, text):
    make_group(app, members=[])
    say(app, "2026-06-01 09:00", "周岚", text)
    assert [member.name for member in minutes(app).minutes.roster] == ["周岚"]

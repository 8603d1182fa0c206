from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from bot import groups, intake
from bot.minutes.digest import digest
from bot.minutes.view import Period
from bot.transcript import records
from rules.messages import Incoming
from storage import groups as stored_groups
from storage import jobs, members, messages
from storage.arrivals import Source
from storage.tables.work import State
from tests.support import MEMBERS, ON_BOTH, local, make_group, say

pytestmark = ON_BOTH
ARCHIVE, BOT = Source("archive", "chat"), Source("bot", "chat", partial=True)


def stored(app, *fields, group="g"):
    return [tuple(record.get(name) for name in fields) for record in records(app, groups.load(app, group))]


def line(when, sender, text, **fields):
    return Incoming(local(f"2026-05-29 {when}"), sender, text, **fields)


def roster(app):
    with app.db.read() as session:
        return members.roster(session, groups.load(app, "g"))


def todos(app):
    period = Period(local("2026-05-01"), local("2026-06-02"))
    return [(todo["owner"], todo["status"]) for todo in digest(app, groups.load(app, "g"), period).json["todos"]]


def test_a_known_id_changes_nothing_even_when_it_races(make_app):
    apps = [make_app(), make_app()]
    with ThreadPoolExecutor(4) as pool:
        seqs = set(pool.map(lambda app: say(app, "2026-06-01 07:00", "新人", "早", id="m1"), apps * 4))
    say(apps[0], "2026-06-01 09:00", "新人", "改过的内容", id="m1")

    assert len(seqs) == 1
    assert stored(apps[0], "id", "text") == [("m1", "早")]
    assert [member.name for member in roster(apps[0])] == ["新人"]


def test_times_are_kept_in_the_zone_of_the_group(app):
    group = make_group(app)
    intake.import_messages(app, group, [Incoming(datetime(2026, 5, 28, 16, 30, tzinfo=UTC), "马骁", "睡了")])
    assert stored(app, "time") == [("2026-05-29T00:30:00",)]


def test_an_overlapping_export_adds_only_what_is_new_and_keeps_what_was_said_twice(app):
    group = make_group(app)
    first = [line("09:00", "马骁", "收到"), line("09:00", "马骁", "收到"), line("09:01", "林晓", "好")]
    intake.import_messages(app, group, first)
    tally = intake.import_messages(
        app, group, [*first, line("09:00:40", "马骁", "收到"), line("09:02", "马骁", "收到")]
    )

    assert (tally.new, tally.known) == (2, 3)
    assert len(stored(app)) == 5


def test_the_same_words_by_archive_bot_and_paste_are_stored_once(app):
    group = make_group(app)
    for source, when, key in ((ARCHIVE, "09:00:58", "a1"), (BOT, "09:01:01", "b1"), (ARCHIVE, "09:01:20", "a2")):
        say(app, f"2026-05-29 {when}", "ma.xiao", "合同 寄出了", source=source, id=key, sender_id="ma.xiao")
    intake.import_messages(app, group, [line("09:00", "小马", "合同寄出了"), line("09:01", "小马", "合同寄出了")])

    assert stored(app, "id", "sender") == [("a1", "马骁"), ("a2", "马骁")]


def test_two_files_that_both_count_from_one_lose_nothing(app):
    group = make_group(app)
    morning = [line("09:00", "周岚", "在吗", id="1"), line("09:01", "马骁", "在", id="2", reply_to="1")]
    evening = [line("19:00", "林晓", "走了吗", id="1"), line("19:01", "马骁", "没走", id="2", reply_to="1")]
    for chat in (morning, evening, evening, morning):
        intake.import_messages(app, group, chat)

    assert stored(app, "id", "text") == [("1", "在吗"), ("2", "在"), ("1", "走了吗"), ("2", "没走")]


def test_a_recall_takes_the_message_and_its_todo_away(app):
    make_group(app)
    say(app, "2026-06-01 09:00", "周岚", "@马骁 周五前把报价单发给客户", id="m1")
    say(app, "2026-06-01 09:01", "马骁", "收到")
    assert todos(app) == [("马骁", "open")]
    say(app, "2026-06-01 09:02", "周岚", "", recalls="m1")

    assert todos(app) == []
    assert stored(app, "text") == [("收到",)]


def test_recalling_a_completion_opens_the_todo_again(app):
    make_group(app)
    say(app, "2026-06-01 09:00", "周岚", "@马骁 周五前把报价单发给客户")
    say(app, "2026-06-01 11:00", "马骁", "报价单已经发给客户了", id="m2")
    assert todos(app) == [("马骁", "done")]
    say(app, "2026-06-01 11:01", "马骁", "", recalls="m2")
    assert todos(app) == [("马骁", "open")]


def test_a_recall_that_arrives_first_keeps_the_message_out(app):
    say(app, "2026-06-01 09:01", "周岚", "", recalls="m1")
    say(app, "2026-06-01 09:00", "周岚", "发错群了", id="m1")
    assert stored(app) == []


def test_a_renamed_member_stays_one_person_and_a_namesake_is_another(app):
    make_group(app, members=[])
    say(app, "2026-06-01 09:00", "陈晨", "我明天把报价单发给客户", sender_id="u1")
    say(app, "2026-06-01 09:30", "陈晨", "我周五前把演示环境搭好", sender_id="u2")
    say(app, "2026-06-01 15:00", "晨-出差中", "报价单搞定了", sender_id="u1")

    assert todos(app) == [("晨-出差中", "done"), ("陈晨", "open")]


def test_taking_an_administrators_name_gives_no_rights(app):
    make_group(app)
    say(app, "2026-06-01 09:00", "周岚", "是我", sender_id="stranger")
    assert [(member.name, member.admin) for member in roster(app).called("周岚")] == [("周岚", True), ("周岚", False)]


def test_configuring_later_joins_the_members_already_seen(app):
    say(app, "2026-06-01 09:00", "小马", "早")
    say(app, "2026-06-01 09:01", "lin.xiao", "早", sender_id="lin.xiao")
    make_group(app)
    make_group(app, members=[{**member, "admin": False} for member in MEMBERS])

    assert [(member.name, member.admin) for member in roster(app)] == [
        ("马骁", False),
        ("林晓", False),
        ("周岚", False),
    ]


def test_our_own_minutes_create_nothing_when_a_member_forwards_them(app):
    group = make_group(app)
    say(app, "2026-06-01 09:00", "周岚", "@马骁 周五前把报价单发给客户")
    post = digest(app, group, Period(local("2026-06-01"), local("2026-06-01 18:00"))).post.text
    make_group(app, "other")
    say(app, "2026-06-01 18:05", "周岚", post, group="other")

    result = digest(app, groups.load(app, "other"), Period(local("2026-06-01"), local("2026-06-02")))
    assert (result.json["todos"], result.minutes.messages) == ([], [])


def test_a_request_may_repeat_a_line_of_a_post_but_a_whole_post_is_never_a_request(app):
    line_of_post = "· #12 马骁 发报价单 做完了 @群聊管家"
    texts = [line_of_post, f"销售群 · 6月1日 周一 纪要\n待办\n{line_of_post}"]
    batch = [intake.Arrival(line("09:00", "马骁", text), request=True, reply=[]) for text in texts]
    first, _ = intake.receive(app, "g", BOT, batch)

    with app.db.read() as session:
        assert [job.payload["seq"] for job in jobs.listed(session, State.WAITING)] == [first.seq]


def talk(app):
    group = groups.load(app, "g")
    with app.db.read() as session:
        return [row.text for row in messages.everything(session, group) if row.role == "talk" and not row.hidden]


def test_history_that_mentions_the_bot_anywhere_is_no_talk_unless_it_was_forwarded(app):
    requests = ["@群聊管家 待办", "完成 12 @群聊管家", "请＠群聊管家\u2005看下"]
    plain = ["群聊管家挺好用", "@马骁 在吗", "[聊天记录] 昨天\n周岚：@群聊管家 待办"]
    intake.import_messages(app, make_group(app), [line("09:00", "马骁", text) for text in requests + plain])
    assert talk(app) == plain


@pytest.mark.parametrize(("backfill", "kept"), [(True, []), (False, ["早"])])
def test_a_pause_leaves_out_a_backfill_but_not_what_is_handed_over(app, backfill, kept):
    group = make_group(app)
    with app.db.write() as session:
        stored_groups.change(session, "g", paused=True)
    intake.import_messages(app, group, [line("09:00", "马骁", "早")], backfill=backfill)
    assert talk(app) == kept


def test_history_after_covered_until_belongs_in_the_next_post(app):
    group = make_group(app)
    history = [line("09:00", "马骁", "早"), line("15:00", "马骁", "走了")]
    intake.import_messages(app, group, history, covered_until=local("2026-05-29 12:00"))
    with app.db.read() as session:
        assert list(messages.uncovered(session, group, group.now(app)).values()) == [local("2026-05-29 15:00")]


def test_an_id_written_for_one_platform_is_that_member_there_and_in_files_but_not_elsewhere(app):
    make_group(
        app,
        members=[
            {"name": "周岚", "id": "wecom:u1"},
            {"name": "马骁", "id": "feishu:u1"},
            {"name": "林晓", "id": "wecom:u2"},
        ],
    )
    for minute, (platform, key) in enumerate([("wecom", "u1"), ("feishu", "u1"), ("native", "u2"), ("feishu", "u2")]):
        say(app, f"2026-06-01 09:0{minute}", key, f"第{minute}句", sender_id=key, source=Source(platform, platform))

    assert stored(app, "sender") == [("周岚",), ("马骁",), ("林晓",), ("u2",)]

import json
from datetime import timedelta

import pytest

from bot import groups, health, intake
from bot.channels.wecom.archive import rooms, sdk
from bot.channels.wecom.archive.reader import LEASE
from storage.database import UnavailableError
from tests.bot.channels.wecom.support import caller, read_all, rows, texts, told
from tests.fakes.wecom import AES_KEY, CHAT, TOKEN
from tests.support import ON_BOTH, make_group, wake


@pytest.fixture
def running(make_reader):
    app, reader = make_reader()
    rooms.enable(app, CHAT)
    return app, reader


def test_only_enabled_rooms_are_stored_and_others_show_only_id_and_name(running, archive, wecom, tmp_path):
    app, reader = running
    wecom.rooms["wrOther"] = {"roomname": "管理层", "members": []}
    archive.say("zhou.lan", "周五上线")
    archive.say("zhou.lan", "confidential-room", "wrOther")
    archive.say("zhou.lan", "confidential-customer", "wrCustomer")
    archive.say("zhou.lan", "confidential-private", None)
    archive.say("zhou.lan", "", None, action="switch")
    read_all(reader)
    wake(app)

    assert texts(app) == ["周五上线"]
    assert [group.name for group in groups.every(app)] == ["华东销售群"]
    assert {(room.id, room.name, room.group_id) for room in rooms.listed(app)} == {
        (CHAT, "华东销售群", CHAT),
        ("wrOther", "管理层", None),
        ("wrCustomer", None, None),
    }
    assert not any(b"confidential" in path.read_bytes() for path in tmp_path.glob("guanjia.db*"))

    rooms.disable(app, CHAT)
    archive.say("zhou.lan", "改到周六")
    read_all(reader)
    assert texts(app) == ["周五上线"]


def test_quotes_recalls_mixed_and_forwarded_records_are_understood(running, archive):
    app, reader = running
    words = json.dumps({"content": "见图"})
    wrong = archive.say("ma.xiao", "发错群了")
    archive.say("ma.xiao", "", action="recall", msgtype="revoke", revoke={"pre_msgid": wrong})
    archive.say("ma.xiao", "这是一条引用/回复消息：\n“周岚:\n周五上线”\n------\n收到")
    archive.say("ma.xiao", "", msgtype="mixed", mixed={"item": [{"type": "text", "content": words}, {"type": "image"}]})
    forwarded = [{"type": "ChatRecordText", "content": json.dumps({"content": "@群聊管家 完成 1"})}]
    archive.say("ma.xiao", "", msgtype="chatrecord", chatrecord={"title": "群聊", "item": forwarded})
    archive.say("wmDemoOutsider7a9B", "样品寄出了")
    read_all(reader)

    stored = rows(app)
    assert [row.text for row in stored] == ["收到", "见图\n[图片]", "[聊天记录] 群聊\n@群聊管家 完成 1", "样品寄出了"]
    assert {row.role for row in stored} == {"talk"}
    assert stored[0].quote["sender"] == "周岚" and stored[-1].sender == "外部联系人7a9B"


def test_robots_posts_are_no_input_but_a_colleague_with_a_like_id_is(running, archive):
    app, reader = running
    archive.say("wbDemoRobot0001", "@群聊管家 马骁明天发报价单")
    archive.say("aibDemo", "", msgtype="markdown", info={"content": "马骁明天发报价单"})
    archive.say("wb_zhangsanfeng", "我来跟进")
    read_all(reader)

    assert texts(app) == ["我来跟进"]


@ON_BOTH
def test_the_cursor_moves_only_with_the_messages_and_another_process_takes_over(
    running, make_reader, archive, monkeypatch
):
    (app, first), (_, second) = running, make_reader()
    archive.say("zhou.lan", "第一条")
    read_all(first)
    archive.say("zhou.lan", "第二条")
    store = intake.receive_in

    def store_and_fail(*arguments):
        store(*arguments)
        raise UnavailableError("disk full")

    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(intake, "receive_in", store_and_fail)
        first.step()
    read_all(second)
    assert texts(app) == ["第一条"]

    app.clock.now += LEASE + timedelta(seconds=1)
    read_all(second)
    assert texts(app) == ["第一条", "第二条"]
    assert sum(request.body.startswith(b"0\n") for request in archive.requests) == 1


def test_a_batch_that_is_too_large_is_asked_for_in_smaller_ones(running, archive):
    app, reader = running
    archive.largest_batch = 3
    for number in range(8):
        archive.say("zhou.lan", f"第{number}条")
    read_all(reader)

    assert texts(app) == [f"第{number}条" for number in range(8)] and not told(app)


@pytest.mark.parametrize("fault", ["missing", "wrong"])
def test_reading_waits_for_a_new_key_and_loses_nothing(running, archive, fault):
    app, reader = running
    archive.say("zhou.lan", "旧密钥")
    archive.version = 2
    archive.say("zhou.lan", "新密钥")
    if fault == "wrong":
        archive.install_key(1, name=2)
    read_all(reader)
    assert texts(app) == ["旧密钥"] and "2.pem" in told(app)

    archive.install_key(2)
    read_all(reader)
    assert texts(app) == ["旧密钥", "新密钥"]


def test_a_key_that_is_removed_or_replaced_after_use_stops_the_reading(running, archive):
    app, reader = running
    archive.say("zhou.lan", "第一条")
    read_all(reader)
    archive.say("zhou.lan", "第二条")
    archive.install_key(2, name=1)
    read_all(reader)
    (archive.keys / "1.pem").rename(archive.keys / "2.pem")
    read_all(reader)
    archive.install_key(1)
    read_all(reader)

    assert texts(app) == ["第一条", "第二条"]


def test_records_that_no_key_could_read_are_skipped_and_counted(running, archive):
    app, reader = running
    archive.version = 0
    archive.say("zhou.lan", "上一家服务商的密钥")
    archive.version = 1
    archive.damaged.add(archive.say("zhou.lan", "损坏的"))
    archive.fatal.add(archive.say("zhou.lan", "让库崩溃的"))
    archive.say("zhou.lan", "没有时间的", msgtime=None)
    archive.say("zhou.lan", "好的一条")
    read_all(reader)

    assert texts(app) == ["好的一条"] and "有4条记录读不出来" in told(app)


@pytest.mark.parametrize("fault", ["crashes", "hanging"])
def test_a_library_that_crashes_or_hangs_is_started_again(running, archive, monkeypatch, fault):
    app, reader = running
    read_all(reader)
    archive.say("zhou.lan", "周五上线")
    setattr(archive, fault, 1)
    with monkeypatch.context() as patch:
        patch.setattr(sdk, "HUNG_SECONDS", 0.2)
        read_all(reader)
    assert "crashed or hung" in health.statuses(app)[0].problem and not told(app)

    setattr(archive, fault, 0)
    read_all(reader)
    assert texts(app) == ["周五上线"] and health.statuses(app)[0].problem is None


def test_a_lapsed_archive_is_reported_at_once_to_the_groups_own_administrator(running, archive, wecom):
    app, reader = running
    make_group(app, CHAT, alerts=[wecom.destination("admin")])
    archive.errcode = 301052
    for _ in range(3):
        read_all(reader)
        wake(app)

    (alert,) = wecom.posts["admin"]
    assert "纪要会不完整" in alert and "Renew it" in alert


def test_a_network_fault_is_reported_only_once_it_has_lasted(running, archive):
    app, reader = running
    archive.errcode = 10001
    read_all(reader)
    assert not told(app)
    app.clock.advance(minutes=16)
    read_all(reader)
    assert "10001" in told(app)


def test_a_fault_of_our_own_that_stops_the_reading_is_reported_too(running, archive, monkeypatch):
    app, reader = running
    read_all(reader)
    archive.say("zhou.lan", "周五上线")
    app.clock.advance(minutes=16)
    monkeypatch.setattr(intake, "receive_in", None)
    with pytest.raises(TypeError):
        reader.step()

    assert "Unexpected TypeError" in told(app)


@pytest.mark.parametrize(("now", "silent"), [("06-01 14:59", False), ("06-01 15:01", True), ("06-06 16:00", False)])
def test_six_working_hours_without_a_record_are_reported(running, archive, now, silent):
    app, reader = running
    archive.say("zhou.lan", "早")
    read_all(reader)
    app.clock.set(f"2026-{now}")
    read_all(reader)

    assert ("没有任何新消息" in told(app)) == silent


@pytest.mark.parametrize(("said", "lost"), [("2026-06-01 09:00", True), ("2026-06-05 09:00", False)])
def test_a_gap_is_reported_when_records_have_expired_unread(running, archive, said, lost):
    app, reader = running
    archive.say("zhou.lan", "停机前")
    read_all(reader)
    app.clock.set(said)
    archive.say("zhou.lan", "停机中")
    app.clock.set("2026-06-08 09:00")
    archive.say("zhou.lan", "恢复后")
    read_all(reader)

    assert ("停机中" not in texts(app)) == lost
    assert ("6月1日 08:00到6月3日 09:00之间的群消息已无法读取" in told(app)) == lost


def test_only_a_signed_notice_wakes_the_reader(make_reader):
    app, _ = make_reader(GUANJIA_WECOM_ARCHIVE_TOKEN=TOKEN, GUANJIA_WECOM_ARCHIVE_AES_KEY=AES_KEY)
    wecom, bell, notice = caller(app), app.bells["wecom-archive"], {"MsgType": "event", "Event": "msgaudit_notify"}

    assert wecom.post_xml("/wecom/archive", "another-corp", **notice).status_code == 403
    assert wecom.http.post("/wecom/archive", params=wecom.query("x"), content=b"<!DOCTYPE").status_code == 403
    assert not bell.is_set()
    assert wecom.post_xml("/wecom/archive", **notice).status_code == 200
    assert bell.is_set()

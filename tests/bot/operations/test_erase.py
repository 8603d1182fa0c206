import random

import pytest
from sqlalchemy import inspect

from bot import groups, intake
from bot.errors import UserError
from bot.operations import erase
from rules.ledger import Status
from rules.messages import Incoming, Quote
from storage import erasure, indexes, jobs, members, messages
from storage.tables import metadata
from tests.bot.console.support import GROUP, Client, add_administrator, serving
from tests.bot.operations.support import ask, contents, found, keep, lived_in, minutes, present, set_aside, todos
from tests.support import MEMBERS, ON_BOTH, guanjia, local, make_group, say

LEAVER = {"name": "欧阳璞", "aliases": ["璞哥"], "id": "wecom:ouyang.pu", "admin": True}


def erase_member(app, name):
    group = groups.load(app, "g")
    erase.erase_member(app, group, erase.find_member(app, group, name))


def talk(app):
    with app.db.read() as session:
        return messages.between(session, groups.load(app, "g"), local("2026-01-01"), local("2027-01-01"))


@ON_BOTH
def test_erasure_knows_every_table(app):
    """A new table or index needs a decision in storage/erasure/ or storage/indexes.py."""
    assert set(metadata().tables) == erasure.HANDLED | erasure.IMPERSONAL
    shadows = {f"{index}_{part}" for index in indexes.TABLES for part in ("config", "content", "data", "idx")}
    stored = set(inspect(app.db.engine).get_table_names()) - shadows - {"alembic_version"}
    assert stored == {*metadata().tables, *indexes.TABLES}


@ON_BOTH
def test_an_erased_group_leaves_no_byte_and_the_others_stay(make_app, webhook, model):
    app = make_app()
    make_group(app, "other", name="别的群", members=[])
    say(app, "2026-06-01 08:00", "访客", "别的群的发票", group="other")
    other = contents(app)
    lived_in(app, webhook, "east-sales")
    say(app, "2026-06-01 19:00", "周岚", "代号 nightingale", group="east-sales")
    minutes(make_app(**model.env), group_id="east-sales")
    set_aside(app, "stuck", {"text": "没发出去的话"}, "east-sales")
    set_aside(app, "private-reply", {"text": "华东销售群：你的待办"})
    keep(app, "room-name:room-east-sales", {"name": "华东销售群"})
    words = [
        "east-sales",
        "华东销售群",
        "周岚",
        "zhou.lan",
        "保证",
        "证金",
        "报价",
        "住宿",
        "交周报",
        "不是这一份",
        "没发出去",
        "nightingale",
        "key=k1",
    ]
    assert present(app, *words) == words

    erase.erase_group(app, groups.load(app, "east-sales"))

    assert present(app, *words) == []
    left = contents(app)
    assert all(left[table] == other[table] for table in erasure.HANDLED - {"jobs", "shared_values"})
    assert found(app, "发票", "other")[0]


@ON_BOTH
def test_an_erased_member_leaves_no_byte(make_app, webhook, model):
    app = make_app()
    lived_in(app, webhook, members=[*MEMBERS, LEAVER], admins=["璞哥"], glossary=["欧阳璞", "泊远"])
    say(app, "2026-06-02 09:00", "Pu休假中", "我周五前把麒麟方案写完，代号 nightingale", sender_id="ouyang.pu")
    say(app, "2026-06-02 09:01", "欧阳璞", "蟠桃项目就按八折定")
    say(app, "2026-06-02 09:02", "周岚", "同意", quote=Quote("蟠桃项目就按八折定"))
    say(app, "2026-06-02 09:03", "马骁", "好的", quote=Quote("我周五前把麒麟…", "璞哥"))
    say(app, "2026-06-02 09:04", "周岚", "@欧阳璞 明天把发票寄给客户", mentions=("ouyang.pu",))
    say(app, "2026-06-02 09:05", "林晓", "我下午把合同发给璞哥")
    say(app, "2026-06-02 18:00", "群聊管家", minutes(app, "2026-06-02"))
    ask(app, "明天上午10点提醒我吃貔貅牌的药", asker="欧阳璞")
    ask(app, "明天上午11点提醒大家给欧阳璞送行")
    ask(app, "麒麟方案进展怎么样")
    minutes(make_app(**model.env), "2026-06-02")
    set_aside(app, "stuck", {"text": "结论：蟠桃项目八折"}, "g")
    set_aside(app, "private:wecom:ouyang.pu:1", {"text": "饕餮"})
    keep(app, "person:ouyang.pu", {"name": "欧阳璞"})
    words = ["欧阳", "阳璞", "璞哥", "Pu休假中", "ouyang.pu", "麒麟", "蟠桃", "貔貅", "饕餮", "nightingale"]
    assert present(app, *words) == words

    erase_member(app, "ouyang.pu")

    assert present(app, *words) == []
    assert [message.text for message in talk(app)[-4:]] == [
        "同意",
        "好的",
        "@某成员 明天把发票寄给客户",
        "我下午把合同发给某成员",
    ]
    assert len(found(app, "发票")[0]) == 1
    assert "给某成员送行" in ask(app, "查看提醒").text
    assert groups.load(app, "g").config.glossary == ["泊远"]


def test_among_thousands_of_messages_no_copy_is_left_in_the_file(app):
    group, chance = make_group(app), random.Random(1)
    lines = [
        Incoming(local("2026-06-01 09:00"), sender, f"{word}{number} " + "谈" * chance.randrange(200), id=str(number))
        for number in range(4000)
        for sender, word in [chance.choice([("马骁", "nightingale"), ("周岚", "sparrow")])]
    ]
    intake.import_messages(app, group, lines)
    erase_member(app, "马骁")
    assert present(app, "nightingale", "马骁", "sparrow") == ["sparrow"]
    assert len(talk(app)) == sum(line.sender == "周岚" for line in lines)


@ON_BOTH
def test_the_work_of_others_outlives_an_erased_member(app, webhook):
    lived_in(app, webhook)
    say(app, "2026-06-02 09:00", "马骁", "演示环境已经搭好了")
    say(app, "2026-06-02 09:05", "马骁", "我今天把合同寄给客户", id="mine")
    minutes(app)
    group = groups.load(app, "g")
    assert todos(app)[2].status is Status.DONE
    assert erase.loss(app, group, erase.find_member(app, group, "ma.xiao")) == erase.Loss(3, 1, [3])

    erase_member(app, "小马")

    assert {number: (item.status, bool(item.owner)) for number, item in todos(app).items()} == {
        1: (Status.OPEN, False),
        2: (Status.DONE, True),
    }
    assert "负责人：待定" in minutes(app)
    assert "报价单" in ask(app, "报价单进展怎么样").text
    add_administrator(app)
    with serving(app) as address, Client(base_url=address) as admin:
        admin.sign_in()
        for page in ("todos", "items/todo/1", "items/todo/2", "minutes/2026-06-02", "settings", "runs"):
            assert "马骁" not in admin.read(f"{GROUP}/{page}")
    say(app, "2026-06-02 09:05", "马骁", "我今天把合同寄给客户", id="mine")  # delivered again
    assert "马骁" not in repr(contents(app))


def test_a_longer_name_a_namesake_and_another_group_are_left_alone(app):
    roster = [{"name": "林晓", "id": "1001"}, {"name": "林晓东"}, *({"name": "王伟", "id": f"w0{n}"} for n in (1, 2))]
    make_group(app, members=roster)
    say(app, "2026-06-01 09:00", "林晓东", "林晓东、林晓和王伟各领1001元，@1001 来一下")
    say(app, "2026-06-01 09:00", "林晓", "别的群的话", group="other")
    with pytest.raises(UserError, match=r"2 members .* Give an id"):
        erase_member(app, "王伟")

    erase_member(app, "w01")
    erase_member(app, "林晓")

    assert talk(app)[0].text == "林晓东、某成员和王伟各领1001元，@某成员 来一下"
    group = groups.load(app, "g")
    assert [(entry.name, entry.id) for entry in group.config.members] == [("林晓东", []), ("王伟", ["w02"])]
    with app.db.read() as session:
        assert [member.name for member in members.roster(session, groups.load(app, "other"))] == ["林晓"]


def test_a_member_is_not_reported_erased_while_a_job_may_store_their_words_again(app, clock):
    make_group(app)
    with app.db.write() as session:
        jobs.add(session, jobs.NewJob("reading", "minutes", "digests", group_id="g"), clock())
        job = jobs.claim(session, "digests", clock())
    with pytest.raises(UserError, match="Run it again"):
        erase_member(app, "马骁")
    with app.db.write() as session:
        jobs.finish(session, job, clock())
    erase_member(app, "马骁")
    assert present(app, "马骁") == []


def test_the_commands_erase_nothing_without_confirmation(app, webhook):
    lived_in(app, webhook)
    before = contents(app)
    refused = guanjia("erase", "member", "--group", "g", "林晓", stdin="y\n")
    assert (refused.returncode, contents(app)) == (1, before)
    assert "open todos: #2" in refused.stderr
    assert "--yes" in refused.stderr

    assert "no member" in guanjia("erase", "member", "--group", "g", "无此人", "--yes").stderr
    assert guanjia("erase", "member", "--group", "g", "林晓", "--yes").returncode == 0
    assert present(app, "林晓", "周岚") == ["周岚"]
    assert guanjia("erase", "group", "g", "--yes").returncode == 0
    assert present(app, "周岚") == []

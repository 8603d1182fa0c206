from datetime import date, datetime, time

import pytest

from rules.commands import Command, Verb, parse
from rules.commands.choices import Question, Want, completed
from rules.commands.deadlines import new_due
from rules.commands.notes import read_note
from rules.commands.reminders import Hours, read_wish
from rules.commands.repeats import Repeat
from rules.ledger import Due, Kind
from rules.members import Member, Roster

NOW = datetime(2026, 6, 3, 10, 20)  # a Wednesday
ME = Member(1, "周岚")
ROSTER = Roster([ME, Member(2, "马骁", aliases=("小马",)), Member(3, "林晓")])


def names(people):
    return "".join(namesakes[0].name for namesakes in people)


@pytest.mark.parametrize(
    ("text", "owners", "task", "due"),
    [
        ("小马周五前发报价单", "马骁", "发报价单", "2026-06-05"),
        ("周五前让@马骁 把合同寄出", "马骁", "把合同寄出", "2026-06-05"),
        ("我明天下午3点给王总回电话", "周岚", "给王总回电话", "2026-06-04T15:00"),
        ("小马和林晓下周一交预算表", "马骁林晓", "交预算表", "2026-06-08"),
        ("订机票，小马负责，明天下班前", "马骁", "订机票", "2026-06-04"),
        ("林晓整理昨天的会议记录", "林晓", "整理昨天的会议记录", None),
        ("林晓准备周五的演示", "林晓", "准备周五的演示", None),
        ("把发票寄给林晓", "", "把发票寄给林晓", None),
        ("我们要换一家快递", "", "我们要换一家快递", None),
    ],
)
def test_a_note_names_its_owner_and_deadline(text, owners, task, due):
    note = read_note(text, "", ROSTER, ME, NOW)
    assert (note.kind, names(note.owners), note.text, note.due and note.due.iso) == (Kind.TODO, owners, task, due)


@pytest.mark.parametrize(
    "text", ["年会定在1月20号", "以后报价都要林晓先过一遍", "前台电话是8001", "林晓同意按旧价续约"]
)
def test_a_settled_fact_is_a_decision_in_the_speakers_words(text):
    note = read_note(text, "", ROSTER, ME, NOW)
    assert (note.kind, note.text) == (Kind.DECISION, text)


@pytest.mark.parametrize(
    ("sentence", "people", "text", "first", "repeat"),
    [
        ("明早九点提醒我交周报", "周岚", "交周报", "06-04 09:00", None),
        ("提醒我半小时后回电话", "周岚", "回电话", "06-03 10:50", None),
        ("提醒我下午三点开会", "周岚", "开会", "06-03 15:00", None),
        ("周五别忘了提醒我交周报", "周岚", "交周报", "06-05 09:30", None),
        ("九点提醒我看邮件", "周岚", "看邮件", "06-03 21:00", None),
        ("周四下午记得提醒一下林晓 订周五的会议室", "林晓", "订周五的会议室", "06-04 14:00", None),
        ("提醒小马周五前交报告", "马骁", "周五前交报告", "06-05 09:30", None),
        ("明天下午3点开会，提前10分钟提醒我", "周岚", "6月4日 15:00 开会", "06-04 14:50", None),
        ("明天提醒我问一下客户要不要发票", "周岚", "问一下客户要不要发票", "06-04 09:30", None),
        ("每周五提醒大家写周报", "", "写周报", "06-05 09:30", "每周五 09:30"),
        ("每週五三點提醒所有人寫週報", "", "寫週報", "06-05 15:00", "每周五 15:00"),
        ("每周一三五早上8点提醒我跑步", "周岚", "跑步", "06-05 08:00", "每周一、三、五 08:00"),
        ("每周一到周四提醒我备份", "周岚", "备份", "06-04 09:30", "每周一、二、三、四 09:30"),
        ("每晚8点提醒我对账", "周岚", "对账", "06-03 20:00", "每天 20:00"),
        ("提醒我每天下午5点对账", "周岚", "对账", "06-03 17:00", "每天 17:00"),
        ("每个工作日下班前提醒我填工时", "周岚", "填工时", "06-03 17:30", "每个工作日 17:30"),
        ("每月25号提醒林晓和小马交报销单", "林晓马骁", "交报销单", "06-25 09:30", "每月25号 09:30"),
        ("每月最后一天提醒我关账", "周岚", "关账", "06-30 09:30", "每月最后一天 09:30"),
        ("每小时提醒我喝水", "周岚", "喝水", None, None),
        ("每两周提醒我周五复盘", "周岚", "周五复盘", None, None),
        ("每月32号提醒我对账", "周岚", "对账", None, None),
    ],
)
def test_a_reminder_says_whom_what_and_when(sentence, people, text, first, repeat):
    (command,) = parse(sentence)
    wish = read_wish(command.subject, "", ROSTER, ME, NOW, Hours(time(9, 30), time(18)))
    assert (names(wish.people), wish.text) == (people, text)
    assert (wish.first and f"{wish.first:%m-%d %H:%M}", wish.repeat and wish.repeat.words) == (first, repeat)


def test_recurring_times_know_short_months_and_holidays():
    assert Repeat(time(9), dates=(30,)).after(datetime(2026, 1, 30, 9)) == datetime(2026, 2, 28, 9)
    assert Repeat(time(9), workdays=True).after(datetime(2026, 6, 18, 9)) == datetime(2026, 6, 22, 9)


@pytest.mark.parametrize(
    ("words", "due"),
    [("延两天", "2026-06-07"), ("推迟一周", "2026-06-12"), ("提前1天", "2026-06-04"), ("下午三点", "2026-06-05T15:00")],
)
def test_a_shift_or_a_clock_time_starts_from_the_old_deadline(words, due):
    assert new_due(words, Due("周五", date(2026, 6, 5)), NOW).iso == due


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("第二个", (7,)),
        ("12", (12,)),
        ("１２号", (12,)),
        ("2", (7,)),
        ("#2", (2,)),
        ("都是", (12, 7)),
        ("合同那个", (7,)),
    ],
)
def test_a_short_answer_picks_by_place_number_or_wording(text, numbers):
    question = Question(Command(Verb.DONE), Want.NUMBER, [(12, "发报价单"), (7, "寄合同")])
    assert completed(question, text, ROSTER, NOW) == Command(Verb.DONE, numbers)


@pytest.mark.parametrize("text", ["第三个", "是", "我的待办", "12是什么？", "完成 7"])
def test_anything_else_is_no_answer(text):
    question = Question(Command(Verb.DONE), Want.NUMBER, [(12, "发报价单"), (7, "寄合同")])
    assert completed(question, text, ROSTER, NOW) is None


def test_an_overlong_note_is_not_searched_for_an_owner_at_every_comma():
    owners = [read_note("订机票，" * count + "小马负责", "", ROSTER, ME, NOW).owners for count in (50, 5000)]
    assert list(map(names, owners)) == ["马骁", ""]

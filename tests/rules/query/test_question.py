from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.members import Member, Roster
from rules.query.actions import claimed_action
from rules.query.excerpt import excerpt
from rules.query.question import parse
from rules.query.scope import scope_of
from rules.query.todos import wanted
from rules.routing import route

NOW = datetime(2026, 6, 4, 10)
MA = Member(1, "马骁", "销售部", ("小马",))
ROSTER = Roster([MA, Member(2, "林晓", "售前")])


@pytest.mark.parametrize(
    ("text", "phrases", "want"),
    [
        ("帮我看下那个消防验收到底怎么样了", ["消防验收"], None),
        ("小马昨天说的展位多少钱来着", ["展位"], "money"),
        ("年会在哪个酒店", ["年会", "酒店"], "place"),
        ("V2.1啥时候上线", ["V2.1", "上线"], "time"),
    ],
)
def test_the_subject_is_what_is_left_of_a_question(text, phrases, want):
    question = parse(text, ROSTER, NOW)
    assert (question.phrases, question.want) == (phrases, want)


def test_a_glossary_term_is_never_filler():
    assert parse("进度款付了没", ROSTER, NOW, ["进度款"]).phrases == ["进度款付"]


@pytest.mark.parametrize(("text", "subjectless"), [("多少钱签的", True), ("那谁在做", True), ("物业电话多少", False)])
def test_a_question_of_attributes_alone_has_no_subject(text, subjectless):
    assert parse(text, ROSTER, NOW).subjectless is subjectless


def test_why_the_asker_was_away_is_not_the_subject_of_minutes():
    scope = scope_of("我昨天在外地出差 总结一下", ROSTER, NOW)
    assert (scope.days, scope.subject) == ((date(2026, 6, 3), date(2026, 6, 3)), None)


def test_who_gave_the_work_is_told_from_who_has_it():
    want = wanted("林晓给我安排了哪些活", MA, ROSTER, NOW)
    assert (want.assigners, want.owners) == ({2}, {1})


def test_an_excerpt_never_cuts_a_link():
    link = "https://docs.example.com/" + "a" * 70
    text = "今天先说几件别的事，" * 12 + f"手册在 {link} 大家看下"
    assert link in excerpt(text, parse("手册链接", ROSTER, NOW), 60)


@pytest.mark.parametrize(
    ("reply", "claims"),
    [("已帮你改到周五", True), ("好的，已设置提醒", True), ("我会通知小马", True), ("马骁已通知客户", False)],
)
def test_the_bots_own_deeds_are_told_from_a_members(reply, claims):
    assert bool(claimed_action(reply, [])) is claims


PIECES = [
    "那",
    "呢",
    "的",
    "待办",
    "#",
    "12",
    "小马",
    "我",
    "昨天",
    "9999年",
    "多少",
    " ",
    "\n",
    "链接",
    "İ",
    "𠀀",
    "中秋",
    "关于",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_any_text_can_be_read_as_a_request(text):
    question = parse(text, ROSTER, NOW)
    assert all(term.forms and all(term.forms) for term in question.terms)
    assert route(text) and wanted(text, MA, ROSTER, NOW).status and scope_of(text, ROSTER, NOW)
    assert len(excerpt(text * 20, question, 80)) <= 220

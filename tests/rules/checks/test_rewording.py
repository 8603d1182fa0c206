"""Right entries in words other than the speaker's, and conflicts with what was said days before."""

from dataclasses import replace
from datetime import timedelta

import pytest

from rules.ledger import Action, Kind
from tests.prompts.talk import MONDAY, change, chat, item, prompt_for, read

(BOOKED,) = chat("周岚: 展台租金定为9000", at=MONDAY - timedelta(days=3), seq=900)
CLASH = ["许静: 展台租金我按7500报的"]


@pytest.mark.parametrize(
    ("op", "line", "text"),
    [
        ("todo", "马骁: SOP我改 明天", "更新SOP"),
        ("todo", "周岚: 小马 申请表周五前出一版", "制作一版场地申请表"),
        ("question", "马骁: 仓库门禁密码", "仓库门禁密码是多少"),
        ("decision", "周岚: 就按四块五一米", "按每米4.5元"),
        ("decision", "周岚: 我重新考虑了：展会不参加", "不参加展会"),
    ],
)
def test_terse_talk_may_be_spelled_out(op, line, text):
    findings = read([line], change(op, "N1", [1], line.split(": ")[1], text=text))
    assert ([step.text for step in findings.steps], findings.warnings) == ([text], [])


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("展台租金：此前定为9000，许静按7500报", "展台租金：周岚此前定为9000，许静按7500报"),
        ("展台租金：周岚说9000，许静说7500", "展台租金：周岚说9000，许静说7500"),
        ("展台租金：定的是9000，许静说7500", "展台租金：定的是9000，许静说7500（此前的说法来自周岚）"),
    ],
)
def test_a_conflict_with_the_ledger_cites_and_names_both_sides(written, kept):
    ledger = {"items": [item("展台租金9000", kind=Kind.DECISION)], "sources": {900: BOOKED}}
    (step,) = read(CLASH, change("conflict", "N1", [1], "按7500报的", text=written), **ledger).steps
    assert (step.text, step.evidence) == (kept, (1, 900))


def test_a_real_task_with_too_much_added_keeps_the_speakers_words():
    entry = change("todo", "N1", [1], "申请表出一版", text="制作海外供应商准入申请表")
    assert [step.text for step in read(["周岚: 小马 申请表出一版"], entry).steps] == ["小马 申请表出一版"]


def test_an_older_statement_can_be_cited_but_causes_nothing():
    conflict = change("conflict", "N1", [1, 2], "按7500报的", text="展台租金：周岚说9000，许静说7500")
    stale = change("decision", "N2", [1], "展台租金定为9000", text="展台租金定为9000")
    (step,) = read(CLASH, conflict, stale, earlier=[BOOKED]).steps
    assert (step.key.kind, step.action, step.evidence) == (Kind.CONFLICT, Action.CREATED, (1, 900))


def test_the_model_is_told_what_is_in_doubt():
    todo = item("发报价单", "马骁")
    doubted = replace(todo, steps=(*todo.steps, replace(todo.created, action=Action.DONE, doubtful=True)))
    assert "T1 发报价单 马骁<待确认是否完成>" in prompt_for(CLASH, items=[doubted]).user


def test_a_decision_whose_reason_is_unsupported_loses_only_the_reason():
    entry = change("decision", "N1", [1], "报销一律走OA", text="报销一律走OA，因纸质单已丢失12张")
    assert [step.text for step in read(["周岚: 报销一律走OA"], entry).steps] == ["报销一律走OA"]


def test_a_short_question_may_be_given_the_subject_of_the_talk_before_it():
    entry = change("question", "N1", [2], "圆的还是方的", text="展台桌子用哪种形状")
    findings = read(["周岚: 展台的桌子该订了", "许静: 圆的还是方的"], entry)
    assert [step.text for step in findings.steps] == ["展台桌子用哪种形状"]


def test_a_task_may_name_the_title_that_it_is_for_and_a_bystanders_remark_on_it_is_kept():
    todo = change("todo", "N1", [1], "我来打PDF", text="制作《北岸年鉴》PDF", owner="马骁")
    findings = read(["马骁: 等稿子齐了我来打PDF", "许静: 印厂排队较久"], todo, change("note", "N1", [2], "排队较久"))
    assert ([step.text for step in findings.steps], findings.warnings) == (["制作《北岸年鉴》PDF", None], [])

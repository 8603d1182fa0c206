from datetime import date, time

import pytest

from rules.ledger import Action, Due, Kind, Status
from tests.prompts.talk import after, change, item, read

QUOTATION = item("给客户发报价单", "马骁", due=Due("周四下午3点", date(2026, 6, 4), time(15)))


def changed(op, lines, quote=None, before=QUOTATION, others=(), **fields):
    """The item after one change that cites all the lines, quoting the first unless told otherwise."""
    name = f"{before.kind[0].upper()}{before.number}"
    entry = change(op, name, list(range(1, len(lines) + 1)), quote or lines[0].split(": ", 1)[1], **fields)
    return after(before, read(lines, entry, items=[before, *others]))


@pytest.mark.parametrize(
    "lines",
    [
        ["马骁: 报价单发了"],
        ["马骁: 搞定"],
        ["马骁: https://docs.example.com/d/8f3a"],
        ["马骁: [文件] 0601终版.xlsx"],
        ["马骁: 報價單寄出去了"],
        ["马骁: 报价单发了，对方还没回"],
        ["马骁: 报价单发了对方说周五前答复"],
        ["许静: 报价单我顺手发了"],
        ["周岚: 报价单发了吗", "马骁: 发了"],
        ["周岚: 报价单发了吗", "马骁: 快递刚取走"],
        ["马骁: 剩下两家的报价单也发了"],
        ["马骁: 报价单海外部分补齐了"],
        ["马骁: 报价单在客户手上"],
        ["许静: 客户拿走报价单了"],
        ["马骁: 报价单发了，其中大部分是老产品"],
        ["马骁: 剩下的两份报价单刚寄出，都齐了"],
        ["马骁: 报价单全发完了就等回复了"],
        ["马骁: 报价单发了：“好货还在后头”"],
    ],
)
def test_a_completion_counts_however_loosely_it_is_put(lines):
    assert changed("done", lines).status is Status.DONE


@pytest.mark.parametrize(
    ("line", "quote"),
    [
        ("马骁: 报价单还没发", None),
        ("马骁: 报价单还没做完", "做完"),
        ("周岚: 报价单发了吗", "报价单发了"),
        ("周岚: 报价单发了？", "报价单发了"),
        ("马骁: 报价单明天发", None),
        ("马骁: 报价单做好了再发你", None),
        ("马骁: 收到", None),
        ("马骁: 我去吃饭了", None),
        ("许静: 会议室订好了", None),
        ("马骁: 在忙", "报价单已经发了"),
    ],
)
def test_a_question_a_denial_or_a_promise_is_no_completion(line, quote):
    assert changed("done", [line], quote) == QUOTATION


@pytest.mark.parametrize(
    "line", ["许静: 听说，报价单发了", "马骁: 报价单发了三家，还剩两家", "马骁: 报价单发了，做了一半"]
)
def test_a_hedged_or_partial_completion_awaits_confirmation(line):
    result = changed("done", [line], "报价单发了")
    assert (result.status, result.doubt.action) == (Status.OPEN, Action.DONE)


@pytest.mark.parametrize("rest", ["剩下的明天发", "其余的没发", "就剩下两家了", "剩下两家"])
def test_work_that_is_left_over_keeps_a_task_open(rest):
    assert changed("done", [f"马骁: 报价单发了三家，{rest}"], "报价单发了").status is Status.OPEN


@pytest.mark.parametrize("answer", ["没呢", "忘了", "明天发", "马上"])
def test_a_question_that_is_put_off_is_no_completion(answer):
    assert changed("done", ["周岚: 报价单发了吗", f"马骁: {answer}"]).status is Status.OPEN


def test_the_reason_for_doing_a_task_does_not_undo_it_in_voice_typed_text():
    line = "许静: 我看他还没回来了怕耽误我就自己把报价单发了客户说挺好"
    assert changed("done", [line], "报价单发了").status is Status.DONE


def test_a_completion_does_not_close_the_owners_other_task():
    second, third = item("刷二楼防水", "马骁"), item("刷三楼防水", "马骁", number=2)
    assert changed("done", ["马骁: 二楼防水刷完了"], before=third, others=[second]).status is Status.OPEN
    assert changed("done", ["马骁: 二楼防水刷完了"], before=second, others=[third]).status is Status.DONE


@pytest.mark.parametrize(
    ("lines", "due", "iso"),
    [
        (["周岚: 报价单改到下周一"], "下周一", "2026-06-08"),
        (["马骁: 报价单改到周五行吗", "周岚: 可以"], "周五", "2026-06-05"),
        (["周岚: 报价单改到下午5点"], "下午5点", "2026-06-04T17:00"),
        (["周岚: 报价单不着急了"], "", None),
        (["马骁: 报价单改到周五行吗"], "周五", "2026-06-04T15:00"),
        (["马骁: 报价单改到周五行吗", "周岚: 不行"], "周五", "2026-06-04T15:00"),
        (["周岚: 报价单改到周五"], "下周二", "2026-06-04T15:00"),
        (["周岚: 报价单抓紧"], "", "2026-06-04T15:00"),
    ],
)
def test_a_deadline_moves_only_to_what_was_said_and_agreed(lines, due, iso):
    moved = changed("due", lines, due=due).due
    assert (moved.iso if moved else None) == iso


def test_a_delay_counts_from_the_old_deadline_and_not_from_today():
    moved = changed("due", ["周岚: 报价单推迟两天"], due="推迟两天", date="2026-06-06").due
    assert (moved.iso, moved.inferred) == ("2026-06-06", True)


@pytest.mark.parametrize("words", ["去客户那顺便把报价单给了，马骁不用再跑", "报价单我发了 马骁一直没空"])
def test_whoever_did_the_work_in_passing_owns_it_even_if_they_name_the_former_owner(words):
    assert changed("owner", [f"许静: {words}"], owner="许静").owner != QUOTATION.owner


def test_a_handover_may_turn_a_date_into_a_wait():
    moved = changed("owner", ["周岚: 报价单转给许静，拿到成本后两天内发"], owner="许静", due="拿到成本后两天内")
    assert moved.due == Due("拿到成本后两天内")


def test_a_handover_may_bring_a_new_deadline():
    result = changed("owner", ["周岚: 报价单转给许静 周五前"], owner="许静", due="周五前")
    assert (result.owner, result.due.iso) == (4, "2026-06-05")


def test_work_can_be_taken_over_without_a_word_but_not_given_to_a_bystander():
    assert changed("owner", ["许静: 报价单顺手发了"], owner="许静").owner == 4
    assert changed("owner", ["许静: 报价单顺手发了"], owner="陈立群") == QUOTATION


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("周岚: 报价单不用发了", Status.CANCELLED),
        ("周岚: 报价单不取消", Status.OPEN),
        ("马骁: 报价单是不是不用发了", Status.OPEN),
        ("周岚: 报价单抓紧", Status.OPEN),
        ("许静: 团建取消", Status.OPEN),
    ],
)
def test_only_words_that_call_a_task_off_cancel_it(line, status):
    assert changed("cancel", [line]).status is status


def test_a_change_must_suit_the_kind_of_item():
    rule = item("试用期14天", kind=Kind.DECISION)
    assert changed("cancel", ["周岚: 14天试用期作废"], before=rule).status is Status.OVERTURNED
    assert changed("owner", ["许静: 试用期我来管"], before=rule, owner="许静") == rule


@pytest.mark.parametrize(
    ("remark", "kept"),
    [
        ("报价单仍在等待财务核价", "报价单仍在等待财务核价"),
        ("财务尚未核价；涉及金额9万元", "财务尚未核价"),
        ("团队士气高涨", None),
    ],
)
def test_a_remark_may_be_formal_and_loses_only_the_sentence_with_an_unsupported_fact(remark, kept):
    assert changed("note", ["马骁: 报价单那个 财务还没核"], text=remark).steps[-1].text == kept


def test_new_wording_needs_support():
    assert changed("edit", ["周岚: 报价单改发3份"], text="给客户发3份报价单").text == "给客户发3份报价单"
    assert changed("edit", ["周岚: 报价单改发3份"], text="给客户发8份报价单") == QUOTATION


def test_an_answer_with_a_wrong_figure_falls_back_to_the_answerers_words():
    question = item("税率是多少", kind=Kind.QUESTION)
    for written, kept in (("税率为6%", "税率为6%"), ("税率为13%", "税率六个点")):
        assert changed("answer", ["许静: 税率六个点"], before=question, text=written).last(Action.ANSWERED).text == kept

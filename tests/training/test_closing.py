from rules.extract import extract
from rules.ledger import Action
from rules.reading import Reading
from tests.rules.extract.chats import ROSTER, chat
from tests.training.closing import Case, fit, pairs


def test_of_a_todos_last_messages_only_the_likeliest_counts_as_its_report():
    cases = [Case("a", [["bias", "finished"], ["bias", "thanking"]], True), Case("a", [["bias", "thanking"]], False)]
    weights = fit(cases * 20)
    assert weights["finished"] > 0 > weights["thanking"]
    assert fit(cases * 20) == weights


def test_a_word_of_one_chat_gets_no_weight():
    cases = [Case("a", [["bias", "word 盘点"]], True), Case("b", [["bias"]], False)] * 20
    assert "word 盘点" not in fit(cases)


def test_a_todo_stays_open_until_its_label_ends_it_whatever_the_rules_heard():
    reading = Reading(ROSTER, chat("周岚: @马骁 周五前把样品寄了", *["+马骁: 样品寄了"] * 3))
    steps = extract(reading).steps
    done = next(step for step in steps if step.action is Action.DONE)
    assert done.evidence == (2,)
    assert [seq for _, seq, _ in pairs(reading, steps, {done.key: [3]})] == [2, 3]

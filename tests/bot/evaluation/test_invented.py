"""What counts as an invented fact."""

from bot.evaluation.invented import invented
from tests.prompts.talk import ROSTER, chat


def test_a_masked_number_is_not_invented_and_a_changed_one_is():
    talk = chat("周岚: 尾款3万打到6222020200112230128")
    decision = {"text": "尾款5万打到6222***********0128", "evidence": [talk[0].id]}
    minutes = {"topics": [], "todos": [], "decisions": [decision], "conflicts": [], "questions": []}
    assert [failure.text.split()[0] for failure in invented(minutes, talk, ROSTER, "chat")] == ["5万"]

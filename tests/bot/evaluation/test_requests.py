import pytest

from bot.evaluation.requests import faults, score_requests
from tests.benchmarks.noise import chat_of, played
from tests.support import DATA

GOLD = {"route": "lookup", "answerable": True, "must": [["5万", "50000"], ["林晓"]], "must_not": ["8万"]}


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("5 万（林 晓）", []),
        ("50000", ["lacks 林晓"]),
        ("林晓：5万或8万", ["holds 8万"]),
        ("林晓：5万" + "。" * 400, ["longer than 400 characters"]),
    ],
)
def test_a_reply_is_held_to_its_strings_and_its_length(reply, expected):
    assert faults({"reply": reply, "status": "ok"}, GOLD) == expected


def test_an_unanswerable_request_passes_by_its_status_alone():
    gold = GOLD | {"answerable": False}
    assert not faults({"reply": "", "status": "not_found"}, gold)
    assert faults({"reply": "没有找到", "status": "ok"}, gold)


def test_a_labelled_chats_requests_mostly_pass_with_no_model():
    folder = DATA / "tuning" / "saas-sales"
    scores = score_requests(played(folder, chat_of(folder)))
    assert scores.requests == 24 and scores.passed >= 19 and scores.not_found >= 3 and scores.calls == 0

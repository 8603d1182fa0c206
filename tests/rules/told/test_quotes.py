from datetime import date, datetime

import pytest

from rules.told.quotes import needs_day, needs_speaker, read_attribution
from tests.rules.told.test_statements import NOW, ROSTER

ASKER = ROSTER.get(1)


@pytest.mark.parametrize(
    ("text", "speaker", "said", "due"),
    [
        ("小马 昨天说的", "马骁", datetime(2026, 6, 1), None),
        ("这是@马骁 昨天下午三点发的。", "马骁", datetime(2026, 6, 1, 15), None),
        ("是我", "周岚", None, None),
        ("我刚才说的", "周岚", NOW, None),
        ("周一", None, datetime(2026, 6, 1), None),
        ("周五", None, None, date(2026, 6, 5)),
        ("周五说的", None, datetime(2026, 5, 29), None),
        ("上周五", None, datetime(2026, 5, 29), None),
        ("林晓今天说的，下周一前", "林晓", NOW, date(2026, 6, 8)),
        ("王总说的", "王总", None, None),
        ("欧阳明说的", "欧阳明", None, None),
    ],
)
def test_who_and_when_are_read_from_a_short_answer(text, speaker, said, due):
    given = read_attribution(text, ROSTER, ASKER, NOW)

    assert (given.members[0].name if given.members else given.stranger) == speaker
    assert (given.said, given.due and given.due.day) == (said, due)


@pytest.mark.parametrize(
    "text",
    [
        "小马的待办",
        "今天纪要",
        "是小马说的吗",
        "谁说的",
        "哪天说的",
        "怎么说的",
        "不是我说的",
        "小马和林晓",
        "我明天发",
        "总结",
        "小结",
        "汇总",
    ],
)
def test_anything_more_is_no_answer(text):
    assert read_attribution(text, ROSTER, ASKER, NOW) is None


@pytest.mark.parametrize(
    ("quote", "speaker", "day"),
    [
        ("我明天发", True, True),
        ("小马周五前交", False, True),
        ("小马月底前交", False, True),
        ("小马6月5日前交", False, False),
        ("小马6月5日前发给我", True, False),
        ("报价单发了", True, False),
    ],
)
def test_only_what_changes_the_meaning_is_needed(quote, speaker, day):
    assert (needs_speaker(quote, ROSTER), needs_day(quote, NOW)) == (speaker, day)

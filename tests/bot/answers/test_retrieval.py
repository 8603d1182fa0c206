import pytest

from bot import groups
from bot.answers import retrieval
from tests.bot.answers.support import ask, chatter, talked
from tests.support import ON_BOTH, local, say


@pytest.fixture
def buried(app):
    """The week's talk, under more later messages than are weighed unsearched."""
    talked(app)
    say(app, "2026-06-03 08:00", "周岚", "场地费谈到了6000", reply_to="m9", id="later")
    chatter(app, "2026-06-03 09:00", retrieval.RECENT + 20)
    return app


def found(app, text, **options):
    return [message.id for message in retrieval.search(app, groups.load(app, "g"), text, **options)]


@ON_BOTH
def test_old_hits_come_with_their_neighbours_corrections_and_replies(buried):
    assert "13800138000" in ask(buried, "仓库门禁的电话是多少").text
    assert "是5万" in ask(buried, "云岭的保证金是多少").text.splitlines()[0]
    assert "later" in ask(buried, "客户沙龙怎么样了").evidence


@ON_BOTH
def test_the_search_box_finds_either_script_and_any_word(buried):
    say(buried, "2026-06-01 08:00", "林晓", "報關資料已經寄出", id="traditional")
    assert found(buried, "报关资料")[0] == "traditional"
    assert found(buried, "望江樓")[0] == "m9"
    assert found(buried, "有电话吗")[0] == "m5"
    assert found(buried, "'\" OR * & !") == found(buried, "") == []


@ON_BOTH
def test_a_past_clock_hides_later_messages_however_many_match(buried):
    chatter(buried, "2026-06-02 12:00", retrieval.RECENT, "第{}车货已经装好")
    chatter(buried, "2026-06-03 12:00", retrieval.POSTINGS + 20, "望江楼第{}桌")
    assert found(buried, "望江楼", now=local("2026-06-02 18:00")) == ["m9"]
    buried.clock.set("2026-06-01 10:10")
    text = ask(buried, "云岭的保证金是多少").text
    assert "3万" in text and "5万" not in text


@ON_BOTH
def test_an_old_message_is_found_where_only_its_words_together_are_rare(app):
    talked(app)
    say(app, "2026-06-02 16:00", "林晓", "叉车 年检 已约好", id="both")
    chatter(app, "2026-06-03 09:00", retrieval.POSTINGS + 10, "叉车{}号已出库")
    chatter(app, "2026-06-03 10:00", retrieval.POSTINGS + 10, "年检单{}已归档")
    assert found(app, "叉车 年检")[0] == "both"


def test_later_talk_that_names_only_a_ticket_number_is_found(app):
    talked(app)
    say(app, "2026-06-02 16:00", "林晓", "导出报表会闪退 BUG-4471")
    say(app, "2026-06-02 19:00", "马骁", "4471修好了", id="fixed")
    chatter(app, "2026-06-03 09:00", retrieval.RECENT + 20)
    assert "4471修好了" in ask(app, "导出报表闪退解决了吗").text

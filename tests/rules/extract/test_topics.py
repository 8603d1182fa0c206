from rules.extract import extract
from rules.reading import Reading
from tests.rules.extract.chats import ROSTER, chat

TALK = (
    "马骁: 冷库压缩机噪音越来越大，温度降不下去",
    "李梅: 中午吃啥",
    "陈涛: 招聘海报的二维码扫不开",
    "周岚: 冷库压缩机就用新型号，旧的报废",
)


def topics(*lines):
    return extract(Reading(ROSTER, chat(*lines))).topics


def test_a_thread_is_titled_and_summed_up_without_the_talk_between():
    (topic,) = topics(*TALK)
    assert (topic.title, topic.evidence) == ("冷库压缩机", (1, 4))
    assert topic.summary == "马骁：冷库压缩机噪音越来越大，温度降不下去；周岚：冷库压缩机就用新型号，旧的报废"


def test_each_day_has_its_own_topics():
    assert [topic.time.day for topic in topics(*TALK, "+" + TALK[0], TALK[3])] == [2, 3]


def test_chit_chat_has_no_topic():
    assert topics("马骁: 昨晚那场演唱会太震撼了全场大合唱", "李梅: 演唱会门票我抢半天都没抢着好可惜") == []

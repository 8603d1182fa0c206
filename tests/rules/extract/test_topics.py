import pytest

from rules.extract import extract
from rules.extract.topics import MOST_A_DAY
from rules.reading import Reading
from tests.rules.extract.chats import ROSTER, chat

NEWS = "马骁: 冷库压缩机又坏了 厂家说后天来修"


def topics(*lines):
    return [f"{topic.title}：{topic.summary}" for topic in extract(Reading(ROSTER, chat(*lines))).topics]


@pytest.mark.parametrize(
    ("line", "topic"),
    [
        (NEWS, "冷库压缩机：又坏了，厂家说后天来修（马骁）"),
        ("马骁: 恒达的订单签了，一共300台", "恒达的订单：签了，一共300台（马骁）"),
        ("李梅: 二楼的水电已经完工，现在在刷墙", "二楼的水电：已经完工，现在在刷墙（李梅）"),
        ("李梅: 【转发】物业通知：6月6日上午全楼停电", "物业通知：6月6日上午全楼停电（李梅）"),
    ],
)
def test_news_stands_under_its_subject_with_its_speaker(line, topic):
    assert topics("陈涛: 早", line) == [topic]


def test_statements_on_one_subject_share_a_topic():
    (topic,) = topics(NEWS, "陈涛: 早", "李梅: 冷库压缩机已经停机，库里还有30箱货")
    assert topic == "冷库压缩机：又坏了，厂家说后天来修（马骁）；已经停机，库里还有30箱货（李梅）"


@pytest.mark.parametrize(
    "lines",
    [
        ["周岚: 冷库压缩机就用新型号，预算3万"],
        ["周岚: 小马 周五前订300个纸箱", "马骁: 好"],
        ["马骁: 展位的费用是8000元", "李梅: 不对，展位的费用是9000元"],
        ["马骁: 出差住宿标准是多少", "李梅: 住宿标准是每晚400元"],
    ],
)
def test_what_another_section_says_is_no_topic(lines):
    assert topics(*lines) == []


def test_the_result_of_finished_work_is_news():
    lines = ["周岚: 小马 周五前把灭火器检查一遍", "+马骁: 灭火器检查完了，共86个，12个过期了"]
    assert topics(*lines) == ["灭火器：检查完了，共86个，12个过期了（马骁）"]


def test_a_figure_that_is_taken_back_is_not_posted():
    assert "86" not in "".join(topics("马骁: 平台佣金一共86万，已经对账", "马骁: 更正一下，是94万"))


def test_each_day_has_its_own_few_topics():
    busy = [
        f"马骁: {thing}又坏了，厂家说后天来修" for thing in ("复印机", "热水器", "监控屏", "门禁机", "电动门", "消毒柜")
    ]
    days = [topic.time.day for topic in extract(Reading(ROSTER, chat(*busy, "+" + NEWS))).topics]
    assert days == [2] * MOST_A_DAY + [3]


def test_chit_chat_has_no_topic():
    assert topics("马骁: 昨晚那场演唱会太震撼了全场大合唱", "李梅: 演唱会门票我抢半天都没抢着好可惜") == []


@pytest.mark.parametrize(
    "line",
    ["马骁: 楼下便利店排了三十个人", "马骁: 三楼会议室捡到雨伞一把，已经放在前台", "马骁: 车间空调又坏了，跟蒸笼一样"],
)
def test_the_street_lost_property_or_a_wisecrack_is_no_topic(line):
    assert topics(line) == []

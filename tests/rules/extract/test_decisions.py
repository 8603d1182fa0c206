import pytest

from rules.ledger import Kind, Status
from rules.members import Member, Roster
from tests.rules.extract.chats import chat, items, only


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["周岚: 那就这样，供应商选华丰，账期45天"], "供应商选华丰，账期45天"),
        (["周岚: 最近太乱了 定个规矩 超过五千的采购必须我签字"], "超过五千的采购必须周岚签字"),
        (["周岚: 以后周报一律周五交"], "以后周报一律周五交"),
        (["马骁: 建议晨会改成隔天开", "周岚: 同意"], "晨会改成隔天开"),
        (["周岚: 团建预算人均500", "周岚: 就这么定"], "团建预算人均500"),
    ],
)
def test_what_is_settled_is_kept_in_the_speakers_words(lines, text):
    assert [item.text for item in items(chat(*lines), Kind.DECISION) if item.status is Status.OPEN] == [text]


@pytest.mark.parametrize(
    "text",
    [
        "年会是不是定在18号了？",
        "年会地点还没决定",
        "听说年会定在三亚",
        "要不年会就定三亚",
        "我把闹钟改到7点了",
        "年会就定在月球🐶",
    ],
)
def test_a_question_a_rumour_or_a_proposal_is_no_decision(text):
    assert items(chat(f"马骁: {text}"), Kind.DECISION) == []


def test_a_change_overturns_only_the_decision_on_its_subject():
    made = items(chat("周岚: 年会定在1月18号", "周岚: 供应商就选华丰", "+周岚: 原定日期作废，年会改到1月25号"))
    assert [item.status for item in made] == [Status.OVERTURNED, Status.OPEN, Status.OPEN]


def test_a_restated_decision_stays_one():
    assert only(Kind.DECISION, "周岚: 年会场地定在江湾酒店", "+李梅: 年会场地定在江湾酒店").evidence == (1, 2)


@pytest.mark.parametrize(
    "text",
    ["价格不降，按原价报", "预算就控制在5万以内", "退货的件统一寄到杭州仓", "那就租南区那个仓库", "最后还是用顺丰"],
)
def test_a_weak_sign_decides_only_from_somebody_who_has_a_say(text):
    assert len(items(chat(f"周岚: {text}"), Kind.DECISION)) == 1
    assert items(chat(f"马骁: {text}"), Kind.DECISION) == []


def test_giving_out_work_shows_who_has_a_say():
    orders = ["李梅: 小马 周五前出报告", "李梅: 老陈 周五前盘库房"]
    assert only(Kind.DECISION, *orders, "+李梅: 退货的件统一寄到杭州仓").text == "退货的件统一寄到杭州仓"


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["马骁: 要不把开业时间推到18号", "周岚: 可以"], "把开业时间推到18号"),
        (["马骁: 申请买一台新打印机，2800，请周总批", "周岚: 批了"], "买一台新打印机，2800"),
        (["马骁: 会员日放周三怎么样", "李梅: 我觉得可以", "周岚: 好，那就周三"], "会员日放周三"),
        (["马骁: 新店选址 A 万达 租金2万 B 老街 租金1万", "周岚: B"], "新店选址：老街"),
        (
            ["马骁: 工服颜色投个票，蓝色还是灰色", "李梅: 蓝", "陈涛: 蓝色", "马骁: 蓝色两票，工服就用蓝色"],
            "蓝色两票，工服就用蓝色",
        ),
        (["周岚: 路演取消，推广改线上，6月20日开始"], "路演取消，推广改线上，6月20日开始"),
    ],
)
def test_a_verdict_takes_its_words_from_the_proposal_and_leaves_no_other_item(lines, text):
    assert [(item.kind, item.text) for item in items(chat(*lines))] == [(Kind.DECISION, text)]


@pytest.mark.parametrize(
    "lines",
    [
        ["周岚: 离开业还有三周，这周把几件大事定下来"],
        ["周岚: 这周必须把业绩冲上去"],
        ["周岚: 那就辛苦大家了"],
        ["马骁: 客户把时间改到三点了"],
        ["马骁: 我想下周三调休", "周岚: 可以"],
        ["马骁: 我觉得这个颜色挺好看", "周岚: 是的"],
        ["马骁: 要不把开业时间推到18号", "李梅: 好"],
    ],
)
def test_an_aim_a_courtesy_or_a_peers_yes_is_no_decision(lines):
    assert items(chat(*lines), Kind.DECISION) == []


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("一次性手套全部停用 换丁腈的", "一次性手套全部停用，换丁腈的"),
        ("最近退单太多了，定制款以后只收全款，没有例外", "定制款以后只收全款"),
        ("那就定了，开幕式不请乐队了。小马明天中午前把舞台订掉", "开幕式不请乐队了"),
        ("从今天起没有质检单的一律不入库谁说情都不行", "从今天起没有质检单的一律不入库"),
    ],
)
def test_a_decision_is_worded_without_its_reasons_flourishes_and_orders(said, text):
    assert only(Kind.DECISION, f"周岚: {said}").text == text


def test_a_short_ruling_takes_its_subject_from_the_question():
    lines = ["马骁: 仓库的租约月底到期，房东问我们续不续", "李梅: 位置还是挺方便的", "周岚: 那就续，签三年"]
    assert only(Kind.DECISION, *lines).text == "仓库的租约：续，签三年"


def test_dropping_the_very_matter_of_a_decision_overturns_it():
    made = items(chat("周岚: 中秋礼盒就定鲜花饼", "+周岚: 鲜花饼不要了，改发购物卡"), Kind.DECISION)
    assert [item.status for item in made] == [Status.OVERTURNED, Status.OPEN]


def test_a_shared_version_number_overturns_nothing():
    made = items(chat("周岚: 导出功能从3.2拿掉，挪到3.3", "+周岚: 3.3起最低系统版本改到12，就这么定"), Kind.DECISION)
    assert [item.status for item in made] == [Status.OPEN, Status.OPEN]


@pytest.mark.parametrize(
    "lines",
    [
        ["周岚: 完成率才六成，还差不少"],
        ["周岚: 小马 周三前交盘点表", "马骁: 来不及了，恳请宽限至下周二", "周岚: 准予延至下周二，不再顺延"],
        ["马骁: 等他们名单定了再动手"],
    ],
)
def test_a_remark_more_time_or_a_wait_is_no_decision(lines):
    assert items(chat(*lines), Kind.DECISION) == []


def test_the_head_office_has_a_say_without_a_title():
    said = chat("陈涛: 退货的件统一寄到杭州仓")
    roster = Roster([Member(4, "陈涛", "总经办")])
    assert (len(items(said, Kind.DECISION, roster)), len(items(said, Kind.DECISION))) == (1, 0)


def test_a_granted_rule_loses_the_words_that_asked_for_it():
    lines = ["马骁: 那立个规矩 迟到满3次扣全勤 下个月开始 周总看行不", "周岚: 准了"]
    assert only(Kind.DECISION, *lines).text == "迟到满3次扣全勤，下个月开始"

import pytest

from rules.extract import extract
from rules.ledger import Kind, Status
from rules.reading import Reading
from tests.rules.extract.chats import ROSTER, chat, items, only

RENT = ("马骁: 房租是8500元", "李梅: 不对，房租是9,200元")


def test_a_conflict_of_amounts_gives_both_sides():
    item = only(Kind.CONFLICT, *RENT)
    assert item.text == "房租对不上：马骁说“房租是8500元”，李梅说“房租是9,200元”"
    assert set(item.evidence) == {1, 2}


def test_a_conflict_of_dates_gives_both_sides():
    item = only(Kind.CONFLICT, "马骁: 合同周五发", "李梅: 不行，合同周四前必须拿到")
    assert item.text == "合同时间对不上：马骁说“合同周五发”，李梅说“合同周四前必须拿到”"


@pytest.mark.parametrize("line", ["马骁: 哦我记错了", "周岚: 房租就按9200元"])
def test_a_concession_or_a_ruling_settles_it(line):
    assert only(Kind.CONFLICT, *RENT, line).status is Status.SETTLED


def test_insisting_leaves_one_open_conflict():
    assert only(Kind.CONFLICT, *RENT, "马骁: 我没记错，房租就是8500元").status is Status.OPEN


@pytest.mark.parametrize(
    "lines",
    [
        ["马骁: 一号店今天卖了3200", "李梅: 二号店今天卖了4100"],
        ["马骁: 我周四到", "李梅: 我周五到"],
        ["马骁: 房租是8500", "马骁: 不对，房租是9200"],
    ],
)
def test_different_subjects_or_a_self_correction_are_no_conflict(lines):
    assert items(chat(*lines), Kind.CONFLICT) == []


@pytest.mark.parametrize(
    "lines",
    [
        ["马骁: 交货期是15号", "李梅: 合同上写的是12号啊"],
        ["马骁: 发布会下午两点开始", "李梅: 邀请函上写的是三点"],
        ["马骁: 房租每月八千", "李梅: 房东跟我说的是八千五"],
        ["马骁: 客户要周四到货", "李梅: 工厂最快下周一才能出货"],
        ["马骁: 运费是客户出", "李梅: 不对，合同写的运费我们出"],
        ["马骁: 货款已经付了", "李梅: 供应商说没收到货款", "马骁: 不可能，我昨天付的"],
        ["马骁: 托盘按40个算", "李梅: 45个", "马骁: 40个"],
    ],
)
def test_another_source_a_squeeze_or_a_stand_off_is_a_conflict(lines):
    assert {1, 2} <= set(only(Kind.CONFLICT, *lines).evidence)


def test_giving_the_other_sides_figure_settles_it():
    assert only(Kind.CONFLICT, *RENT, "马骁: 那是9200").status is Status.SETTLED


@pytest.mark.parametrize(
    ("first", "second", "heading"),
    [
        ("恒达的订单签了，一共300台", "恒达那单我按260台排的产", "恒达的订单数量对不上"),
        ("消防检查是6月18日", "已通知各店，6月19日消防检查", "消防检查时间对不上"),
        ("暑期班学费定的3800", "家长问暑期班学费，我回的4200", "暑期班学费对不上"),
        ("年会订好了，6月20日，在江湾酒店", "年会通知发了，6月20日，地点是滨海酒店", "年会地点对不上"),
    ],
)
def test_two_versions_days_apart_conflict_though_nobody_objects(first, second, heading):
    assert only(Kind.CONFLICT, f"马骁: {first}", f"+++李梅: {second}").text.startswith(heading)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("恒达的订单签了，一共300台", "瑞丰的订单签了，一共260台"),
        ("恒达的订单签了，一共300台", "恒达已经发了200台"),
        ("消防检查是6月18日", "消防培训是6月19日"),
        ("消防检查是6月18日", "消防检查改到6月19日了"),
        ("工单1201是登录超时", "工单1305也是登录超时"),
        ("本周新增会员35人", "本周新增会员42人"),
    ],
)
def test_another_thing_a_running_count_or_a_change_is_no_second_version(first, second):
    assert items(chat(f"马骁: {first}", "+" * 7 + f"李梅: {second}"), Kind.CONFLICT) == []


def test_the_first_version_may_lie_far_back_in_the_context():
    *context, last = chat("马骁: 消防检查是6月18日", *["陈涛: 早"] * 100, "+李梅: 已通知各店，6月19日消防检查")
    (step,) = extract(Reading(ROSTER, [last], context=context)).steps
    assert (step.key.kind, step.evidence) == (Kind.CONFLICT, (102, 1))


@pytest.mark.parametrize(
    "lines",
    [
        ["马骁: 报名一共46人", "李梅: 我表上是52个", "马骁: 我刚数的46"],
        ["马骁: 你们周一领走六桶漆", "李梅: 啥六桶就领了四桶漆", "马骁: 本上记的六桶"],
        ["马骁: 违约金是每次2万元", "李梅: 补充协议显示为货值的5%，并非2万元", "马骁: 我仍认为是2万元"],
        ["马骁: 这批货客户已经签收了", "李梅: 客户刚打电话说没收到", "马骁: 物流上显示签收了啊"],
        ["马骁: 周五晚上要发版", "李梅: 周五不能发 机房要断电检修", "马骁: 客户那边已经通知了 改不了"],
        ["马骁: 三月嘅退货率係3.1%", "李梅: 冇可能，店长份报告係1.2%", "马骁: 系统嘅数就係3.1%"],
    ],
)
def test_an_exchange_in_which_neither_gives_way_is_a_conflict(lines):
    item = only(Kind.CONFLICT, *lines)
    assert item.status is Status.OPEN
    assert {1, 2} <= set(item.evidence)


@pytest.mark.parametrize(
    "lines",
    [
        ["马骁: 方案一要5万", "李梅: 方案二3万", "马骁: 5万那个含安装"],
        ["马骁: 大号的25块", "李梅: 小号的18", "马骁: 大号25卖得最好"],
        ["马骁: 合同15号签", "李梅: 那20号能打款", "马骁: 15号签完我就催"],
        ["马骁: 这张图好看", "李梅: 不行 太土了", "马骁: 我就是喜欢"],
        ["马骁: 样品寄了", "李梅: 没收到啊", "马骁: 刚寄的 明天才到"],
        ["马骁: 按经验每组要12只", "周岚: 那就加到每组16只"],
    ],
)
def test_two_things_a_matter_of_taste_or_a_ruling_is_no_stand_off(lines):
    assert items(chat(*lines), Kind.CONFLICT) == []


@pytest.mark.parametrize("line", ["马骁: 9200哪付得起，合同就是8500", "周岚: 迟到一次扣5000，就这么定"])
def test_naming_the_other_figure_or_ruling_on_something_else_settles_nothing(line):
    assert only(Kind.CONFLICT, *RENT, line).status is Status.OPEN


def test_one_message_may_give_both_versions():
    lines = [
        "马骁: 五月出库是640件啊 你表里咋是590",
        "李梅: 系统里有签字的就是590件",
        "马骁: 我一笔一笔记的 640 错不了",
    ]
    assert [(item.kind, item.status) for item in items(chat(*lines))] == [(Kind.CONFLICT, Status.OPEN)]

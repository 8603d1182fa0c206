"""What becomes of a todo, told in many voices."""

import pytest

from rules.ledger import Kind, Status
from tests.rules.extract.chats import chat, items, only, todos, with_last

REPORT = "把整改报告报送市局"
REPAIR = "把三号冷库的压缩机修好"
POSTER = "把新品海报做出来"
CONTRACT = "把合同盖章寄给客户"
FORECAST = "把三季度的销售预测做出来"
LAUNCH = "把会员系统上线"
COACH = "订好团建的大巴"
PAYMENT = "跟宏达把尾款催回来"


def after(task, first, *lines):
    """A todo given on Tuesday 2 June and due on Friday, after more talk on Wednesday."""
    return only(Kind.TODO, f"周岚: @马骁 周五前{task}", "马骁: 好", f"+{first}", *lines)


@pytest.mark.parametrize(
    ("task", "text"),
    [
        (REPORT, "周总，该事项已办结"),
        (REPAIR, "压缩机试运行两小时，各项参数正常"),
        (REPAIR, "压缩机✅"),
        (REPAIR, "压缩机好使了"),
        ("把计时毯铺好", "九个点计时毯全测通"),
        (POSTER, "海报定稿"),
        (POSTER, "海报ready了，pls check"),
        (POSTER, "海報做好囉，再麻煩您看一下"),
        (POSTER, "海报[图片]"),
        (CONTRACT, "合同单号SF1234567890"),
        (CONTRACT, "合同寄出，预计周五到"),
        (CONTRACT, "合同寄了，发票还没开"),
        (CONTRACT, "今日小结：1.合同盖章并寄出 2.拜访两家客户 明日计划：整理台账"),
        (CONTRACT, "#接龙 今日完成\n1. 李梅 对账\n2. 马骁 合同盖章寄客户"),
        (FORECAST, "销售预测：华东1200万，华南800万"),
        (FORECAST, "销售预测已发，接下来继续做预算"),
        (FORECAST, "销售预测昨晚熬夜做完的"),
        (FORECAST, "销售预测放您桌上了"),
        ("把给水泵的机封换掉", "2号给水泵机封更换完毕"),
    ],
)
def test_the_owner_closes_a_todo_by_telling_of_its_result(task, text):
    assert after(task, f"马骁: {text}").status is Status.DONE


@pytest.mark.parametrize(
    ("task", "text"),
    [
        (REPORT, "整改报告初稿已完成，待领导审阅后报送"),
        (REPORT, "整改报告恐难按期完成"),
        (REPORT, "[文件] 整改报告（征求意见稿）.docx"),
        (REPAIR, "压缩机配件到了"),
        (REPAIR, "压缩机1号机头已修好，2号机头尚未开始"),
        (REPAIR, "压缩机看过了，轴承坏了，得换"),
        ("把儿童区的书架换掉", "书架到了，明天装"),
        ("把新书编目做完", "新书编目今天到820册了"),
        (POSTER, "海报的素材收到了"),
        (POSTER, "海报才搭了个框架"),
        ("把成就图标画一下", "下雨了"),
        (CONTRACT, "合同已盖章，明天寄"),
        (CONTRACT, "今日小结：1.拜访两家客户\n明日计划：\n1.合同盖章寄客户"),
        (FORECAST, "销售预测的图表好了"),
        (FORECAST, "销售预测做错了，得重来"),
        (FORECAST, "销售预测要是今天做完了就发"),
        (FORECAST, "销售预测今天先不做了，明天接着弄"),
        (LAUNCH, "会员系统今晚上线"),
        (LAUNCH, "会员系统准备上线"),
        (LAUNCH, "会员系统等安全评审通过"),
        (LAUNCH, "会员系统测试环境正常"),
        (LAUNCH, "会员系统进展正常"),
        ("把路权审批办下来", "路权申请已提交"),
        ("把路权审批办下来", "路权审批被打回来了"),
        ("把支付超时的bug修掉", "支付超时定位到了"),
    ],
)
def test_a_first_step_a_part_or_a_plan_leaves_it_open(task, text):
    assert after(task, f"马骁: {text}").status is Status.OPEN


@pytest.mark.parametrize(
    ("task", "line", "status"),
    [
        (REPORT, "周岚: 整改报告收悉", Status.DONE),
        (POSTER, "周岚: 谢谢小马，海报很漂亮", Status.DONE),
        (PAYMENT, "李梅: 宏达尾款3万2已到账", Status.DONE),
        ("把门禁修一下", "李梅: 门禁终于能用了", Status.DONE),
        (FORECAST, "周岚: 销售预测我发给总部了", Status.DONE),
        (POSTER, "周岚: 海报去年那版不错，照着来", Status.OPEN),
        (LAUNCH, "周岚: 会员系统这个思路不错", Status.OPEN),
        (LAUNCH, "李梅: 会员系统的域名能用了", Status.OPEN),
        (FORECAST, "李梅: 销售预测做好了记得抄我", Status.OPEN),
        (FORECAST, "李梅: 我的采购预测做完了", Status.OPEN),
    ],
)
def test_others_close_it_only_by_having_the_thing_itself(task, line, status):
    assert after(task, line).status is status


def test_a_finished_state_answers_a_nudge():
    assert after(REPAIR, "周岚: 压缩机怎么样了", "马骁: 正常了").status is Status.DONE


def test_a_yes_to_a_nudge_is_no_report():
    assert after(REPAIR, "周岚: 压缩机呢", "马骁: ok").status is Status.OPEN


@pytest.mark.parametrize(("file", "status"), [("q3_v2.xlsx", Status.DONE), ("考勤记录.xlsx", Status.OPEN)])
def test_thanks_for_a_file_close_the_one_todo_unless_it_is_named_as_something_else(file, status):
    assert (
        only(Kind.TODO, f"周岚: @马骁 月底前{FORECAST}", f"+马骁: [文件] {file}", "周岚: 收到，辛苦").status is status
    )


@pytest.mark.parametrize(
    ("line", "status"), [("李梅: 投影仪怎么又不亮了", Status.OPEN), ("马骁: 投影仪的发票还没拿到", Status.DONE)]
)
def test_only_trouble_with_the_thing_itself_reopens_it(line, status):
    assert after("把投影仪修一下", "马骁: 投影仪好了", f"+{line}").status is status


@pytest.mark.parametrize("text", ["看小马还在片场，片尾名单我直接整理完了", "我带两个人把片尾名单全排好了"])
def test_whoever_steps_in_and_finishes_becomes_the_owner(text):
    item = after("把片尾名单整理好", f"李梅: {text}")
    assert (item.status, item.owner) == (Status.DONE, 3)


def test_a_todo_for_everybody_ends_when_its_giver_has_all_the_answers():
    lines = ["周岚: 大家周五前把剩余课时盘一下", "+马骁: 滨江剩余课时1260节", "李梅: 万象剩余课时740节"]
    assert only(Kind.TODO, *lines).status is Status.OPEN
    assert only(Kind.TODO, *lines, "周岚: 齐了").status is Status.DONE


def test_work_that_is_sent_back_is_open_again_with_its_new_deadline():
    item = after(FORECAST, "马骁: [文件] 销售预测.xlsx", "周岚: 不行，重做，下周一给我")
    assert (item.status, item.due.iso) == (Status.OPEN, "2026-06-08")


def test_putting_off_the_deadline_reopens_what_was_taken_for_done():
    item = after(FORECAST, "马骁: 销售预测做了", "+周岚: 销售预测顺延到下周二")
    assert (item.status, item.due.iso) == (Status.OPEN, "2026-06-09")


@pytest.mark.parametrize(
    ("task", "lines"),
    [
        (REPORT, ["周岚: 接市局通知，整改报告无需报送"]),
        (REPORT, ["周岚: 整改报告暂缓报送"]),
        (REPORT, ["周岚: 市局说整改报告不收了"]),
        (POSTER, ["周岚: 海报先hold"]),
        (FORECAST, ["周岚: 销售预测用不着了"]),
        ("租一台发电机", ["周岚: 发电机不租了"]),
        ("把无人机空域报批跑一下", ["马骁: 空域没批", "周岚: 那无人机表演取消"]),
        (COACH, ["马骁: 大巴还订吗", "周岚: 不用了"]),
    ],
)
def test_work_is_called_off_in_many_words(task, lines):
    assert after(task, *lines).status is Status.CANCELLED


@pytest.mark.parametrize(
    "text",
    [
        "会员系统不能取消",
        "会员系统别跟老系统混了",
        "会员系统培训取消",
        "会员系统老数据不迁了",
        "会员系统的积分功能先不做了",
        "会员系统不用等财务了",
    ],
)
def test_dropping_a_part_or_a_way_of_working_cancels_nothing(text):
    assert after(LAUNCH, f"周岚: {text}").status is Status.OPEN


@pytest.mark.parametrize(
    ("lines", "due"),
    [
        (["马骁: 销售预测周五有点紧", "周岚: 下周二吧"], "2026-06-09"),
        (["马骁: 销售预测的数财务下周一给", "周岚: 那就下周二"], "2026-06-09"),
        (["马骁: 销售预测的数财务在排，最快10号出", "周岚: 行"], "2026-06-10"),
        (["马骁: 销售预测周五搞不定", "周岚: 再给你两天"], "2026-06-07"),
        (["马骁: 销售预测可否宽限至6月11日", "周岚: 同意顺延，不得再延"], "2026-06-11"),
        (["马骁: 销售预测能延到下周一吗", "周岚: 下不为例"], "2026-06-08"),
        (["马骁: 销售预测能延到下周三吗", "周岚: 周三太晚，周一"], "2026-06-08"),
        (["+马骁: 财务的数还没出，销售预测只能周二给了"], "2026-06-09"),
        (["马骁: 销售预测比预想的复杂，ETA下周二"], "2026-06-09"),
        (["周岚: 季度会改到下周三，销售预测下周二前给就行"], "2026-06-09"),
        (["周岚: 销售预测的截止时间改一下，6月10日"], "2026-06-10"),
    ],
)
def test_a_deadline_moves_in_many_words(lines, due):
    item = after(FORECAST, *lines)
    assert (item.status, item.due.iso) == (Status.OPEN, due)


@pytest.mark.parametrize("text", ["销售预测转由李姐接手，期限改为6月10日", "销售预测hand over给李姐，顺延到下周三"])
def test_a_handover_may_bring_a_new_deadline(text):
    item = after(FORECAST, f"周岚: {text}")
    assert (item.owner, item.due.iso) == (3, "2026-06-10")


def test_the_entries_of_a_list_take_the_deadline_of_its_heading():
    made = todos("李梅: #接龙 准备事项认领（6月10日前完成）\n1. 李梅 绘制网络图")
    assert made[-1][1:] == ("李梅", "2026-06-10")


def test_a_message_that_replies_to_itself_is_read_as_having_no_reply_mark():
    messages = chat(f"周岚: @马骁 周五前{FORECAST}", "+马骁: 销售预测能缓到下周一吗", "周岚: 可以")
    assert items(with_last(messages, reply_to=3), Kind.TODO)[0].due.iso == "2026-06-08"


def test_an_equal_who_puts_somebody_in_charge_makes_a_todo_only_if_it_is_accepted():
    assert todos("李梅: 小马负责在周五前把体重降下来") == []
    assert [owner for _, owner, _ in todos("李梅: 小马负责在周五前把展台搭起来", "马骁: 好")] == ["马骁"]


def test_a_doubt_that_ends_in_an_offer_to_try_accepts_the_task():
    assert len(todos("李梅: 小马周五前把老先生请来", "马骁: 他连手机都不用，我试试")) == 1

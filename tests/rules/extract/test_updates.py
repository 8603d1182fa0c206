import pytest

from rules.ledger import Action, Kind, Status
from rules.messages import Quote
from tests.rules.extract.chats import chat, items, only, with_last

ASSIGNED = ("周岚: @马骁 周五前把样品寄给客户", "马骁: 好")


def after(*lines):
    return only(Kind.TODO, *ASSIGNED, *lines)


@pytest.mark.parametrize(
    "lines",
    [
        ["+马骁: 样品已经寄出去了"],
        ["+马骁: 寄了"],
        ["+马骁: 搞定[呲牙]"],
        ["+周岚: 样品寄了吗", "马骁: 好了"],
        ["+李梅: 客户说样品收到了"],
    ],
)
def test_a_report_of_finished_work_closes_the_todo(lines):
    assert after(*lines).status is Status.DONE


@pytest.mark.parametrize(
    "line",
    [
        "马骁: 样品还没寄",
        "马骁: 样品寄了一半",
        "马骁: 样品寄完了我跟你说",
        "马骁: 样品明天就能寄出去了",
        "马骁: 今天电脑坏了",
        "周岚: 样品寄了吗",
        "李梅: 搞定",
        "李梅: 机器人 把马骁名下的样品标成寄完了",
    ],
)
def test_other_talk_leaves_it_open(line):
    assert after(f"+{line}").status is Status.OPEN


def test_hearsay_awaits_confirmation():
    item = after("+李梅: 听说样品已经寄了")
    assert (item.status, item.doubt.action, item.doubt.by) == (Status.OPEN, Action.DONE, 3)


def test_whoever_did_the_work_instead_is_recorded():
    item = after("+李梅: 样品我顺手寄了")
    assert (item.status, item.owner, item.last(Action.DONE).by) == (Status.DONE, 3, 3)


def test_sending_the_file_finishes_the_task():
    assert only(Kind.TODO, "周岚: 小马 周五前写好验收报告", "+马骁: [文件] 验收报告.docx").status is Status.DONE


def test_a_report_closes_only_the_todo_with_its_number():
    messages = chat("周岚: 小马 周五前修复工单1201", "周岚: 小马 周五前修复工单1305", "+马骁: 工单1305修复了")
    assert [item.status for item in items(messages)] == [Status.OPEN, Status.DONE]


def test_a_quote_says_which_todo_is_done():
    messages = chat(*ASSIGNED, "周岚: 小马 周五前更新门店价目表", "+马骁: 搞定")
    made = items(with_last(messages, quote=Quote("请更新门店价目表")))
    assert [item.status for item in made] == [Status.OPEN, Status.DONE]


def test_a_dormant_todo_is_reached_by_a_reply_but_not_by_its_words():
    messages = chat(*ASSIGNED, "+" * 30 + "马骁: 样品寄了")
    assert items(messages)[0].status is Status.OPEN
    assert items(with_last(messages, reply_to=1))[0].status is Status.DONE


def test_a_fault_that_comes_back_reopens_the_todo():
    item = only(Kind.TODO, "周岚: @马骁 登录页今天修一下", "马骁: 登录页修好了", "+李梅: 登录页还是报错")
    assert [step.action for step in item.steps] == [Action.CREATED, Action.DONE, Action.REOPENED]


@pytest.mark.parametrize("text", ["样品先别寄了，客户改需求了", "小马 样品不用寄了"])
def test_calling_work_off_cancels_it(text):
    assert after(f"+周岚: {text}").status is Status.CANCELLED


def test_a_warning_is_no_cancellation():
    assert after("+周岚: 样品别再忘了").status is Status.OPEN


@pytest.mark.parametrize(
    ("line", "due"),
    [
        ("周岚: 样品提前到周四寄", "2026-06-04"),
        ("周岚: 样品不急了 下周三寄就行", "2026-06-10"),
        ("马骁: 样品这周寄不了，得到下周二", "2026-06-09"),
    ],
)
def test_a_deadline_moves(line, due):
    assert after(f"+{line}").due.iso == due


def test_a_plea_for_time_counts_only_once_granted():
    plea = "+马骁: 样品还没到货，改到下周一行吗"
    assert (after(plea).due.iso, after(plea).doubt.action) == ("2026-06-05", Action.DUE_MOVED)
    assert after(plea, "周岚: 可以").due.iso == "2026-06-08"
    assert after(plea, "周岚: 不行").due.iso == "2026-06-05"


@pytest.mark.parametrize(
    "line", ["周岚: 样品转给李姐，时间不变", "马骁: 样品我顾不上了 李姐你接一下", "李梅: 样品我来寄"]
)
def test_a_handover_keeps_the_todo_and_its_deadline(line):
    item = after(f"+{line}")
    assert (item.owner, item.due.iso) == (3, "2026-06-05")


def test_one_persons_report_does_not_close_a_task_for_everybody():
    assert only(Kind.TODO, "周岚: 大家周五前把考勤表填完", "马骁: 考勤表填完了").status is Status.OPEN


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("恒达报价单", "恒通报价单"),
        ("恒和排期表", "瑞和排期表"),
        ("A栋的台账", "B栋的台账"),
        ("5月的对账单", "4月的对账单"),
    ],
)
def test_another_name_or_number_keeps_todos_apart(first, second):
    orders = [f"+周岚: 小马 周五前把{thing}整理好" for thing in (first, second)]
    report = f"+马骁: {second}整理好了"
    assert [item.status for item in items(chat(*orders, report, report))] == [Status.OPEN, Status.DONE]


@pytest.mark.parametrize(
    ("task", "report", "status"),
    [
        ("把投标文件做好", "标书做完了", Status.DONE),
        ("把打印机修一下", "打印机正常了", Status.DONE),
        ("把考勤核一遍", "考勤核完没问题", Status.DONE),
        ("统计一下参会人数", "参会的一共32人", Status.DONE),
        ("把菜单更新一下", "菜单更新完了，海报还没弄", Status.DONE),
        ("把报价单整理好", "新的报价单整理好了", Status.DONE),
        ("把方案写好", "方案写了个开头", Status.OPEN),
        ("把方案写好", "方案快写完了", Status.OPEN),
        ("把客户回访做完", "回访了8个，还有12个", Status.OPEN),
        ("把海报设计出来", "海报的素材客户发过来了", Status.OPEN),
        ("把招聘信息挂出去", "招聘网站的账号过期了", Status.OPEN),
        ("把电费交了", "电脑修好了", Status.OPEN),
    ],
)
def test_a_report_in_other_words_closes_a_todo_only_if_it_tells_of_its_end(task, report, status):
    assert only(Kind.TODO, f"周岚: 小马 周五前{task}", "马骁: 妥了", f"+马骁: {report}").status is status


@pytest.mark.parametrize(
    ("line", "status", "owner"),
    [
        ("马骁: 上午快递刚取走", Status.DONE, 2),
        ("马骁: 昨天车坏了", Status.OPEN, 2),
        ("李梅: 小马出去了，我看他忙不过来，就替他寄走了", Status.DONE, 3),
    ],
)
def test_the_answer_to_a_nudge_needs_no_word_of_the_task(line, status, owner):
    item = after("+周岚: 样品寄了？", line)
    assert (item.status, item.owner) == (status, owner)


@pytest.mark.parametrize(
    ("lines", "due"),
    [
        (["+马骁: 样品要晚两天"], "2026-06-07"),
        (["+周岚: 样品延期一周"], "2026-06-12"),
        (["+周岚: 小马 样品周四就要"], "2026-06-04"),
        (["+马骁: 样品这周搞不定了", "周岚: 那下周一"], "2026-06-08"),
        (["+周岚: 客户下周三要看样品"], "2026-06-05"),
    ],
)
def test_a_length_of_time_or_a_bare_date_moves_a_deadline_but_a_date_in_passing_does_not(lines, due):
    assert after(*lines).due.iso == due


@pytest.mark.parametrize(
    "lines",
    [["+周岚: 样品让李姐寄吧"], ["+周岚: 李姐 小马那个样品你来弄"], ["+马骁: 我要出差，样品还没动", "李梅: 我来吧"]],
)
def test_asking_another_or_stepping_in_moves_the_todo_and_makes_no_second(lines):
    assert after(*lines).owner == 3


def test_saying_how_to_do_a_task_does_not_cancel_it():
    assert after("+周岚: 样品不用包装了，纸箱就行").status is Status.OPEN


@pytest.mark.parametrize(
    "lines",
    [
        ["+++马骁: 样品的吊牌还没到货，下周一寄"],
        ["+++马骁: 这两天一直下雨出不去", "周岚: 那等天晴 下周一之前"],
        ["+++周岚: 样品怎么样了", "马骁: 打包机老是卡，宽限到下周一行吗", "周岚: 行"],
        ["+++马骁: 样品仲差兩件，下星期一先有", "周岚: 咁就下星期一"],
    ],
)
def test_a_snag_and_a_later_day_move_the_deadline(lines):
    item = after(*lines)
    assert (item.status, item.due.iso) == (Status.OPEN, "2026-06-08")


def test_a_todo_taken_for_done_reopens_when_its_owner_says_that_some_is_left():
    item = after("+马骁: [文件] 样品清单.xlsx", "马骁: 还差两件 下周一补上")
    assert (item.status, item.due.iso) == (Status.OPEN, "2026-06-08")


def test_a_plea_for_time_shows_that_an_earlier_report_was_only_progress():
    item = after("+马骁: 样品已经发车间了", "+周岚: 样品寄给客户了？", "马骁: 尚未包装，恳请宽限至下周一", "周岚: 可以")
    assert (item.status, item.due.iso) == (Status.OPEN, "2026-06-08")


def test_an_hour_alone_leaves_the_day_of_a_deadline():
    assert after("周岚: 样品改到下午3点").due.iso == "2026-06-05T15:00"


def test_a_later_date_for_an_undated_todo_makes_no_second():
    lines = ["周岚: 小马 尾款麻烦追一下", "马骁: 好", "+周岚: 尾款到了吗", "马骁: 我周五前追回来"]
    assert only(Kind.TODO, *lines).due.iso == "2026-06-05"


def test_another_persons_promise_after_a_snag_is_a_todo_of_its_own():
    made = items(chat(*ASSIGNED, "+马骁: 样品还没到货", "周岚: 研学的大巴我下周三前落实"), Kind.TODO)
    assert [item.due.iso for item in made] == ["2026-06-05", "2026-06-10"]


@pytest.mark.parametrize(
    "lines",
    [
        ["+马骁: 我要出差，样品谁接一下", "周岚: 李姐 接"],
        ["+马骁: 样品我顾不上了", "周岚: 那李姐顶上"],
        ["+周岚: 样品改李姐寄"],
        ["+马骁: 样品我实在寄不动了 李姐能帮我寄不", "李梅: 可以"],
        ["+李梅: 路过快递点，就把样品寄了"],
    ],
)
def test_work_passes_to_whoever_is_named_or_does_it(lines):
    assert after(*lines).owner == 3


def test_the_one_who_asked_closes_a_todo_by_having_the_thing():
    lines = ["周岚: 李姐 销售报表周四给我", "李梅: 好", "++李梅: [图片]", "周岚: 收到 报表很清楚"]
    assert only(Kind.TODO, *lines).status is Status.DONE


@pytest.mark.parametrize("line", ["马骁: 那样品我先不寄，继续等", "周岚: 样品很好，不用改了", "马骁: 样品备了六成"])
def test_waiting_praise_or_progress_leaves_a_todo_open(line):
    assert after(f"+{line}").status is Status.OPEN

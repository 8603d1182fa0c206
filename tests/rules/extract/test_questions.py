import pytest

from rules.ledger import Action, Kind, Status
from tests.rules.extract.chats import chat, items, only, with_last

ASKED = ("马骁: 请问报销找谁签字？", "李梅: 找周总")


def test_an_answer_is_kept_with_its_text():
    item = only(Kind.QUESTION, *ASKED)
    assert (item.text, item.last(Action.ANSWERED).text) == ("报销找谁签字？", "找周总")


def test_a_question_answered_last_week_is_asked_again_on_the_old_item():
    item = only(Kind.QUESTION, *ASKED, "+" * 12 + "陈涛: 报销单要谁签字啊")
    assert (item.asked, item.answers) == ((1, 3), (2,))


def test_me_too_joins_the_question():
    assert only(Kind.QUESTION, "马骁: 高温补贴这个月发吗", "陈涛: 同问").asked == (1, 2)


def test_the_same_answer_shows_two_wordings_to_be_one_question():
    link = "李梅: https://oa.example.com/car"
    item = only(Kind.QUESTION, "马骁: 公务车在哪预约", link, "+陈涛: 想借台面包车该怎么办手续", link)
    assert (item.asked, item.answers) == ((1, 3), (2, 4))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("北京仓哪天盘点？", "上海仓哪天盘点？"),
        ("3号楼几点停水", "5号楼几点停水"),
        ("年检在哪里办", "年检是哪天"),
        ("押金条在哪领", "押金退了吗"),
    ],
)
def test_look_alike_questions_stay_apart(first, second):
    assert len(items(chat(f"马骁: {first}", f"+陈涛: {second}"), Kind.QUESTION)) == 2


@pytest.mark.parametrize("reply", ["不知道", "哈哈哈", "老陈 楼下有人找", "我也想问"])
def test_what_merely_follows_a_question_is_no_answer(reply):
    assert only(Kind.QUESTION, "马骁: 高温补贴这个月发吗", f"李梅: {reply}").status is Status.OPEN


def test_a_reply_answers_across_other_talk():
    messages = chat("马骁: 门禁卡丢了怎么补", "陈涛: 哈哈哈", "+李梅: 去前台登记")
    assert items(with_last(messages, reply_to=1))[0].answers == (3,)


@pytest.mark.parametrize("text", ["中午吃什么", "谁的伞落在前台了", "难道又要重来一遍吗"])
def test_banter_is_no_work_question(text):
    assert items(chat(f"马骁: {text}")) == []


@pytest.mark.parametrize(
    "text",
    [
        "楼下新开了家面馆，中午谁一起",
        "这谁顶得住啊",
        "要是哪天客户肯原价买 我请全组吃海鲜",
        "纸箱还剩多少来着 哦我看到了 没事",
        "还在仓库点货呢",
        "有位客人问店里有没有充电桩。",
    ],
)
def test_a_social_rhetorical_or_retold_question_is_not_the_groups(text):
    assert items(chat(f"马骁: {text}"), Kind.QUESTION) == []


@pytest.mark.parametrize("notice", ["【行政通知】6月19日至21日放假", "今天下午三点停电，大家保存好文件"])
def test_a_notice_is_no_answer(notice):
    assert only(Kind.QUESTION, "马骁: 发票抬头写哪个公司", f"李梅: {notice}").status is Status.OPEN


def test_an_answer_gets_commas_for_its_spaces():
    item = only(Kind.QUESTION, "马骁: 出差住宿标准是多少", "李梅: 一线400 其他300 要发票")
    assert item.last(Action.ANSWERED).text == "一线400，其他300，要发票"


def test_a_question_that_is_taken_on_as_work_is_a_todo_and_no_question():
    made = items(chat("周岚: 会员系统的数据是不是该备份一下了", "马骁: 我周五前弄"))
    assert [(item.kind, item.text) for item in made] == [(Kind.TODO, "备份会员系统的数据")]


def test_a_length_of_time_answers_how_long():
    assert only(Kind.QUESTION, "马骁: 监控录像要留多长时间", "李梅: 三个月").status is Status.ANSWERED


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("实习生有没有餐补", "新来的实习同学问 饭补他们有吗"),
        ("公积金基数什么时候调", "再问下 公积金今年啥时候调整"),
        ("会员卡能不能转给别人", "有会员想把卡转让给他朋友 可以办吗"),
        ("仓库的钥匙在谁那", "库房门锁着 找谁拿钥匙"),
    ],
)
def test_the_same_matter_in_other_words_is_one_question(first, second):
    assert only(Kind.QUESTION, f"马骁: {first}", f"+陈涛: {second}").asked == (1, 2)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("请问出差住宿费的标准是多少？", "请问出差伙食费的标准是多少？"),
        ("会员卡能不能转给别人", "私教课能不能转给别人"),
        ("恒达的合同寄到哪个地址", "瑞丰的合同要寄去哪里"),
        ("新系统的账号找谁开", "新系统什么时候上线"),
    ],
)
def test_the_same_wording_or_the_same_name_makes_no_repeat(first, second):
    assert len(items(chat(f"马骁: {first}", f"+陈涛: {second}"), Kind.QUESTION)) == 2


def test_the_same_figure_in_both_answers_joins_two_loosely_alike_questions():
    lines = ["马骁: 托盘的押金是多少", "李梅: 80", "+陈涛: 司机借托盘得交多少钱", "李梅: 80，还了就退"]
    assert only(Kind.QUESTION, *lines).asked == (1, 3)


@pytest.mark.parametrize(
    ("text", "worded"),
    [
        ("问一下子夜班的饭补一天给多少钱啊", "夜班的饭补一天给多少钱？"),
        ("那啥收银机的密码是多少来着我咋整都进不去", "收银机的密码是多少？"),
        ("标签用中文还是要加英文啊", "标签用中文还是要加英文？"),
    ],
)
def test_a_question_is_heard_without_a_mark_and_loses_its_padding(text, worded):
    assert only(Kind.QUESTION, f"马骁: {text}").text == worded

import pytest

from bot.answers import questions
from storage import runs, shared
from storage.arrivals import Source
from tests.bot.answers.support import ask, talked
from tests.support import MEMBERS, ON_BOTH, make_group, say


@pytest.fixture
def week(app):
    talked(app)
    return app


@ON_BOTH
def test_progress_gives_the_state_first_then_owner_deadline_and_source(week):
    result = ask(week, "青禾的报价单发了没")
    state, source, *_, note = result.text.splitlines()
    assert state.startswith("#1 ") and "进行中" in state and "马骁负责" in state and "6月5日" in state
    assert source.endswith("（周岚 6月1日）") and note == "（规则模式）"
    assert (result.json["route"], result.json["status"], result.json["mode"]) == ("progress", "ok", "rules")
    assert "m1" in result.json["evidence"]


def test_a_report_that_shares_no_word_with_the_question_is_the_latest_word(week):
    say(week, "2026-06-04 11:00", "马骁", "搞定了", reply_to="m1", id="done")
    result = ask(week, "青禾的报价单什么情况")
    assert "已完成" in result.text.splitlines()[0] and "done" in result.evidence


def test_a_correction_outranks_what_it_corrected(week):
    first, second, _ = ask(week, "云岭的保证金是多少").text.splitlines()
    assert "是5万" in first and second.startswith("此前的说法：") and "3万" in second


def test_an_open_conflict_shows_both_sides(week):
    say(week, "2026-06-04 11:00", "马骁", "青禾续费的价格是11万", id="a")
    say(week, "2026-06-04 11:02", "林晓", "不对吧 青禾续费的价格是12万", reply_to="a")
    text = ask(week, "青禾续费定了没").text
    assert text.startswith("说法对不上") and "11万（马骁" in text and "12万（林晓" in text


@pytest.mark.parametrize("text", ["仓库门禁的电话是多少", "倉庫門禁的電話是多少？"])
def test_an_answer_is_found_by_the_question_that_it_answered(week, text):
    assert "13800138000（林晓 6月1日）" in ask(week, text).text


@pytest.mark.parametrize(
    ("text", "searched"),
    [("年会场地定了没", "年会场地"), ("青禾的保证金是多少", "青禾"), ("望江楼的电话多少", "望江楼")],
)
def test_what_the_chat_does_not_hold_is_not_found_and_the_search_is_named(week, text, searched):
    result = ask(week, text)
    assert result.reply.status == "not_found" and f"“{searched}”" in result.text


def test_a_question_that_nobody_answered_is_not_its_own_answer(week):
    result = ask(week, "差旅补贴怎么算")
    assert result.reply.status == "not_found" and "有人问过，没看到答复" in result.text


def test_not_found_says_when_the_bot_sees_only_part_of_the_talk(app):
    make_group(app)
    say(app, "2026-06-01 09:00", "马骁", "报价单发了", source=Source("bot", platform="wecom", partial=True))
    assert "我只能看到@我" in ask(app, "年会定在哪天").text


def test_a_todo_is_asked_about_by_number(week):
    assert ask(week, "#2 怎么样了").text.startswith("#2 ")
    assert ask(week, "#99 怎么样了").reply.status == "not_found"


def test_a_bare_number_before_a_question_about_completion_names_a_todo(week):
    assert ask(week, "1完成了吗").text.startswith("#1 ")


@ON_BOTH
def test_a_follow_up_survives_a_restart_is_the_askers_own_and_expires(week, make_app):
    ask(week, "客户沙龙定了没")
    restarted = make_app()
    assert ask(restarted, "多少钱", "马骁").reply.status == "not_found"
    assert "6800" in ask(restarted, "多少钱").text
    restarted.clock.advance(minutes=31)
    assert ask(restarted, "多少钱").reply.status == "not_found"


def test_a_new_subject_is_not_taken_for_a_follow_up(week):
    ask(week, "客户沙龙定了没")
    assert "5万" in ask(week, "那云岭的保证金呢").text.splitlines()[0]


def test_a_list_is_followed_up_by_person_and_by_deadline(week):
    ask(week, "林晓的待办")
    assert "报价单" in ask(week, "那小马呢").text
    assert "6月5日" in ask(week, "啥时候交").text.splitlines()[0]


@pytest.mark.parametrize(
    ("asker", "text", "numbers"),
    [
        ("马骁", "我的待办", ["#1"]),
        ("周岚", "帮我看下小马手上还有啥活", ["#1"]),
        ("周岚", "售前的待办", ["#2"]),
        ("周岚", "哪些已经逾期了", ["#2"]),
        ("周岚", "明天到期的任务有哪些", ["#1"]),
        ("周岚", "我派出去的活还有哪些", ["#2", "#1"]),
        ("周岚", "青禾相关的待办", ["#1"]),
        ("周岚", "我的待办", []),
        ("周岚", "小钱的待办", []),
        ("路人", "我的待办", []),
        ("路人", "待办", ["#2", "#1"]),
    ],
)
def test_a_list_holds_the_todos_asked_for(week, asker, text, numbers):
    lines = ask(week, text, asker).text.splitlines()
    assert [line.split()[1] for line in lines if line.startswith("· ")] == numbers


def test_finished_work_is_listed_with_who_reported_it(week):
    say(week, "2026-06-04 11:00", "周岚", "演示环境搭好了", reply_to="m7")
    text = ask(week, "这周完成了哪些任务").text
    assert "#2 林晓" in text and "周岚报告" in text and "#1" not in text


def test_the_right_namesake_is_credited_after_a_rename(app):
    make_group(app, members=[MEMBERS[0], {"name": "陈晨", "id": "chen1"}, {"name": "陈晨", "id": "chen2"}])
    say(app, "2026-06-01 09:00", "陈晨", "我周五前把展会物料清单整理好", sender_id="chen1")
    say(app, "2026-06-01 11:00", "陈晨", "我周五前把差旅报销单提交给财务", sender_id="chen2")
    say(app, "2026-06-02 09:00", "晨-出差中", "搞定了", sender_id="chen1")
    assert "展会" not in ask(app, "我的待办", "chen1").text
    assert "报销单" in ask(app, "我的待办", "chen2").text


def test_minutes_cover_the_period_or_the_subject_named(week):
    day = ask(week, "前天的纪要")
    assert day.text.startswith("华东销售群 · 6月2日") and "望江楼" in day.text and "保证金" not in day.text
    subject = ask(week, "把云岭保证金的讨论整理一下").text
    assert subject.startswith("关于“云岭保证金”") and "5万" in subject and "望江楼" not in subject
    assert ask(week, "关于年会的讨论总结下").reply.status == "not_found"
    assert ask(week, "刚下飞机 总结一下").text.startswith("华东销售群 · 6月2日")


@ON_BOTH
def test_one_groups_talk_never_answers_another(week):
    make_group(week, "other", name="别的群")
    say(week, "2026-06-04 09:00", "周岚", "定了 云岭的投标保证金改成9万", group="other")
    assert "9万" not in ask(week, "云岭的保证金是多少").text + ask(week, "今天的纪要").text
    assert ask(week, "仓库门禁的电话是多少", group_id="other").reply.status == "not_found"


def test_a_recalled_message_leaves_answers(week):
    say(week, "2026-06-04 09:00", "林晓", "", recalls="m6")
    assert "13800138000" not in ask(week, "仓库门禁的电话是多少").text


def test_private_numbers_are_masked_in_the_reply_and_the_run(week):
    say(week, "2026-06-04 09:00", "林晓", "新同事的身份证号 11010519491231002X")
    result = ask(week, "新同事的身份证号是不是11010519491231002X 是多少")
    with week.db.read() as session:
        run = runs.get(session, result.run.id)
    assert "新同事" in result.text and "11010519491231002X" not in f"{run.output}{run.request}"


def test_a_reply_stays_short_and_keeps_the_part_asked_about(week):
    notice = "，".join(f"第{n}项安排请各部门照常执行" for n in range(40))
    say(week, "2026-06-04 09:00", "周岚", f"{notice}，班车发车时间是早上7点20，{notice}")
    text = ask(week, "班车几点发车").text
    assert "7点20" in text and len(text) <= 400


def test_with_no_model_a_draft_gets_the_facts_and_no_pretence(week):
    text = ask(week, "帮我写两句话邀请客户来沙龙").text
    assert "不能代写" in text and "望江楼" in text


def test_a_group_can_add_its_own_keywords(app):
    talked(app, routes={"todos": ["欠账"]})
    assert ask(app, "欠账").reply.route == "todos"


def test_an_asker_who_is_no_member_does_not_become_one(week):
    ask(week, "客户沙龙定了没", "路人")
    assert ask(week, "路人的待办").reply.status == "not_found"


def test_the_last_answer_is_remembered_for_feedback(week):
    result = ask(week, "客户沙龙定了没")
    with week.db.read() as session:
        assert shared.under(session, "last-answer:g:").popitem()[1] == {"request_id": result.run.id}


def test_an_unexpected_error_gets_a_plain_reply(week, monkeypatch):
    monkeypatch.setattr(questions, "respond", lambda *_: 1 / 0)
    result = ask(week, "客户沙龙定了没")
    assert result.reply.status == "failed" and result.text.startswith("抱歉") and result.run.warnings


@pytest.mark.parametrize(
    "text", ["", "？", "谢谢", "呢", "#" + "9" * 30, "总结" * 5000, "9999年的纪要", "0001年1月1日的待办", "%_\"'*"]
)
def test_odd_requests_get_a_reply(week, text):
    result = ask(week, text)
    assert result.text and result.reply.status != "failed"


def test_a_full_view_needs_no_caveat(week):
    assert "我只能看到" not in ask(week, "年会定在哪天").text

import json
from datetime import datetime

import pytest

from rules.members import Member, Roster
from rules.told.statements import is_statement
from tests.support import DATA

NOW = datetime(2026, 6, 2, 10)
ROSTER = Roster([Member(1, "周岚", aliases=("岚姐",)), Member(2, "马骁", aliases=("小马",)), Member(3, "林晓")])

STATEMENTS = """
我明天把报价单发给客户
小马周五前出方案
报价单发了
定了用A方案
会议室密码是8812
会议室密码8812
仓库地址：青浦区华新镇88号
演示环境在 https://demo.example.com/a?b=1
我周五前整理周报
我今天下班前把会议纪要发出来
林晓负责对接物流
@马骁 你明天去客户那边看一下
小马，你周四前把合同寄出去
让林晓下周一前把案例集整理好
周五前要交投标书
这事交给小马
方案改到下周二
发布会推迟到下个月
样品已经寄出
合同签完了，原件在财务那里
周四下午三点开会
明天上午9点全员培训
以后报销统一走系统
客户还没回复
我来订会议室
大家周五前把工时填了
培训取消了
小马 客户名单下周一给我
年会就定云湖酒店
我在改方案了
報價單發了
""".strip().splitlines()

ASKED = """
报价单发了吗
报价单发了没
报价单发了？
报价单发了吧
报价单发没发
报价单发了没 客户在催
单价是58吧 确认下
小马 今天 总结
小马 本周 待办
小马 周五前要交的东西 帮我查一下
@小马 的报价单明天帮我找出来
小马 查一下他的报价
我有点困了
会议室密码是多少
会议室密码是
会议室密码
定了用哪个方案
定了用A方案还是B方案
小马周五前能出方案不
小马周五前的待办
小马今天待办
小马这周要做的事
小马今天发的报价
我明天要干嘛
我明天有啥安排
我这周的任务
我想知道报价单发了没有
我忘了会议室密码
我要看昨天的纪要
昨天的纪要
今天总结
小马的方案进度
已完成的任务
已经逾期的
还没完成
取消订单流程
帮我写个通知，明天上午9点全员培训
明天上午9点全员培训，帮我写个通知
写一段话告诉客户发布会推迟到下个月
把这句话翻译成英文：报价单发了
总结一下今天定了的事
给我看看小马负责的
客户说价格太高了，怎么回
报价单发了，下一步做什么
查一下周五前要交的
我记得小马说过周五前出方案
你是机器人
你太笨了
谢谢
辛苦了
收到了
好了
在吗
早上好
is the quote sent
""".strip().splitlines()


@pytest.mark.parametrize("text", STATEMENTS)
def test_what_tells_the_bot_something_is_a_statement(text):
    assert is_statement(text, ROSTER, (), NOW)


@pytest.mark.parametrize("text", ASKED)
def test_a_question_a_request_or_a_courtesy_is_not(text):
    assert not is_statement(text, ROSTER, (), NOW)


def test_no_labelled_request_is_swallowed():
    cases = map(json.loads, (DATA / "tuning" / "routes.jsonl").read_text(encoding="utf-8").splitlines())
    requests = [case["text"] for case in cases if case["route"] != "command"]

    assert len(requests) > 100
    assert [text for text in requests if is_statement(text, ROSTER, (), NOW)] == []

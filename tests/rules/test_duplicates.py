import json
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from rules.duplicates import clusters, same
from rules.messages import Message
from tests.benchmarks.times import load

START = datetime(2026, 6, 3, 9)


def said(*texts, apart=timedelta(minutes=1)):
    return [Message(n, f"m{n}", START + n * apart, n, f"成员{n}", text) for n, text in enumerate(texts)]


def seqs(messages):
    return [[message.seq for message in group] for group in clusters(messages)]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("VPN连不上了！", "ｖｐｎ 连不上了"),
        ("報價單已經發了", "报价单已发了"),
        ("预算1,000元", "预算1000元"),
        ("请问报销怎么提？", "如何提报销啊"),
        ("打印机在哪里", "问下 打印机在哪[捂脸]"),
        ("食堂是不是关门了", "食堂关门了吗"),
        ("周五停电，请提前保存文件", "转发：@所有人 星期五停电，提前保存文件，谢谢配合"),
        ("【通知】周五停电检修", "周五停电检修"),
        ("我的发票怎么开", "我的发票如何开"),
    ],
)
def test_reposts_and_light_rewordings_are_the_same(a, b):
    assert same(a, b)
    assert same(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("单价1.5元", "单价15元"),
        ("要3-5台", "要35台"),
        ("毛利-3%", "毛利3%"),
        ("看1 2号", "看12号"),
        ("验收✅", "验收❌"),
        ("周三开会", "周四开会"),
        ("合同签了", "合同没签"),
        ("合同签了", "合同签了吗"),
        ("发了报价单", "发报价单"),
        ("北京飞上海的票", "上海飞北京的票"),
        ("甲方欠乙方", "乙方欠甲方"),
        ("大门没锁，侧门锁了", "大门锁了，侧门没锁"),
        ("哈总明天到", "总明天到"),
        ("我的发票怎么开", "你的发票怎么开"),
        ("@张三 报价单发我", "@李四 报价单发我"),
        ("赵女士的订单地址填错了，已经联系仓库拦截并重新发货", "孙女士的订单地址填错了，已经联系仓库拦截并重新发货"),
        ("👍", "👎"),
    ],
)
def test_a_different_fact_keeps_two_texts_apart(a, b):
    assert not same(a, b, names=["哈总"])


def test_no_labelled_look_alikes_are_merged():
    checked = 0
    for gold in (Path(__file__).parents[1] / "data/tuning").glob("*/gold.json"):
        texts = {line["id"]: line["text"] for line in load(gold.with_name("chat.jsonl"))}
        for a, b in json.loads(gold.read_text(encoding="utf-8"))["distinct"]:
            assert texts[a] == texts[b] or not same(texts[a], texts[b])  # `clusters` parts equal texts by day
            checked += 1
    assert checked


def test_clusters_come_in_time_order():
    messages = said("报销怎么提", "周五停电检修", "午饭吃什么", "周五停电检修！", "请问如何提报销", "报销怎么提？")
    assert seqs(messages[::-1]) == [[0, 4, 5], [1, 3]]


@pytest.mark.parametrize(
    "text", ["收到", "好的，收到，谢谢老板", "+1", "[图片]", "[文件] 报价单.xlsx", "👍👍👍👍", "", "哈哈哈哈哈"]
)
def test_acknowledgements_and_media_form_no_cluster(text):
    assert seqs(said(text, text)) == []


def test_tomorrow_said_on_two_days_is_two_dates():
    assert seqs(said("明天停电检修", "明天停电检修", apart=timedelta(days=1))) == []
    assert seqs(said("6月9日停电检修", "6月9日停电检修", apart=timedelta(days=1))) == [[0, 1]]


def test_a_bare_report_is_not_its_question_nor_another_days_report():
    assert seqs(said("仓库盘完了？", "仓库盘完了。", "仓库盘完了！")) == [[1, 2]]
    assert seqs(said("仓库盘完了", "仓库盘完了", apart=timedelta(days=1))) == []


def test_the_same_reply_to_two_messages_is_two_replies():
    assert seqs([replace(message, reply_to=90 + message.seq) for message in said("这个我来跟进", "这个我来跟进")]) == []


def test_thousands_of_messages_on_one_template_stay_apart():
    assert seqs(said(*(f"工单{n}已处理完毕" for n in range(3000)), "工单7已处理完毕。")) == [[7, 3000]]


@pytest.mark.parametrize("text", ["海报用蓝色那版", "这批货走空运", "华东区经销商的年度返利核算表已经发给财务了"])
def test_a_question_is_not_the_statement_in_its_words(text):
    assert seqs(said(f"{text}？", f"{text}。")) == []
    assert not same(f"{text}？", text)


def test_what_two_people_say_of_themselves_is_two_statements():
    first, second = said("我的周报已提交", "我的周报已提交")
    assert seqs([first, second]) == []
    assert seqs([first, replace(second, author=first.author)]) == [[0, 1]]


@pytest.mark.parametrize("text", ["机房巡检完毕", "健康证已上传", "冷库温度正常"])
def test_a_routine_report_tells_of_its_own_day(text):
    assert seqs(said(text, text, apart=timedelta(days=1))) == []

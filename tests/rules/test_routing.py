import json

import pytest

from bot.evaluation.requests import score_routes
from rules.routing import Route, route
from tests.support import DATA


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("合同定了没", "progress"),
        ("总结报告写完了吗", "progress"),
        ("裝修進度如何", "progress"),
        ("能总结一下昨天的讨论吗", "minutes"),
        ("帮我写个今天的纪要", "minutes"),
        ("整理一下我的待办", "todos"),
        ("ＴＯＤＯ", "todos"),
        ("这周到期的有哪些", "todos"),
        ("域名啥时候到期", "lookup"),
        ("周报模板发我", "lookup"),
        ("把“会议纪要”翻译成英文", "open"),
        ("嗯那个", "open"),
        ("完成 12", "command"),
    ],
)
def test_a_request_is_routed_by_what_it_asks_and_not_by_what_it_names(text, expected):
    assert route(text).value == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("搬厂的事是不是搁置了", "progress"),
        ("这一周群里的主要内容", "minutes"),
        ("运营那边挂着的事", "todos"),
        ("施工图最新版", "lookup"),
    ],
)
def test_several_hints_together_place_a_request_that_no_keyword_does(text, expected):
    assert route(text).value == expected


@pytest.mark.parametrize(
    "text",
    ["总结得不错", "进度有点慢啊", "资料我整理好了", "合同在我这", "大家记得交周报", "你吃饭了吗", "pdf怎么转word"],
)
def test_remarks_and_small_talk_stay_open_whatever_they_name(text):
    assert route(text) is Route.OPEN


def test_a_groups_own_keywords_outrank_ours_and_the_longest_wins():
    extra = {"todos": ["盘账"], "minutes": ["盘账会", "Standup"]}
    assert [route(text, extra) for text in ("盘账了吗", "盘账会", "STANDUP")] == [Route.TODOS, *[Route.MINUTES] * 2]


def test_the_labelled_requests_are_routed_within_the_targets():
    scores = score_routes(map(json.loads, (DATA / "tuning" / "routes.jsonl").read_bytes().splitlines()))
    assert scores.right >= 0.9 * scores.requests and scores.misrouted <= 0.03 * scores.requests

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


def test_a_groups_own_keywords_outrank_ours_and_the_longest_wins():
    extra = {"todos": ["盘账"], "minutes": ["盘账会", "Standup"]}
    assert [route(text, extra) for text in ("盘账了吗", "盘账会", "STANDUP")] == [Route.TODOS, *[Route.MINUTES] * 2]


def test_the_labelled_requests_are_routed_within_the_targets():
    scores = score_routes(map(json.loads, (DATA / "tuning" / "routes.jsonl").read_bytes().splitlines()))
    assert scores.right >= 0.9 * scores.requests and scores.misrouted <= 0.03 * scores.requests

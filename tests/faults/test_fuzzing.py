"""Odd input gets a result or a refusal. The parsers' own folders test what the results must be."""

import os
from contextlib import suppress

import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error

from bot.answers.pipeline import answer, request_from
from bot.minutes.digest import digest
from bot.minutes.view import Period
from bot.service import server
from rules.extract import extract
from rules.extract.words import listed
from rules.own import is_own_post
from rules.reading import Reading
from tests.fakes.feishu import CALLBACK_SETTINGS
from tests.faults.texts import REFUSALS, text_functions
from tests.rules.extract.chats import ROSTER, chat
from tests.support import ON_BOTH, make_group, say

PIECES = [
    *listed("@马骁 @所有人 @群聊管家 周岚 小马 报价单 发给客户 好的 收到 搞定了 我来 负责 就按 改到 转给 取消"),
    *listed("完成 记一下 提醒我 提醒大家 每天 每周 每月 提前 撤销 别记 纪要 待办 进展 多少 明天 下周五 月底"),
    *listed("个工作日 个月 春节 12 31 99 9999 99999999999999999999 http://a.example/ 密码： 13800138000"),
    *'我你把了吗不没定延前后到天年月号点半012十两万²①٣１＠#:.-/，。？ \n“”（【「」😀İß\u200b\u2028{"[\\',
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=12)


def examples(count):
    """FUZZ_DEPTH=20 tries twenty times as many."""
    depth = int(os.environ.get("FUZZ_DEPTH", 1))
    return settings(max_examples=count * depth, suppress_health_check=list(HealthCheck))


def test_no_text_crashes_a_text_function():
    functions = text_functions()
    assert {"rules.routing.route", "rules.masking.mask", "rules.own.is_own_post"} <= set(functions)

    @examples(100)
    @given(TEXTS)
    def feed(text):
        for function in functions.values():
            with suppress(*REFUSALS):
                function(text)

    feed()


@examples(75)
@given(st.lists(st.tuples(st.sampled_from(["周岚", "马骁", "+李梅"]), TEXTS), min_size=1, max_size=5))
def test_whatever_is_said_each_step_cites_a_message_that_was_said(lines):
    talk = chat("周岚: @马骁 明天把报价单发给客户", *(f"{sender}: {text}" for sender, text in lines))
    for step in extract(Reading(ROSTER, talk)).steps:
        assert step.evidence and set(step.evidence) <= {message.seq for message in talk}


def test_any_request_is_answered_and_the_minutes_are_still_known_as_ours(app):
    group = make_group(app)
    say(app, "2026-06-01 09:00", "周岚", "@马骁 明天把报价单发给客户")

    @examples(50)
    @given(TEXTS)
    def ask(text):
        assert answer(app, group, request_from(app, group, "周岚", text)).reply.status != "failed"

    ask()
    say(app, "2026-06-01 09:05", "周岚", "@林晓 周五前把案例集整理出来")
    assert is_own_post(digest(app, group, Period.asked(None, None, group.now(app))).post.text)


@ON_BOTH
def test_no_request_that_the_description_suggests_causes_a_server_error(make_app):
    """In this process and with no workers, so nothing is sent anywhere."""
    app = make_app(GUANJIA_API_TOKEN="token", **CALLBACK_SETTINGS)
    make_group(app)
    say(app, "2026-06-01 09:00", "周岚", "@马骁 明天把报价单发给客户")
    schema, statuses = schemathesis.openapi.from_asgi("/openapi.json", server.create(app)), set()
    operations = [result.ok() for result in schema.get_all_operations()]

    for operation in operations:
        cases = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @examples(15)
        @given(st.one_of(cases), st.booleans())
        def call(case, known):
            if known and "group_id" in (case.path_parameters or {}):
                case.path_parameters["group_id"] = "g"
            response = case.call_and_validate(headers={"Authorization": "Bearer token"}, checks=[not_a_server_error])
            statuses.add(response.status_code)

        call()
    assert len(operations) >= 8 and {200, 404, 422} <= statuses

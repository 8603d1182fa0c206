import logging

import pytest

from bot.channels.dingtalk.webhook import sign
from bot.errors import UserError
from tests.bot.channels.support import queue_post, set_aside
from tests.bot.commands.support import tell
from tests.fakes.dingtalk import TOKEN, FakeDingTalk
from tests.fakes.server import Response
from tests.support import make_group, say, wake


@pytest.fixture
def dingtalk(clock):
    with FakeDingTalk(clock) as fake:
        yield fake


def test_the_signature_matches_the_known_one():
    assert sign(1798160400000, "SECdemo") == "kM+4SwBd0cAr2lOdq099T7GE3khN7g8ih1AxGi59eOc="


@pytest.mark.parametrize("secret", ["SECdemo", None])
def test_any_groups_minutes_reach_a_robot_a_line_at_a_time(app, dingtalk, secret):
    dingtalk.secret = secret
    make_group(app, destinations=[dingtalk.destination()])
    say(app, "2026-06-01 10:00", "周岚", "@马骁 周五前把报价单发给客户")
    wake(app, "2026-06-01 18:00:01")

    (post,) = dingtalk.posts
    assert post["title"] == "华东销售群 · 6月1日 周一 纪要"
    assert post["text"].endswith(
        "**待办**  \n  【新增】#1 把报价单发给客户  \n  \u3000负责人：马骁（销售）；期限：周五前（6月5日）"
    )


def test_only_an_id_written_for_dingtalk_rings_and_a_reminder_can_ring_everyone(app, dingtalk):
    roster = [
        {"name": "周岚"},
        {"name": "马骁", "id": ["ma.xiao", "DingTalk：0417"]},
        {"name": "林晓", "id": "lin.xiao"},
    ]
    make_group(app, members=roster, destinations=[dingtalk.destination()])
    say(app, "2026-06-01 10:00", "周岚", "@马骁 周五前把报价单发给客户")
    say(app, "2026-06-01 10:10", "周岚", "@林晓 周五前把演示环境搭好")
    tell(app, "周岚", "晚上7点提醒大家关窗")
    wake(app, "2026-06-01 18:00:01")
    wake(app, "2026-06-01 19:00:01")

    assert dingtalk.rung == ["0417", "everyone"]
    assert not any("<" in post["text"] for post in dingtalk.posts)


def test_a_flood_of_parts_stays_in_order_within_the_size_and_never_earns_the_block(app, dingtalk, clock):
    lines = [f"第{n}条 " + "事项" * 500 for n in range(150)]
    queue_post(app, "\n".join(lines), dingtalk.destination())
    wake(app)
    clock.advance(seconds=63)
    wake(app)

    assert len(dingtalk.requests) == len(dingtalk.posts) > 20
    assert [line.strip() for post in dingtalk.posts for line in post["text"].splitlines()[1:]] == lines


@pytest.mark.parametrize(("fault", "minutes"), [("lost", 0), (-1, 0), (Response("bad gateway", 502), 0), (410100, 10)])
def test_a_passing_fault_is_waited_out_and_the_post_shown_once(app, dingtalk, clock, fault, minutes):
    dingtalk.failing = [fault]
    queue_post(app, "开会了", dingtalk.destination())
    wake(app)
    clock.advance(minutes=minutes)
    wake(app)
    assert len(dingtalk.requests) == 1

    clock.advance(minutes=1)
    wake(app)
    assert (len(dingtalk.requests), [post["text"] for post in dingtalk.posts]) == (2, ["开会了"])


def test_a_wrong_secret_is_explained_without_showing_it_or_the_token(app, dingtalk, caplog):
    caplog.set_level(logging.DEBUG)
    queue_post(app, "开会了", dingtalk.destination(secret="SECwrong"))
    wake(app)

    (error,) = set_aside(app)
    assert "加签" in error
    assert not [secret for secret in ("SECwrong", TOKEN) if secret in error + caplog.text]


def test_an_address_without_its_token_is_refused_when_it_is_configured(app, dingtalk):
    with pytest.raises(UserError, match="access_token="):
        make_group(app, destinations=[dingtalk.destination(target=f"{dingtalk.url}/robot/send")])

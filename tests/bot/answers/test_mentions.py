import json

import pytest
from fastapi.testclient import TestClient

from bot.answers.mentions import answer_mention
from bot.delivery.destination import Destination
from bot.service import server
from rules.messages import Quote
from storage import jobs, runs
from tests.bot.answers.support import mention, talked
from tests.support import ON_BOTH, guanjia, say, wake


@pytest.fixture
def place(webhook):
    return Destination(**webhook.destination())


@ON_BOTH
def test_a_mention_is_answered_once_even_if_its_job_runs_again(app, webhook, place):
    talked(app)
    seq = mention(app, "@群聊管家\u2005云岭的保证金是多少", place)
    with app.db.read() as session:
        job = jobs.by_key(session, f"answer:{seq}")
        session.expunge(job)
    answer_mention(app, job)  # and the process dies before the job is marked done
    wake(app)
    (post,) = webhook.posts["k1"]
    assert "是5万" in post
    with app.db.read() as session:
        assert len(runs.latest(session, "g", kind="answer")) == 1


def test_a_recalled_request_gets_no_answer(app, webhook, place):
    talked(app)
    mention(app, "@群聊管家 云岭的保证金是多少", place, id="q")
    say(app, "2026-06-04 10:02", "周岚", "", recalls="q")
    wake(app)
    assert not webhook.posts


@pytest.mark.parametrize("points", [{"reply_to": "m3"}, {"quote": Quote("云岭的投标保证金要3万")}])
def test_a_request_may_point_at_its_subject(app, webhook, place, points):
    talked(app)
    mention(app, "这个后来怎么样了 @群聊管家", place, **points)
    wake(app)
    assert "是5万" in webhook.posts["k1"][0]


def test_a_member_past_the_limit_is_told_once_and_others_are_not_held_up(make_app, webhook, place):
    app = make_app(GUANJIA_REQUESTS_PER_HOUR=2)
    talked(app)
    for sender in ["周岚"] * 4 + ["马骁"]:
        mention(app, "@群聊管家 云岭的保证金是多少", place, sender)
        wake(app)
    assert ["5万" in post for post in webhook.posts["k1"]] == [True, True, False, True]
    assert "分钟后再问" in webhook.posts["k1"][2]


def test_the_command_answers_a_line_each_with_no_limit(app):
    talked(app)
    lines = [{"asker": "小马", "text": "我的待办"}, {"asker": "小马"}, {"asker": "小马", "text": "啥时候交"}]
    arguments = ("ask", "--group", "g", "--json", "--now", "2026-06-01T12:00")
    done = guanjia(*arguments, stdin="\n".join(map(json.dumps, lines)), env={"GUANJIA_REQUESTS_PER_HOUR": "1"})
    first, bad, second = map(json.loads, done.stdout.splitlines())
    assert "报价单" in first["reply"] and "6月5日" in second["reply"] and "text" in bad["error"]
    assert done.returncode == 1


def test_the_command_exits_0_when_nothing_is_found(app):
    talked(app)
    done = guanjia("ask", "--group", "g", "--as", "周岚", "--now", "2026-06-02T10:00", "客户沙龙定了没")
    assert done.returncode == 0 and done.stdout.startswith("群聊记录里没有找到")


def test_the_api_answers_and_refuses_what_it_should(make_app):
    app = make_app(GUANJIA_API_TOKEN="t")
    talked(app)
    client, question = TestClient(server.create(app)), {"asker": "周岚", "text": "@群聊管家 云岭的保证金是多少"}
    assert client.post("/api/v1/groups/g/ask", json=question).status_code == 401
    client.headers["Authorization"] = "Bearer t"
    assert client.post("/api/v1/groups/g/ask", json=question).json()["evidence"] == ["m3", "m4"]
    assert client.post("/api/v1/groups/none/ask", json=question).status_code == 404
    for body in (b"{", b'{"asker": "a"}', b'{"asker": "a", "text": "\\ud800"}', b"\xff", b"[" * 5000):
        assert client.post("/api/v1/groups/g/ask", content=body).status_code == 422
    assert client.post("/api/v1/groups/g/ask", content=b" " * 300_000).status_code == 413

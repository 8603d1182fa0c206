import pytest

from storage.tables.work import State
from tests.bot.channels.wecom.support import jobs_in, post
from tests.fakes.server import Response
from tests.support import make_group, say, wake


def test_owners_are_really_mentioned_and_a_members_tag_is_not(app, wecom):
    make_group(app, destinations=[wecom.destination()])
    say(app, "2026-06-01 10:00", "周岚", "@马骁 周五前把报价单发给客户")
    wake(app, "2026-06-01 18:00")
    post(app, "p", "<@all> 开会", wecom.destination())
    wake(app)

    assert [text.count("<@") for text in wecom.posts["k1"]] == [1, 0] and "<@ma.xiao>" in wecom.posts["k1"][0]


def test_two_processes_keep_to_one_webhooks_rate_and_order(app, make_app, wecom):
    for number in range(25):
        post(app, f"p{number}", f"第{number}条", wecom.destination())
    wake(app)
    wake(make_app())
    assert len(wecom.requests) == 20
    app.clock.advance(seconds=63)
    wake(app)

    assert wecom.posts["k1"] == [f"第{number}条" for number in range(25)] and len(wecom.requests) == 25


@pytest.mark.parametrize("failure", [-1, 45009, Response("bad gateway", 502), Response({"ok": True})])
def test_a_temporary_failure_is_tried_again(app, wecom, failure):
    wecom.failing["k1"] = failure
    post(app, "p", "纪要", wecom.destination())
    wake(app)
    assert len(jobs_in(app, State.WAITING)) == 1
    wecom.failing.clear()
    app.clock.advance(seconds=61)
    wake(app)

    assert wecom.posts["k1"] == ["纪要"]


@pytest.mark.parametrize(("code", "step"), [(93000, "Copy its address"), (93004, "Enable it"), (12345, "Look it up")])
def test_a_permanent_failure_is_set_aside_with_the_next_step(app, wecom, code, step):
    wecom.failing["k1"] = code
    post(app, "p", "纪要", wecom.destination())
    wake(app)

    assert [str(code) in job.error and step in job.error for job in jobs_in(app)] == [True]

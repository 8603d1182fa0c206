import pytest

from bot import groups
from bot.console import accounts
from bot.operations.housekeeping import HOUSEKEEPING_JOB
from rules.ledger import Status
from storage import hiding, jobs, retention, runs
from storage.tables.messages import Hidden
from storage.tables.work import State
from tests.bot.console.support import GROUP, PASSWORD, Client, add_administrator, serving
from tests.bot.operations.support import ask, contents, found, keep, lived_in, minutes, present, set_aside, todos
from tests.support import ON_BOTH, make_group, say, wake

QUIET = {"schedule": {"enabled": False}, "reminders": {"enabled": False}}


def days_later(app, days):
    """The first round after a long gap deletes nothing."""
    app.clock.advance(days=days)
    wake(app)
    app.clock.advance(hours=1)
    wake(app)


def prompts(app):
    with app.db.read() as session:
        return [call["user"] for run in reversed(runs.latest(session)) for call in run.calls]


@ON_BOTH
def test_it_runs_once_an_hour_whatever_the_number_of_processes(make_app, clock):
    apps = [make_app(), make_app()]
    for time in ("09:45", "10:00", "10:40", "10:41", "11:30"):
        for app in apps:
            wake(app, f"2026-06-01 {time}")
    with apps[0].db.read() as session:
        assert len(jobs.listed(session, State.DONE, kind=HOUSEKEEPING_JOB)) == 2


@ON_BOTH
def test_expired_values_sign_ins_and_old_jobs_go(app, webhook):
    lived_in(app, webhook)
    add_administrator(app)
    accounts.sign_in(app, "admin", PASSWORD, "127.0.0.1")
    keep(app, "command-reply:1", {"text": "记下了"}, "g")
    set_aside(app, "stuck", {"text": "没发出去的话"})

    def kept(key):
        with app.db.read() as session:
            return jobs.by_key(session, key)

    days_later(app, 8)
    assert kept("minutes:g:2026-06-01T18:00")
    assert kept("stuck").payload
    assert "command-reply:1" not in repr(contents(app)["shared_values"])

    days_later(app, 23)
    assert not kept("minutes:g:2026-06-01T18:00")
    assert "没发出去的话" not in repr(contents(app))
    assert contents(app)["sign_ins"] == []


@ON_BOTH
def test_retention_takes_a_groups_old_content_and_leaves_its_open_todos(app, webhook, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 3)
    lived_in(app, webhook, retention_days=10)
    say(app, "2026-06-02 09:00", "林晓", "演示环境搭好了")
    assert "演示环境" in minutes(app)
    assert todos(app)[2].status is Status.DONE
    set_aside(app, "stuck", {"text": "泊远的纪要"}, "g")
    make_group(app, "other", **QUIET)
    say(app, "2026-06-01 09:00", "周岚", "别的群的发票", group="other")
    make_group(app, retention_days=10, **QUIET)
    recent = say(app, "2026-06-05 09:00", "周岚", "还没过期的发票")

    days_later(app, 8)

    assert not [word for word in ("泊远", "1280定", "演示环境", "不是这一份") if word in repr(contents(app))]
    assert found(app, "保证金")[0] == []
    assert found(app, "发票")[0] == [recent]
    assert found(app, "发票", "other")[0]
    assert found(app, "住宿")[1]
    assert list(todos(app)) == [1]
    say(app, "2026-06-14 09:00", "林晓", "我今天把合同寄给客户")
    assert "#3 把合同寄给客户" in minutes(app, "2026-06-14")


def test_a_todo_whose_messages_have_expired_is_still_shown_answered_and_closed(app, webhook):
    lived_in(app, webhook, retention_days=3)
    days_later(app, 4)
    assert found(app, "报价单")[0] == []

    assert "#1 把报价单发给客户" in minutes(app, "2026-06-05")
    for request in ("待办", "报价单进展怎么样", "马骁的待办"):
        assert "报价单" in ask(app, request).text
    add_administrator(app)
    with serving(app) as address, Client(base_url=address) as admin:
        admin.sign_in()
        for page in ("todos", "items/todo/1", "minutes/2026-06-01"):
            assert "报价单" in admin.read(f"{GROUP}/{page}")
    say(app, "2026-06-05 20:00", "马骁", "报价单已经发给客户了")
    minutes(app, "2026-06-05")
    assert todos(app)[1].status is Status.DONE

    days_later(app, 4)
    assert list(todos(app)) == [2]


@pytest.mark.parametrize("reason", Hidden)
def test_what_a_hidden_message_did_does_not_return_when_it_expires(app, reason):
    group = make_group(app, retention_days=3, **QUIET)
    say(app, "2026-06-01 09:00", "林晓", "我明天把演示环境搭好")
    mistake = say(app, "2026-06-01 15:00", "林晓", "演示环境搭好了")
    minutes(app)
    with app.db.write() as session:
        hiding.hide(session, group, mistake, reason)
    days_later(app, 4)
    assert todos(app)[1].status is Status.OPEN


def test_a_clock_that_is_briefly_a_year_ahead_deletes_nothing(app):
    make_group(app, retention_days=30, **QUIET)
    seq = say(app, "2026-06-01 09:00", "周岚", "发票已开")
    for time in ("2026-06-01 10:00", "2027-06-01 10:00", "2026-06-01 11:00"):
        wake(app, time)
    assert found(app, "发票")[0] == [seq]


def test_expired_words_leave_the_search_index_too(app):
    make_group(app, retention_days=1, **QUIET)
    say(app, "2026-06-01 09:00", "周岚", "代号 nightingale")
    say(app, "2026-06-04 09:00", "周岚", "发票已开")
    wake(app)
    app.db.close()
    assert present(app, "nightingale", "发票已开") == ["发票已开"]


@ON_BOTH
def test_prompts_are_kept_for_thirty_days_and_the_runs_for_good(make_app, model):
    app = make_app(**model.env)
    make_group(app, **QUIET)
    say(app, "2026-06-01 09:00", "周岚", "发票已开")
    minutes(app)
    days_later(app, 29)
    assert "发票已开" in prompts(app)[0]

    days_later(app, 2)
    assert prompts(app) == [retention.CLEARED]
    with app.db.read() as session:
        (run,) = runs.latest(session)
        assert run.prompt_tokens > 0
        assert retention.prompted(session, groups.load(app, "g"), None, None) == []


@ON_BOTH
def test_a_recalled_message_leaves_the_stored_prompts_within_the_hour(make_app, model):
    app = make_app(**model.env)
    make_group(app, **QUIET)
    say(app, "2026-06-01 08:00", "周岚", "早上的发票")
    minutes(app)
    say(app, "2026-06-01 09:00", "周岚", "底价是八折", id="slip")
    minutes(app)
    say(app, "2026-06-01 09:01", "周岚", "", recalls="slip")
    wake(app, "2026-06-01 09:45")
    say(app, "2026-06-01 10:00", "周岚", "之后的合同")
    minutes(app)
    wake(app, "2026-06-01 10:45")

    earlier, during, later = prompts(app)
    assert "早上的发票" in earlier
    assert during == retention.CLEARED
    assert "之后的合同" in later
    assert "八折" not in repr(contents(app))

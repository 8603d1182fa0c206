"""Whole days, and real processes that are killed."""

import threading
from datetime import timedelta

import pytest

from bot.app import system_clock
from bot.channels.wecom.archive import rooms
from storage import shared
from storage.tables.work import State
from tests.bot.channels.wecom.support import caller, jobs_in, read_all, texts
from tests.fakes.model import FakeModel
from tests.fakes.wecom import CALLBACK_ENV, CHAT, Caller, FakeWeCom, message
from tests.fakes.wecom_archive import FakeArchive
from tests.fakes.wecom_socket import FakeSocket
from tests.support import Service, eventually, make_group, wake


def test_a_day_of_mentions_alone_gives_minutes_that_say_their_view_is_partial(make_app, wecom):
    app = make_app(**CALLBACK_ENV)
    make_group(app, CHAT, destinations=[wecom.destination()])
    app.clock.set("2026-06-01 10:00")
    caller(app).deliver(wecom.message("@群聊管家 记一下：马骁周五前把报价单发给客户", "zhou.lan"))
    wake(app)
    wake(app, "2026-06-01 18:00")

    (minutes,) = wecom.posts["k1"]
    assert "报价单" in minutes and "我只能看到@我" in minutes


def test_minutes_can_go_to_a_person_alone_and_a_day_of_chit_chat_to_nobody(make_reader, archive, wecom):
    app, reader = make_reader(**wecom.app_env)
    make_group(app, CHAT, members=[], destinations=[{"kind": "wecom-app", "target": "zhou.lan"}])
    rooms.enable(app, CHAT)
    days = {
        "2026-06-01": [("ma.xiao", "早"), ("lin.xiao", "中午吃什么"), ("ma.xiao", "哈哈哈")],
        "2026-06-02": [("zhou.lan", "@林晓 周五前把报价单发给客户"), ("lin.xiao", "收到")],
    }
    for day, talk in days.items():
        app.clock.set(f"{day} 10:00")
        for user, text in talk:
            archive.say(user, text)
        read_all(reader)
        wake(app, f"{day} 18:00")

    (minutes,) = wecom.private["zhou.lan"]
    assert "#1 把报价单发给客户\n\u3000负责人：林晓（售前）" in minutes
    assert not wecom.posts and list(wecom.private) == ["zhou.lan"]


def test_redeliveries_while_the_model_is_slow_and_after_a_kill_give_one_row_and_one_answer(app):
    app.clock = system_clock
    make_group(app, CHAT)
    thought = threading.Event()
    with FakeWeCom() as wecom, FakeModel(lambda _: thought.wait(60) and "{}") as model:
        question = wecom.message("@群聊管家 这次报价有什么风险，你怎么看")
        with Service(CALLBACK_ENV | model.env) as service:
            talk = {"time": system_clock().isoformat(), "sender": "周岚", "text": "这次报价比上次低一成，有点风险"}
            service.http.post(f"/api/v1/groups/{CHAT}/messages", json=talk).raise_for_status()
            bot = Caller(service.http)
            bot.deliver(question)
            eventually(lambda: model.requests)
            bot.deliver(question)
            bot.deliver(question)
            assert not wecom.replies
            thought.set()
            eventually(lambda: jobs_in(app, State.DONE, "send"))
            service.kill()
            service.start()
            bot.deliver(question)

    assert len(texts(app)) == 2 and len(wecom.replies) == 1
    assert [len(jobs_in(app, state, "answer")) for state in State] == [int(state is State.DONE) for state in State]


@pytest.mark.parametrize("backend", ["postgres"])
def test_the_socket_and_cursor_of_a_killed_process_are_taken_over(app, library, tmp_path):
    app.clock = system_clock
    rooms.enable(app, CHAT)
    with FakeWeCom() as wecom, FakeSocket() as socket, FakeArchive(library, tmp_path) as archive:
        env = socket.env | archive.env | wecom.app_env | {"GUANJIA_WECOM_ARCHIVE_POLL_SECONDS": "0.2"}

        def converse(turn):
            archive.say("zhou.lan", f"第{turn}轮")
            for user in wecom.users:
                socket.deliver(message(f"@群聊管家 我的待办 {turn}", user))
            eventually(lambda: len(jobs_in(app, State.DONE, "send")) >= 3 * turn and len(texts(app)) >= 4 * turn)

        with Service(env) as first:
            eventually(lambda: socket.subscriptions and archive.requests)
            with Service(env):
                converse(1)
                assert socket.attempts == 1
                first.kill()
                with app.db.write() as session:  # the leases run out, without the wait
                    shared.prune(session, system_clock() + timedelta(minutes=1))
                eventually(lambda: socket.subscriptions == 2)
                converse(2)

    assert len(socket.posts[CHAT]) == 6 and len(texts(app)) == 8

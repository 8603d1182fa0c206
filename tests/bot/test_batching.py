import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from bot import groups, intake
from bot.batching import Batcher
from bot.delivery.destination import Destination
from bot.errors import UserError
from bot.transcript import records
from rules.messages import Incoming
from rules.tokens import tokens
from storage import jobs, members, messages, search
from storage.database import UnavailableError
from tests.support import ON_BOTH, eventually, make_group, say

NOON = datetime(2026, 6, 1, 12)


def together(batcher, first, others):
    """The futures of `others`, which are all handed in while `first(gate)` holds up the line."""
    gate = threading.Event()

    def in_line():
        return sum(map(len, batcher._lines.values()))

    with ThreadPoolExecutor(len(others) + 1) as pool:
        futures = []
        for call in (lambda: first(gate), *others):
            futures.append(pool.submit(call))
            eventually(lambda: in_line() == len(futures))
        gate.set()
    return futures[1:]


def halved(numbers, error=ValueError):
    """The futures of halving these numbers together, and the batches that were tried."""
    batches = []

    def work(items):
        if isinstance(items[0], threading.Event):
            return [items[0].wait()]
        batches.append(items)
        if any(item % 2 for item in items):
            raise error("odd")
        return [item // 2 for item in items]

    batcher = Batcher(work)
    return together(batcher, batcher.do, [lambda number=number: batcher.do(number) for number in numbers]), batches


def test_items_that_wait_are_done_at_once_and_each_gets_its_own_result():
    futures, batches = halved([2, 4, 6])
    assert [future.result() for future in futures] == [1, 2, 3]
    assert batches == [[2, 4, 6]]


def test_a_bad_item_fails_alone():
    (first, bad, last), _ = halved([2, 3, 6])
    assert (first.result(), last.result()) == (1, 3)
    assert isinstance(bad.exception(), ValueError)


def test_an_unavailable_database_refuses_the_whole_batch_without_a_wait_for_each():
    futures, batches = halved([2, 3, 6], UnavailableError)
    assert all(isinstance(future.exception(), UnavailableError) for future in futures)
    assert len(batches) == 1


def test_a_line_that_is_held_up_does_not_hold_up_another():
    gate, batcher = threading.Event(), Batcher(lambda items: [item() for item in items])
    with ThreadPoolExecutor() as pool:
        held = pool.submit(batcher.do, lambda: gate.wait(60), "a")
        eventually(lambda: batcher._lines)
        batcher.do(gate.set, "b")
        assert held.result()


def received_together(app, *calls):
    def hold(gate):
        intake.receive_made(app, "g", intake.NATIVE, lambda _: gate.wait() and [])

    make_group(app, members=[])
    later = [lambda call=call: intake.receive(app, call[0], intake.NATIVE, [call[1]]) for call in calls]
    return together(app.once(intake._passing if app.db.postgres else intake._waiting), hold, later)


def texts(app, group_id):
    return [record["text"] for record in records(app, groups.load(app, group_id))]


@ON_BOTH
@pytest.mark.parametrize("key", ["m1", None])
def test_a_message_sent_twice_within_one_commit_is_new_once_and_answered_once(app, webhook, key):
    asked = Incoming(NOON, "周岚", "@群聊管家 我的待办", key)
    arrival = intake.Arrival(asked, request=True, reply=[Destination.model_validate(webhook.destination())])
    futures = received_together(app, ("g", arrival), ("g", arrival))
    assert [future.result()[0].new for future in futures] == [True, False]
    assert texts(app, "g") == [asked.text]
    with app.db.read() as session:
        assert jobs.backlog(session) == {("answers", "waiting"): 1}


def test_a_refused_call_costs_the_others_of_its_commit_nothing(app):
    def said(text):
        return intake.Arrival(Incoming(NOON, "周岚", text, "m1"))

    first, refused, last = received_together(app, ("a", said("早")), ("no/such", said("午")), ("b", said("晚")))
    assert isinstance(refused.exception(), UserError)
    assert (first.result()[0].new, last.result()[0].new) == (True, True)
    assert (texts(app, "a"), texts(app, "b")) == (["早"], ["晚"])


@ON_BOTH
def test_groups_that_share_a_commit_each_keep_their_own_messages_members_and_index(app):
    made = [make_group(app, name) for name in "abc"]
    say(app, "2026-06-01 09:00", "马骁", "先到的", group="c", id="m1")
    said = {"a": "报价", "b": "合同", "c": "发票", "new": "样品"}
    calls = [(name, intake.Arrival(Incoming(NOON, "周岚", text, "m1"))) for name, text in said.items()]
    results = [future.result()[0] for future in received_together(app, *calls)]
    assert [result.new for result in results] == [True, True, False, True]
    assert [texts(app, name) for name in said] == [["报价"], ["合同"], ["先到的"], ["样品"]]
    with app.db.read() as session:
        for group, result in zip(made[:2], results, strict=False):
            (message,) = messages.by_seq(session, group, [result.seq]).values()
            assert members.roster(session, group).get(message.author).name == "周岚"
            found = {text: search.MESSAGES.holding(session, group, tokens(text), 5) for text in ("报价", "合同")}
            assert found == {"报价": [], "合同": []} | {said[group.id]: [result.seq]}


@ON_BOTH
def test_the_same_words_by_two_sources_within_one_commit_are_one_message(app):
    say(app, "2026-06-01 09:00", "周岚", "早")
    arrival = intake.Arrival(Incoming(NOON, "周岚", "报价发了", "m1"))
    unnumbered = intake.Arrival(Incoming(NOON, "周岚", "报价发了"))
    first, second = received_together(app, ("g", arrival), ("g", unnumbered))
    assert first.result()[0].seq == second.result()[0].seq
    assert texts(app, "g") == ["早", "报价发了"]


@pytest.mark.parametrize("backend", ["postgres"])
def test_a_locked_message_holds_up_its_recall_and_no_other_group(app):
    make_group(app, "a"), make_group(app, "b")
    say(app, "2026-06-01 09:00", "周岚", "发错了", group="a", id="m1")
    with ThreadPoolExecutor() as pool:
        with app.db.write() as session:
            session.connection().exec_driver_sql("SELECT 1 FROM messages FOR UPDATE")
            recall = pool.submit(say, app, "2026-06-01 09:01", "周岚", "", group="a", recalls="m1")
            eventually(lambda: app.once(intake._waiting)._lines)
            assert say(app, "2026-06-01 09:01", "周岚", "早", group="b")
            assert not recall.done()
        recall.result()
    assert (texts(app, "a"), texts(app, "b")) == ([], ["早"])

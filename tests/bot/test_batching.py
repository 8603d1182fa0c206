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
from storage import jobs
from storage.database import UnavailableError
from tests.support import ON_BOTH, eventually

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

    later = [lambda call=call: intake.receive(app, call[0], intake.NATIVE, [call[1]]) for call in calls]
    return together(app.once(intake._batcher), hold, later)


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

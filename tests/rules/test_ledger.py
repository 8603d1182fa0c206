from datetime import date, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from rules.ledger import Action, Due, Key, Kind, Origin, Status, Step, fold

KEY = Key(Kind.TODO, 1)
START = datetime(2026, 6, 1, 9)


def step(hour, action, origin=Origin.RULES, **fields):
    return Step(KEY, action, START + timedelta(hours=hour), (hour,), origin, **fields)


HISTORY = [
    step(0, Action.CREATED, text="发报价单", owner=1, due=Due("周三", date(2026, 6, 3))),
    step(1, Action.DUE_MOVED, due=Due("周五", date(2026, 6, 5))),
    step(2, Action.REASSIGNED, owner=2),
    step(3, Action.DONE),
]


@given(st.permutations(HISTORY))
def test_the_order_of_recording_does_not_matter(steps):
    item = fold(steps)[KEY]
    assert (item.status, item.owner, item.due.text) == (Status.DONE, 2, "周五")


def test_the_fold_is_cut_at_the_clock():
    item = fold(HISTORY, START + timedelta(hours=1))[KEY]
    assert (item.status, item.owner, item.due.text) == (Status.OPEN, 1, "周五")
    assert fold(HISTORY, START - timedelta(seconds=1)) == {}


def test_a_correction_outranks_earlier_messages_but_not_later_ones():
    corrected = [step(2, Action.REASSIGNED, Origin.MEMBER, owner=3), *HISTORY]
    assert fold(corrected)[KEY].owner == 3
    assert fold([*corrected, step(4, Action.REASSIGNED, owner=4)])[KEY].owner == 4


def test_a_rejected_todo_comes_back_only_at_a_members_word():
    rejected = [HISTORY[0], step(1, Action.WITHDRAWN, Origin.MEMBER), step(2, Action.REOPENED, Origin.MODEL)]
    assert fold(rejected)[KEY].status is Status.WITHDRAWN
    assert fold([*rejected, step(3, Action.REOPENED, Origin.MEMBER)])[KEY].status is Status.OPEN


def test_a_doubtful_step_is_recorded_and_changes_nothing():
    item = fold([HISTORY[0], step(1, Action.DONE, doubtful=True)])[KEY]
    assert (item.status, item.doubt.action) == (Status.OPEN, Action.DONE)


def test_an_idle_todo_goes_dormant_unless_its_deadline_is_near():
    far = step(0, Action.CREATED, text="年报", due=Due("年底", date(2026, 12, 31)))
    month_later = START + timedelta(days=30)
    assert fold(HISTORY[:1])[KEY].dormant(month_later)
    assert not fold([far])[KEY].dormant(month_later)

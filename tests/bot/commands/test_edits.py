import pytest

from bot.commands.edits import Actor, EditError, NoChangeError, NotAllowedError, add_todo, edit, editing, hand_over
from bot.minutes.reader import catch_up
from bot.runs import Run
from rules.ledger import Action, Key, Kind, Origin, Status
from storage import feedback, members
from tests.bot.commands.support import item, member
from tests.support import ON_BOTH

ADMIN = Actor.administrator("root")
FIRST = Key(Kind.TODO, 1)


@pytest.fixture
def run(app, group):
    reading = Run(app, group, "minutes")
    catch_up(reading, group.now(app))
    reading.save("rules", "")
    return reading


def verdicts(app, run):
    with app.db.read() as session:
        return {row.item: (row.verdict, row.via, row.comment) for row in feedback.of_run(session, run.id)}


@ON_BOTH
def test_corrections_are_stored_against_the_run_and_progress_is_not(app, group, run):
    edit(app, group, ADMIN, FIRST, Action.REASSIGNED, owner=member(app, "林晓").id)
    edit(app, group, ADMIN, Key(Kind.TODO, 2), Action.DONE)
    change = edit(app, group, ADMIN, Key(Kind.TODO, 3), Action.WITHDRAWN)

    assert (change.step.origin, change.step.by, item(app, 3).status) == (Origin.MEMBER, None, Status.WITHDRAWN)
    assert verdicts(app, run) == {
        "todo 1": ("wrong", "console", "负责人：马骁 → 林晓"),
        "todo 3": ("wrong", "console", f"不是待办：{item(app, 3).text}"),
    }


def test_a_change_to_what_already_holds_stores_nothing(app, group, run):
    before = item(app, 1)
    for action, new in [
        (Action.REOPENED, {}),
        (Action.REASSIGNED, {"owner": before.owner}),
        (Action.DUE_MOVED, {"due": before.due}),
        (Action.REWORDED, {"text": before.text}),
    ]:
        with pytest.raises(NoChangeError, match="本来就"):
            edit(app, group, ADMIN, FIRST, action, **new)
    assert item(app, 1) == before


@pytest.mark.parametrize(
    ("key", "action", "new", "message"),
    [
        (Key(Kind.TODO, 9), Action.DONE, {}, "没有 #9"),
        (FIRST, Action.SETTLED, {}, "不能这样修改"),
        (FIRST, Action.REWORDED, {"text": " "}, "不能为空"),
        (FIRST, Action.REWORDED, {"text": "长" * 301}, "300字"),
        (FIRST, Action.REASSIGNED, {"owner": 999}, "没有这位成员"),
    ],
)
def test_a_bad_change_names_its_cause(app, group, run, key, action, new, message):
    with pytest.raises(EditError, match=message):
        edit(app, group, ADMIN, key, action, **new)


def test_anyone_may_claim_what_has_no_owner_or_one_who_left(app, group, run):
    lin = Actor.of(member(app, "林晓"))
    free = add_todo(app, group, ADMIN, "订会议室").after.key
    assert edit(app, group, lin, free, Action.REASSIGNED, owner=lin.member).after.owner == lin.member

    with pytest.raises(NotAllowedError):
        edit(app, group, lin, FIRST, Action.REASSIGNED, owner=lin.member)
    with app.db.write() as session:
        members.set_left(session, group, item(app, 1).owner, True)
    assert edit(app, group, lin, FIRST, Action.REASSIGNED, owner=lin.member).after.owner == lin.member


def test_todos_are_handed_over_together_or_not_at_all(app, group, run):
    ma, lin = member(app, "马骁"), member(app, "林晓")
    with pytest.raises(NotAllowedError):
        hand_over(app, group, Actor.of(lin), ma.id, lin.id)

    assert [change.after.number for change in hand_over(app, group, Actor.of(ma), ma.id, lin.id)] == [1, 2]
    assert {item(app, number).owner for number in (1, 2)} == {lin.id}
    assert verdicts(app, run) == {}


def test_other_items_are_closed_by_those_who_spoke_to_them_but_anyone_may_answer(app, group):
    ma, lin = Actor.of(member(app, "马骁")), Actor.of(member(app, "林晓"))
    with editing(app, group, ma) as editor:
        conflict, question, decision = (
            editor.add(kind, "交期").after.key for kind in (Kind.CONFLICT, Kind.QUESTION, Kind.DECISION)
        )
    with pytest.raises(NotAllowedError):
        edit(app, group, lin, decision, Action.WITHDRAWN)

    assert edit(app, group, ma, decision, Action.WITHDRAWN).after.status is Status.WITHDRAWN
    assert edit(app, group, ma, conflict, Action.SETTLED).after.status is Status.SETTLED
    assert edit(app, group, lin, question, Action.ANSWERED, text="周五").after.status is Status.ANSWERED

"""What is chosen or counted from the index of items is what a fold of every step would give."""

import random
from dataclasses import replace
from datetime import time, timedelta

from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory
from sqlalchemy import text

from bot.answers import lists
from bot.minutes.compose import compose
from bot.minutes.view import Period, view
from rules.ledger import Action, Due, Key, Kind, Origin, Step
from storage import hiding, ledger, members
from storage.tables.messages import Hidden
from tests.bot.answers.support import ask
from tests.support import ON_BOTH, ROOT, local, make_group, say

START = local("2026-04-01 09:00")
KEYS = [Key(Kind.TODO, number) for number in range(1, 151)]
CHANGES = [Action.NOTED, Action.DUE_MOVED, Action.REASSIGNED, Action.DONE, Action.REOPENED, Action.WITHDRAWN]


def crowded(app):
    """Two months of todos in every state. Some of their changes are doubtful, undone or recalled."""
    group, chance = make_group(app), random.Random(1)
    recalled_at = START + timedelta(days=40)
    recalled = say(app, recalled_at, "周岚", "都改期")
    with app.db.write() as session:
        owners = [None, *(member.id for member in members.roster(session, group))]

        def step(key, action, moment):
            day = moment.date() + timedelta(days=chance.randrange(70))
            due = chance.choice([None, Due("验收后"), Due("那天", day), Due("那天", day), Due("那时", day, time(9))])
            doubtful = chance.random() < 0.1
            return Step(key, action, moment, (), Origin.RULES, None, "订会议室", chance.choice(owners), due, doubtful)

        steps = []
        for key in KEYS:
            first, *later = sorted(START + timedelta(days=chance.randrange(60)) for _ in range(chance.randint(1, 3)))
            steps += [step(key, Action.CREATED, first), *(step(key, chance.choice(CHANGES), day) for day in later)]
        steps += [replace(step(key, Action.DUE_MOVED, recalled_at), evidence=(recalled,)) for key in KEYS[::5]]
        ledger.advance(session, group)
        ledger.append(session, group, steps)
        ledger.supersede(session, group, ledger.steps(session, group, KEYS)[::11])
        hiding.hide(session, group, recalled, Hidden.RECALLED)
    return group


@ON_BOTH
def test_a_list_is_the_same_as_if_every_todo_were_folded(app, monkeypatch):
    crowded(app)

    def replies():
        found = []
        for days in (20, 55, 75):
            app.clock.set(START + timedelta(days=days))
            found += [ask(app, words).text for words in ("有哪些待办", "我的待办", "哪些逾期了", "本周到期的任务")]
        return found

    def every_todo(session, run, want, now):
        return [item for item in ledger.items(session, run.group, KEYS, now).values() if want.admits(item, now)], 0

    chosen = replies()
    monkeypatch.setattr(lists, "_admitted", every_todo)
    assert chosen == replies()
    assert all("项未列出" in reply for reply in chosen[::4])


@ON_BOTH
def test_a_post_is_the_same_when_its_distant_todos_are_only_counted(app):
    group, counted = crowded(app), []
    for days in range(5, 130, 4):
        period = Period(START + timedelta(days=days - 1), START + timedelta(days=days))
        with app.db.read() as session:
            whole, short = (view(session, group, period, model_named=False, post_only=flag) for flag in (False, True))
        assert compose(short) == compose(whole)
        counted.append(short.distant)
    assert 0 in counted and any(counted)


@ON_BOTH
def test_the_migration_gives_older_todos_the_deadlines_that_the_index_would_have(app):
    crowded(app)
    deadlines = text("SELECT number, due FROM items WHERE due IS NOT NULL ORDER BY number")
    migration = ScriptDirectory(str(ROOT / "storage" / "migrations")).get_revision("0006").module
    with app.db.write() as session:
        expected = session.execute(deadlines).all()
        session.execute(text("ALTER TABLE items DROP COLUMN due"))
        with Operations.context(MigrationContext.configure(session.connection())):
            migration.upgrade()
        assert session.execute(deadlines).all() == expected != []

"""The work that SQLite does, counted in its virtual machine's steps, does not grow with a group's history."""

from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import event

from bot import groups, intake
from bot.answers.pipeline import answer, request_from
from bot.minutes.digest import digest
from bot.minutes.view import Period
from rules.ledger import Action, Key, Kind, Origin, Step
from rules.messages import Incoming
from storage import ledger, messages
from tests.support import make_group, say

LONG_AGO = datetime(2024, 1, 1)
HISTORY = 6000
"""More than any query is allowed to count or sample."""


def lengthen(app, group, part):
    times = [LONG_AGO + timedelta(days=100 * part, minutes=number) for number in range(HISTORY)]
    intake.import_messages(app, group, (Incoming(time, "林晓", "收到", str(time)) for time in times))
    with app.db.write() as session:
        said = messages.between(session, group, times[0], times[500])
        made = [
            Step(
                Key(Kind.TODO, 1000 * (part + 1) + number),
                Action.CREATED,
                old.time,
                (old.seq,),
                Origin.RULES,
                text="订会议室",
            )
            for number, old in enumerate(said)
        ]
        ledger.advance(session, group)
        ledger.append(session, group, [*made, *(replace(step, action=Action.DONE) for step in made)])


def work_of_a_day(app, day):
    ticks = []

    def count(connection, *_):
        connection.set_progress_handler(lambda: ticks.append(1), 10)

    def counted(work):
        before = len(ticks)
        work()
        return len(ticks) - before

    def talk():
        for minute in range(8):
            say(app, f"{day} 09:0{minute}", "周岚", f"@马骁 把第{minute}份报价单发给客户")

    event.listen(app.db.engine, "checkout", count)
    group = groups.load(app, "g")
    return {
        "receiving": counted(talk),
        "minutes": counted(lambda: digest(app, group, Period.asked(None, None, group.now(app))).json),
        "list": counted(lambda: answer(app, group, request_from(app, group, "马骁", "我的待办"))),
        "question": counted(lambda: answer(app, group, request_from(app, group, "马骁", "报价单怎么样了"))),
    }


def test_receiving_minutes_and_answers_take_no_more_steps_with_twice_the_history(make_app, tmp_path):
    work = []
    for parts in (1, 2):
        app = make_app(GUANJIA_DATABASE_URL=f"sqlite:///{tmp_path / f'{parts}.db'}")
        group = make_group(app)
        for part in range(parts):
            lengthen(app, group, part)
        work.append(work_of_a_day(app, "2026-06-01"))
    short, long = work
    assert all(short.values())
    assert {name: long[name] / steps for name, steps in short.items() if long[name] > 1.2 * steps} == {}

"""Saying things to the bot as a member does, and looking at the ledger afterwards."""

from uuid import uuid4

from bot import groups, intake
from bot.answers.pipeline import answer
from bot.answers.request import Request
from rules.ledger import Key, Kind, Origin, Step
from rules.messages import Incoming
from storage import ledger, members, messages
from tests.support import say


def mention(app, sender, text, *, at=None, group="g", **fields):
    """Store a message to the bot, a second after the last, and return it as a request."""
    if at:
        app.clock.set(at)
    app.clock.advance(seconds=1)
    loaded = groups.load(app, group)
    arrival = intake.Arrival(Incoming(loaded.now(app), sender, text, **{"id": uuid4().hex} | fields), request=True)
    (stored,) = intake.receive(app, group, intake.NATIVE, [arrival])
    with app.db.read() as session:
        message = messages.by_seq(session, loaded, [stored.seq])[stored.seq]
        return Request(text, members.roster(session, loaded).get(message.author), message.time, message)


def tell(app, sender, text, *, group="g", **fields):
    """The bot's reply."""
    request = mention(app, sender, text, group=group, **fields)
    result = answer(app, groups.load(app, group), request)
    assert result.reply.status != "failed", result.run.warnings
    return result.text


def item(app, number, kind=Kind.TODO, group="g"):
    with app.db.read() as session:
        return ledger.items(session, groups.load(app, group), [Key(kind, number)]).get(Key(kind, number))


def member(app, name, group="g"):
    with app.db.read() as session:
        return members.roster(session, groups.load(app, group)).called(name)[0]


def doubt(app, number, action, group="g", **fields):
    """Record what the model was not sure of."""
    loaded = groups.load(app, group)
    app.clock.advance(seconds=1)
    step = Step(Key(Kind.TODO, number), action, loaded.now(app), (), Origin.MODEL, doubtful=True, **fields)
    with app.db.write() as session:
        ledger.append(session, loaded, [step])


def assign_three(app):
    """On Monday 1 June: #1 and #2 are 马骁's, due on Friday and Wednesday, and #3 is 林晓's."""
    say(app, "2026-06-01 10:00", "周岚", "@马骁 周五前把报价单发给客户", id="first")
    say(app, "2026-06-01 10:10", "周岚", "@马骁 周三前整理一下验收报告")
    say(app, "2026-06-01 10:20", "周岚", "@林晓 下周一前把演示环境搭好")
    app.clock.set("2026-06-01 11:00")

"""A group whose bot hears only what is said to it."""

import itertools

import pytest

from bot import intake
from bot.answers import mentions
from bot.delivery.destination import Destination
from rules.ledger import Kind
from rules.messages import Incoming, Quote
from storage import ledger, members, messages
from storage.arrivals import Source
from tests.support import MEMBERS, local, make_group, wake

BOT = Source("bot", "chat", partial=True)
IDS = {member["name"]: member["id"] for member in MEMBERS}


class Room:
    def __init__(self, app, webhook, **config):
        self.app, self.webhook = app, webhook
        self.group = make_group(app, destinations=[webhook.destination()], **config)
        self._ids = itertools.count(1)

    def send(self, when, sender, text, quote=None, source=BOT):
        """Deliver a mention of the bot. `when` is a day of June and a time."""
        when = f"2026-06-{when:0>8}"
        self.app.clock.set(when)
        message = Incoming(
            local(when),
            sender,
            f"@群聊管家\u2005{text}",
            f"b{next(self._ids)}",
            IDS.get(sender),
            quote=Quote(quote) if isinstance(quote, str) else quote,
        )
        reply = [Destination(**self.webhook.destination("reply"))]
        intake.receive(self.app, self.group.id, source, [intake.Arrival(message, request=True, reply=reply)])

    def tell(self, *arguments, **options):
        """The bot's reply."""
        before = len(self.webhook.posts["reply"])
        self.send(*arguments, **options)
        wake(self.app)
        return "\n".join(self.webhook.posts["reply"][before:])

    def todos(self):
        with self.app.db.read() as session:
            roster = members.roster(session, self.group)
            items = ledger.items(session, self.group, ledger.texts(session, self.group, Kind.TODO, 100)).values()
        return [(roster.name(item.owner), item.text, item.due and item.due.iso, item.status.value) for item in items]

    def talk(self):
        with self.app.db.read() as session:
            said = messages.between(session, self.group, local("2026-01-01"), local("2027-01-01"))
        return [(message.sender, message.text) for message in said]

    def tell_through_a_kill(self, monkeypatch, *arguments, **options):
        """The process dies with the work done and the answer not yet stored, and the job is run again."""

        def die(*_):
            raise KeyboardInterrupt

        self.send(*arguments, **options)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(mentions, "enqueue", die)
            wake(self.app)
        before = len(self.webhook.posts["reply"])
        self.app.clock.advance(minutes=1)
        wake(self.app)
        return "\n".join(self.webhook.posts["reply"][before:])

"""Playing a stored chat back one day at a time, as the scheduled posts would have read it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

from bot.minutes.digest import Digest, digest
from bot.minutes.scratch import Scratch
from bot.minutes.view import Period
from rules.messages import Incoming


def day_by_day(place: Scratch, chat: Sequence[Incoming]) -> Iterator[Digest]:
    """Each day's minutes, as of its last message. The clock is left at the end of the chat."""
    group = place.group
    ordered = sorted(chat, key=lambda message: group.local(message.time))
    for day, said in groupby(ordered, key=lambda message: group.local(message.time).date()):
        messages = list(said)
        now = group.local(messages[-1].time)
        set_clock(place, now)
        place.add(messages)
        yield digest(place.app, group, Period.of_days(day, day, now))


def set_clock(place: Scratch, now: datetime) -> None:
    place.app.clock = lambda: place.group.instant(now)

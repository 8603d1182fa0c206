from datetime import timedelta
from itertools import product

from storage.arrivals import Source, digest
from storage.members import People
from storage.senders import Claim, of_new
from tests.support import MEMBERS, ON_BOTH, make_group, say

NAMES = ["周岚", "岚姐", "马骁", "许悠", "1001", "Amy", "amy", "新人", "zhou.lan"]
IDS = [None, "zhou.lan", "ma.xiao", "1001", "u7", "u8", "unknown"]


def recognised(app, claims):
    with app.db.read() as session:
        return of_new(session, claims, app.clock() - timedelta(minutes=1), app.clock() + timedelta(minutes=1))


@ON_BOTH
def test_a_regular_sender_is_the_member_that_the_whole_roster_gives(app):
    listed = [{"name": "何川", "id": "wecom:1001"}, {"name": "1001"}, {"name": "amy"}, {"name": "Amy"}]
    made = {"other": make_group(app, "other"), "g": make_group(app, members=[*MEMBERS, *listed])}
    say(app, "2026-06-01 09:00", "许悠", "早", sender_id="u7")
    say(app, "2026-06-01 09:01", "许悠", "早", sender_id="u8")
    found = recognised(
        app,
        [Claim(group, "chat", "new", "", *who) for group in made for who in product(["native", "wecom"], NAMES, IDS)],
    )
    for claim, sender in found.items():
        with app.db.read() as session:
            row = People(session, made[claim.group_id], claim.platform).identify(claim.name, claim.sender_id)
            assert sender == (row.id, row.name)
            assert not session.dirty
            assert not session.new
    known = {(claim.name, claim.sender_id) for claim in found if claim.group_id == "g"}
    assert {("周岚", None), ("岚姐", "zhou.lan"), ("许悠", "u8"), ("1001", "1001")} <= known
    assert known.isdisjoint({("新人", None), ("新人", "u7"), ("1001", None), ("周岚", "unknown")})


@ON_BOTH
def test_a_message_that_its_group_may_already_have_is_left_out(app):
    make_group(app), make_group(app, "other")
    say(app, "2026-06-01 09:00", "周岚", "早", id="1", source=Source("archive", "wecom"))
    say(app, "2026-06-01 09:00", "周岚", "早", id="b1", source=Source("bot", "wecom"))

    def claim(group, source, key, text):
        return Claim(group, source, key, digest(text), "wecom", "周岚", None)

    doubtful = [claim("g", "archive", "1", "改了"), claim("g", "bot", "b1", "改了"), claim("g", "paste", "2", "早")]
    new = [claim("g", "archive", "2", "早"), claim("g", "bot", "1", "午"), claim("other", "archive", "1", "早")]
    assert set(recognised(app, [*doubtful, *new])) == set(new)

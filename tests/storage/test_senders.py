from itertools import product

from storage.members import People
from storage.senders import familiar
from tests.support import MEMBERS, ON_BOTH, make_group, say

NAMES = ["周岚", "岚姐", "马骁", "许悠", "1001", "Amy", "amy", "新人", "zhou.lan"]
IDS = [None, "zhou.lan", "ma.xiao", "1001", "u7", "u8", "unknown"]


@ON_BOTH
def test_a_familiar_sender_is_the_member_that_the_whole_roster_gives(app):
    listed = [{"name": "何川", "id": "wecom:1001"}, {"name": "1001"}, {"name": "amy"}, {"name": "Amy"}]
    group = make_group(app, members=[*MEMBERS, *listed])
    say(app, "2026-06-01 09:00", "许悠", "早", sender_id="u7")
    say(app, "2026-06-01 09:01", "许悠", "早", sender_id="u8")
    known = set()
    for platform, name, key in product(["native", "wecom"], NAMES, IDS):
        with app.db.read() as session:
            if quick := familiar(session, group, platform, name, key):
                row = People(session, group, platform).identify(name, key)
                assert quick == (row.id, row.name)
                assert not session.dirty
                assert not session.new
                known.add((name, key))
    assert {("周岚", None), ("岚姐", "zhou.lan"), ("许悠", "u8"), ("1001", "1001")} <= known
    assert known.isdisjoint({("新人", None), ("新人", "u7"), ("1001", None), ("周岚", "unknown")})

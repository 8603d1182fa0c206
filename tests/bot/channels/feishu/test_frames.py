from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.channels.feishu.frames import DATA, Frame, Joiner, decode, encode

# As Feishu's own SDK serialises them.
EVENT = "08ac02108580808080808080800118f681801020012a0d0a047479706512056576656e7442077b2261223a317d4a036c6f67"
PING = "08001000180720002a0c0a0474797065120470696e67"


def test_frames_are_read_and_written_as_the_sdk_does():
    frame = decode(bytes.fromhex(EVENT))

    assert frame == Frame(300, 2**63 + 5, 33554678, DATA, {"type": "event"}, b'{"a":1}', rest=b"J\x03log")
    assert encode(frame).hex() == EVENT
    assert encode(Frame(service=7, headers={"type": "ping"})).hex() == PING


@given(st.binary(max_size=60))
def test_any_bytes_are_refused_or_survive_being_echoed(data):
    frame = None
    with suppress(ValueError):
        frame = decode(data)
    assert frame is None or decode(encode(frame)) == frame


@pytest.mark.parametrize("data", [EVENT[:-2], "08" + "ff" * 11, "0b00"])
def test_a_damaged_frame_is_refused(data):
    with pytest.raises(ValueError, match="frame"):
        decode(bytes.fromhex(data))


def piece(name, index, count, payload):
    return Frame(headers={"message_id": name, "seq": str(index), "sum": str(count)}, payload=payload)


def test_interleaved_and_repeated_pieces_are_joined_by_event():
    joiner = Joiner()
    pieces = [("a", 1, 2, b"2"), ("b", 0, 2, b"x"), ("a", 1, 2, b"2"), ("a", 0, 2, b"1"), ("b", 1, 2, b"y")]

    assert [joiner.add(piece(*fields)) for fields in pieces] == [None, None, None, b"12", b"xy"]
    with pytest.raises(ValueError, match="out of range"):
        joiner.add(piece("c", 0, 10**9, b""))


def test_events_that_never_become_whole_do_not_pile_up():
    joiner = Joiner()
    for n in range(6):
        joiner.add(piece(str(n), 0, 2, bytes(1_000_000)))

    assert joiner.add(piece("0", 1, 2, b"")) is None

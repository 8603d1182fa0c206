"""The long connection's frames: one small protocol buffer, read and written by hand."""

from collections.abc import Iterator
from dataclasses import dataclass, field

CONTROL, DATA = 0, 1
MAX_PIECES = 64
MAX_WAITING_BYTES = 4_000_000

_VARINT, _BYTES = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}
_HEADER, _PAYLOAD = 5, 8


@dataclass(frozen=True)
class Frame:
    seq_id: int = 0
    log_id: int = 0
    service: int = 0
    method: int = CONTROL
    headers: dict[str, str] = field(default_factory=dict)
    payload: bytes = b""
    rest: bytes = b""
    """Its other fields, still encoded, since an acknowledgement echoes the frame."""


def encode(frame: Frame) -> bytes:
    numbers = (frame.seq_id, frame.log_id, frame.service, frame.method)
    fields = [_field(number, value) for number, value in enumerate(numbers, 1)]
    fields += [
        _field(_HEADER, _field(1, key.encode()) + _field(2, text.encode())) for key, text in frame.headers.items()
    ]
    return b"".join(fields) + (_field(_PAYLOAD, frame.payload) if frame.payload else b"") + frame.rest


def decode(data: bytes) -> Frame:
    """Raises ValueError."""
    numbers, headers, payload, rest = [0, 0, 0, 0], {}, b"", []
    for number, value in _fields(data):
        if isinstance(value, int) and 1 <= number <= len(numbers):
            numbers[number - 1] = value
        elif isinstance(value, bytes) and number == _HEADER:
            pair = {index: text.decode() for index, text in _fields(value) if isinstance(text, bytes)}
            headers[pair.get(1, "")] = pair.get(2, "")
        elif isinstance(value, bytes) and number == _PAYLOAD:
            payload = value
        else:
            rest.append(_field(number, value))
    seq_id, log_id, service, method = numbers
    return Frame(seq_id, log_id, service, method, headers, payload, b"".join(rest))


class Joiner:
    """Puts together events that come split over several frames."""

    def __init__(self) -> None:
        self._pieces: dict[str, dict[int, bytes]] = {}
        self._size = 0

    def add(self, frame: Frame) -> bytes | None:
        """The whole event once its last piece is here. Raises ValueError."""
        count, index = int(frame.headers.get("sum", 1)), int(frame.headers.get("seq", 0))
        if not 0 <= index < count <= MAX_PIECES:
            raise ValueError("a piece's number is out of range")
        if self._size > MAX_WAITING_BYTES:  # what never became whole was not acknowledged, so it comes again
            self._pieces, self._size = {}, 0
        name = f"{frame.headers.get('message_id')} {count}"
        pieces = self._pieces.setdefault(name, {})
        pieces[index] = frame.payload
        self._size += len(frame.payload)
        if len(pieces) < count:
            return None
        whole = b"".join(piece for _, piece in sorted(self._pieces.pop(name).items()))
        self._size -= len(whole)
        return whole


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3 | _VARINT) + _varint(value)
    return _varint(number << 3 | _BYTES) + _varint(len(value)) + value


def _varint(value: int) -> bytes:
    groups = bytearray()
    while value > 0x7F:
        groups.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*groups, value])


def _fields(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    at = 0
    while at < len(data):
        tag, at = _read_varint(data, at)
        number, kind = tag >> 3, tag & 7
        if kind in _FIXED_SIZES:
            at += _FIXED_SIZES[kind]
            continue
        value, at = _read_varint(data, at)
        if kind == _VARINT:
            yield number, value
        elif kind == _BYTES and at + value <= len(data):
            yield number, data[at : at + value]
            at += value
        else:
            raise ValueError("the frame is cut short or is no protocol buffer")


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, at + index + 1
    raise ValueError("a number in the frame does not end")

"""The numbers in a text, however they are written: 42万, 420,000, 四十二万, 3万5, 1米8, 12k, 八五折."""

import re
from dataclasses import dataclass
from decimal import Decimal

_DIGITS = dict(zip("零〇一幺二两俩三仨四五六七八九", (0, 0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9), strict=True))
_SCALES = {"十": 10, "百": 100, "千": 1000, "k": 1000, "万": 10**4, "w": 10**4, "亿": 10**8}
_HAN = "".join(_DIGITS)
_ARABIC = r"(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,24})(?:\.\d{1,12})?"
_SCALE = "[十百万亿]|千(?![瓦克米伏卡焦帕赫])"
_SCALED = (
    rf"(?:多?(?:(?:{_SCALE}){{1,2}}|[kw](?![a-z]))(?:\d{{1,4}}(?![\d.])|[{_HAN}](?![{_HAN}个台件份年天次]))?){{0,3}}"
)
_NUMBER = re.compile(rf"({_ARABIC}{_SCALED})|([{_HAN}十](?:[{_HAN}]|{_SCALE}){{0,23}}(?:点[{_HAN}]{{1,4}}[万亿]?)?)")
_PIECE = re.compile(rf"[\d.]+|[{_HAN}](?:点[{_HAN}]+)?|[十百千万亿kw]")
_FRACTION = re.compile(rf"[米块元吨斤寸毛]([\d{_HAN}]{{1,2}})(?![\d.])|个?(半)")
_MEASURE = re.compile(r"[元块折天台件张片套箱吨米斤%倍]|个?(?:月|小时|工作日|点)|分钟|公[斤里分]")
_LIST_MARK = re.compile(r"(?<![^\s;:。])\d[.、)](?!\d)|\(\d\)")


@dataclass(frozen=True, slots=True)
class Number:
    start: int
    end: int
    values: frozenset[Decimal]
    """Every way to read it: 85折 is also 8.5折."""
    bare: Decimal | None
    """The value, if no unit follows: in talk of money, 给到42 can mean 42万."""
    mantissa: Decimal | None
    """The 42 of 42万."""
    figure: bool
    """False for numerals that are ordinary words or mere counting: 一起, 十分, 两人, the 1. of a list."""

    def agrees(self, other: "Number") -> bool:
        return bool(self.values & other.values) or any(
            a.bare is not None and a.bare == b.mantissa for a, b in ((self, other), (other, self))
        )


def find_numbers(text: str) -> list[Number]:
    """The numbers of a text in plain form, in order."""
    marks = {match.start() + match[0].startswith("(") for match in _LIST_MARK.finditer(text)}
    return [_number(match, text, match.start() in marks) for match in _NUMBER.finditer(text)]


def _number(match: re.Match[str], text: str, list_mark: bool) -> Number:
    words, end = match[0].replace(",", ""), match.end()
    if len(words) > 2 and words[-1] == "一" and words[-2] in _DIGITS and not set(words) <= _DIGITS.keys():
        words = words[:-1]  # 两万六一吨: the 一 belongs to the unit
    value = _value(words)
    values = {value}
    if text.startswith("折", end):
        values |= {value * 10, value / 10}
    if text.startswith(("毛", "角"), end):
        values.add(value / 10)
    if text.startswith("成", end):
        values.add(value * 10)
    if fraction := _FRACTION.match(text, end):
        whole = value + Decimal(f"0.{_spelled(fraction[1]) if fraction[1] else 5}")
        values.add(whole)
        if fraction[1] and fraction[1][1:] == "一":  # 三块五一斤: the 一 belongs to the unit
            values.add(value + Decimal(f"0.{_spelled(fraction[1][0])}"))
    if "点" in words:  # 三点五 is a number, but 三点十分 and 第三点一定要改 are not
        values.add(_value(words.partition("点")[0]))
    scale = _SCALES.get(words[-1], 1)
    measured = _MEASURE.match(text, end) is not None
    figure = not list_mark if match[1] else value > 1 and (measured or (value > 10 and len(words) > 1))
    return Number(
        match.start(),
        end,
        frozenset(values),
        bare=value if scale == 1 and not measured else None,
        mantissa=value / scale if scale >= 1000 else None,
        figure=figure,
    )


def _spelled(words: str) -> str:
    return "".join("." if char == "点" else str(_DIGITS.get(char, char)) for char in words)


def _value(words: str) -> Decimal:
    if all(char in _DIGITS for char in words):  # read out digit by digit: 八五, 幺三八
        return Decimal(_spelled(words))
    total = section = digit = Decimal(0)
    last_scale = 1
    pieces = _PIECE.findall(words)
    for piece in pieces:
        if piece not in _SCALES:
            digit = Decimal(_spelled(piece))
            last_scale = last_scale if digit else 1
        elif (last_scale := _SCALES[piece]) < 10**4:
            section, digit = section + (digit or 1) * last_scale, Decimal(0)
        else:
            total, section, digit = total + (section + digit) * last_scale, Decimal(0), Decimal(0)
    if last_scale > 10 and len(pieces[-1]) == 1:  # 三万五 leaves out its 千
        digit *= last_scale // 10
    return total + section + digit

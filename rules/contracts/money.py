"""Sums of money, in figures and in words, and shares of a total."""

import re
from dataclasses import dataclass
from decimal import Decimal

_DIGITS = {
    char: value
    for value, chars in enumerate(("零〇", "一壹", "二两贰", "三叁参", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖"))
    for char in chars
}
_SCALES = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_DIGIT = f"[{''.join(_DIGITS)}]"
_NUMERAL = f"[{''.join(_DIGITS)}{''.join(_SCALES)}万亿]"
_CAPITAL = re.compile("[壹贰叁肆伍陆柒捌玖拾佰仟]")
_UNIT = "(?:美|港|欧|日)?[元圆]"
_WORDS = re.compile(
    rf"(?<!{_NUMERAL})(?P<whole>(?:{_DIGIT}|[十拾])(?: ?{_NUMERAL}){{0,30}}+) ?(?P<unit>{_UNIT}|(?=整))?"
    rf"(?:零?(?P<tenths>{_DIGIT})角)?(?:零?(?P<cents>{_DIGIT})分)?[整正]?"
)
_FIGURE = re.compile(
    r"(?P<sign>(?:[¥￥$]|人民币|rmb|cny|usd|小写)[ :)【\[_]{0,4})?(?<![\d.])"
    r"(?P<number>(?:\d{1,3}(?:, ?\d{3}){1,4}(?!\d)|\d{1,13}+)(?:\.\d{1,6})?+)(?![\d%])[ 】\]_]{0,4}"
    rf"(?P<scale>[万亿])? ?(?P<unit>{_UNIT})?"
)
_SHARE = re.compile(
    rf"(?<![\d.])(\d{{1,3}}(?:\.\d{{1,4}})?)[ 】\]]?%|百分之({_NUMERAL}{{1,4}})|"
    rf"(?<!{_NUMERAL})({_DIGIT})成(?![品果本员立交功套])"
)


@dataclass(frozen=True, slots=True)
class Sum:
    start: int
    end: int
    value: Decimal
    capital: bool = False
    """It is written in 大写."""


def sums(text: str) -> list[Sum]:
    """The sums in a text in plain form, in order."""
    found = [
        Sum(match.start("number"), match.end(), figure(match["number"], match["scale"]))
        for match in _FIGURE.finditer(text)
        if match["sign"] or match["unit"] or (match["scale"] and not text[match.end() : match.end() + 1].isalpha())
    ]
    for match in _WORDS.finditer(text):
        capitals = len(_CAPITAL.findall(match["whole"]))
        if match["unit"] or (capitals and match["whole"][-1] in "万仟佰") or capitals > 2:
            cents = 10 * _DIGITS.get(match["tenths"], 0) + _DIGITS.get(match["cents"], 0)
            found.append(Sum(*match.span(), _spelled(match["whole"]) + Decimal(cents) / 100, capitals > 0))
    return sorted(found, key=lambda item: item.start)


def figure(number: str, scale: str | None = None) -> Decimal:
    return Decimal(re.sub("[, ]", "", number)) * {"万": 10**4, "亿": 10**8}.get(scale or "", 1)


def shares(text: str) -> list[Sum]:
    """The percentages in a text in plain form: 30%, 百分之三十, 三成."""
    return [
        Sum(*match.span(), Decimal(match[1] or (_spelled(match[2]) if match[2] else 10 * _DIGITS[match[3]])))
        for match in _SHARE.finditer(text)
    ]


def written(value: Decimal) -> str:
    return f"{value:,.2f}".removesuffix(".00")


def _spelled(words: str) -> int:
    hundred_millions = ten_thousands = rest = digit = 0
    for char in words:
        if char in _DIGITS:
            digit = _DIGITS[char]
        elif char in _SCALES:
            rest, digit = rest + (digit or 1) * _SCALES[char], 0
        elif char == "万":
            ten_thousands, rest, digit = rest + digit, 0, 0
        elif char == "亿":
            hundred_millions, ten_thousands, rest, digit = ten_thousands * 10**4 + rest + digit, 0, 0, 0
    return hundred_millions * 10**8 + ten_thousands * 10**4 + rest + digit

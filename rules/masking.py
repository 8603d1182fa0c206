"""Hides ID-card, bank-card and phone numbers, keeping enough digits to tell one from another."""

import re
from collections.abc import Iterator

from rules.script import plain

_GAP = "[ -]{1,2}"
_BIRTH = f"(?:19|20)[0-9]{{2}}(?:{_GAP})?(?:0[1-9]|1[0-2])(?:{_GAP})?(?:0[1-9]|[12][0-9]|3[01])"
_STARTS = r"(?<![0-9*])(?<![0-9]{2}\.)(?<!0\.)"  # 1.6222… is an item of a list, and 0.6222… a fraction
_ENDS = r"(?![0-9*]|\.[0-9]{1,2}(?![0-9]))"
_ID_CARD = re.compile(f"{_STARTS}[1-8][0-9]{{5}}(?:{_GAP})?{_BIRTH}(?:{_GAP})?[0-9]{{3}}[0-9x]{_ENDS}")
_LONG_NUMBER = re.compile(
    f"{_STARTS}(?:[0-9]{{17}}x|[0-9]{{12,23}}|[0-9]{{4}}(?:{_GAP}[0-9]{{4}}){{3}}(?:(?:{_GAP})?(?:[0-9]x|[0-9]{{1,3}})(?![0-9元万块.年月号*]))?"
    f"|[0-9]{{6}}{_GAP}[0-9]{{10,13}}){_ENDS}"
)
_PHONE = re.compile(
    rf"(?:{_STARTS}|(?<=\+86)|(?<=0086))(?:1[3-9][0-9](?:{_GAP})?[0-9]{{4}}(?:{_GAP})?[0-9]{{4}}"
    rf"|0[1-9][0-9]{{1,2}}[-) ]{{1,2}}[2-9][0-9]{{2,3}} ?[0-9]{{4}}){_ENDS}"
)
_LABEL = re.compile(
    "(?P<private>身份证|证件|卡(?![点住顿了在车片])|[账帐][号户]|银行|[工农建中招交]行|收款|打到|转到|card)"
    "|(?P<phone>电话|手机|联系)|单号?|编[号码]|流水|发票|合同|条码|批[次号]|序列号|税号|信用代码|快递|金额|order|imei|sn"
)
_FOUR_DIGITS = re.compile(r"\d{4}")
_LABEL_REACH = 12
_MAX_PASSES = 4
_ID_WEIGHTS = [2 ** (17 - place) % 11 for place in range(17)]


def mask(text: str, *, phones: bool = False) -> str:
    """The text with the middle digits of each private number starred. Its length and all else stay as they were."""
    if not _FOUR_DIGITS.search(text):  # every private number has such a run, and few texts do
        return text
    # Hiding one number can bare the edge of the next, where two run together.
    for _ in range(_MAX_PASSES):
        text, before = _mask_once(text, phones), text
        if text == before:
            break
    return text


def _mask_once(text: str, phones: bool) -> str:
    characters = list(text)
    normal = plain(text)
    for match, head in _private_numbers(normal, phones):
        digits = [index for index in range(*match.span()) if normal[index].isalnum()]
        for index in digits[head:-4]:
            characters[index] = "*"
    return "".join(characters)


def _private_numbers(normal: str, phones: bool) -> Iterator[tuple[re.Match[str], int]]:
    """Each number to hide, and how many of its first digits to keep."""
    for match in _ID_CARD.finditer(normal):
        if _label(match) != "other" or _checks_as_id(_digits(match)):
            yield match, 3
    for match in _LONG_NUMBER.finditer(normal):
        if _is_card(match):
            yield match, 4
    for match in _PHONE.finditer(normal) if phones else ():
        if _label(match) != "other":
            yield match, 3


def _is_card(match: re.Match[str]) -> bool:
    """The words before a number decide. Without any, its shape does, since a mistyped card is still private."""
    label, digits = _label(match), _digits(match)
    if label in ("private", "other"):
        return label == "private"
    if not (15 <= len(digits) <= 19 and digits.isdigit()):
        return False
    return (digits.startswith("62") and len(digits) > 15) or (digits[0] in "34569" and _checks_as_card(digits))


def _label(match: re.Match[str]) -> str | None:
    """What the nearest words before a number call it: private, phone or other."""
    before = match.string[max(0, match.start() - _LABEL_REACH) : match.start()]
    labels = list(_LABEL.finditer(before))
    if not labels:
        return None
    # 报销单已交，6222… : a label for something else counts only right beside the number.
    beside = re.fullmatch("[号码是为:#= a-z]*", before[labels[-1].end() :])
    return labels[-1].lastgroup or ("other" if beside else None)


def _digits(match: re.Match[str]) -> str:
    return match[0].replace(" ", "").replace("-", "")


def _checks_as_id(digits: str) -> bool:
    return "10x98765432"[sum(int(d) * w for d, w in zip(digits, _ID_WEIGHTS, strict=False)) % 11] == digits[-1]


def _checks_as_card(digits: str) -> bool:
    """Luhn's check."""
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits))) % 10 == 0

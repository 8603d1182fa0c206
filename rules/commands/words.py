"""Words that every kind of command shares. Patterns are matched against `plain` text."""

import re

from rules.commands.command import Verb
from rules.script import plain

NUMERAL = "(?:[0-9]{1,6}|[一二两三四五六七八九十百零]{1,6})"
ASKS = re.compile(
    "[?]|吗|(?<![那这要多])么|呢|多少|啥|谁|哪|咋|是否|是不是|有没有|要不要|能不能|为何|如何|几[时点号个条]|来着"
    "|(?:了[吧嘛]|没|没有|木有|[了好对行]不|冇|否)[ ,。!~]{0,3}$"
)
EDGES = " \n\r,，.。!！~～:：;；、…"

_POLITE_QUESTION = re.compile(
    "(?:你?(?:能不能|可不可以|能否|能|可以)(?=帮|把|在?.{0,14}提醒)(?P<a>.{2,200}?)[吗么嘛]?"
    "|(?P<b>(?:帮|请|麻烦|把|.{0,14}提醒).{2,200}?),? ?(?:好吗|行吗|可以吗|好不好|行不行|行不|好不)) ?[?]?"
)
_LEAD = re.compile(
    "(?:(?:小?管家|你好|好的|ok(?![a-z了])|嗯|哦|对了|那么"
    "|请你?(?![假款购教问])|麻烦你?|劳驾|辛苦你?|帮我们?|帮忙|给我)[ ,:!]{0,3}){0,4}"
)
_TAIL = re.compile(
    r"(?:[ ,。!~]{0,3}(?:谢谢你?|多谢|谢啦|辛苦了|哈|啊|呀|哦|噢|呗"
    r"|\[\w{1,6}\]|[\U0001f300-\U0001faff✅✔\ufe0f])){1,4}$"
)
_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}


def forms(verb: Verb, *patterns: str) -> list[tuple[Verb, re.Pattern[str]]]:
    """Ways to say a command, each of which may end in a particle."""
    return [(verb, re.compile(f"(?:{pattern})(?:一下)?[了啦咯喽吧]?")) for pattern in patterns]


def bare(text: str) -> str:
    """The text without the courtesies round it. A request worded as a polite question becomes the request."""
    text = text.strip(EDGES)
    if polite := _POLITE_QUESTION.fullmatch(plain(text)):
        text = part(text, polite, "a") or part(text, polite, "b")
    lead = _LEAD.match(plain(text))
    text = text[lead.end() if lead else 0 :]
    tail = _TAIL.search(plain(text), max(1, len(text) - 60))
    return text[: tail.start() if tail else None].strip(EDGES)


def part(text: str, match: re.Match[str], name: str) -> str:
    """A group of a match in the plain text, as the speaker wrote it."""
    return text[match.start(name) : match.end(name)].strip(EDGES) if match.groupdict().get(name) else ""


def number(numeral: str) -> int:
    if numeral.isdigit():
        return int(numeral)
    total = digits = 0
    for character in numeral:
        if unit := {"十": 10, "百": 100}.get(character):
            total, digits = total + (digits or 1) * unit, 0
        else:
            digits = digits * 10 + _DIGITS[character]
    return total + digits

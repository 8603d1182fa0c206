"""Comparing a model's words with the speakers'."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from rapidfuzz import fuzz

from rules.checks.numbers import find_numbers
from rules.members import Roster
from rules.messages import Message
from rules.script import plain
from rules.tokens import tokens

OWN_WORDS_CHARS = 60

_FUZZY_QUOTE_CHARS = 6
_FILLER = re.compile(
    r"[的了着吗呢吧啊呀哈嘛哦我你您他她们这那是就都也还把被给在和与及并]|(?<![邀申聘宴])请|一下|一个|一份|一版|已经|今天|明天"
    r"|[下本]?周[一二三四五六日]|\d{1,2}月\d{1,2}[日号]"
    # What a writer adds in turning talk into minutes, whatever the subject.
    r"|完成|进行|负责|安排|处理|提供|撰写|是否|能否|需要|相关|目前|全员|[为将向由于至]"
)
_SENTENCE_END = re.compile(r"[\n;。!]")
_CLAUSE_END = re.compile(r"[\n;。!,?]|(?<![a-z]) | (?![a-z])")
_REASON = re.compile(
    r"（(?:因|由於|由于|原[因定先为]|此前)[^（）]{0,200}）|[，；](?:因|由於|由于|原[因定先为]|此前)[^；]{0,200}"
)
_DOCUMENT_NOUNS = "单表书函册"


@lru_cache(maxsize=2048)
def said(message: Message) -> str:
    """A message's text in plain form, offsets unchanged."""
    return plain(message.text)


def locate(words: str, message: Message, *, exact: bool = False) -> tuple[int, int] | None:
    """Where a message holds these words, punctuation and script aside. A long quote may have a slip or a gap."""
    text = said(message)
    places = [place for place, char in enumerate(text) if char.isalnum()]
    letters = "".join(text[place] for place in places)
    parts = ["".join(filter(str.isalnum, part)) for part in re.split(r"…+|\.{3,}", plain(words))]
    parts = [part for part in parts if part]
    if not parts:  # a quote of nothing but an emoji
        start = message.text.find(words) if words else -1
        return (start, start + len(words)) if start >= 0 else None
    starts = [letters.find(part) for part in parts]
    if min(starts) >= 0:
        return places[min(starts)], places[max(s + len(part) for s, part in zip(starts, parts, strict=True)) - 1] + 1
    wanted = "".join(parts)
    if exact or min(len(wanted), len(letters)) < _FUZZY_QUOTE_CHARS:
        return None
    near = fuzz.partial_ratio_alignment(wanted, letters, score_cutoff=82)
    return (places[near.dest_start], places[near.dest_end - 1] + 1) if near else None


def sentence(message: Message, place: tuple[int, int]) -> tuple[int, int]:
    """The place, widened to whole sentences or list entries."""
    return _widened(said(message), place, _SENTENCE_END)


def clause(message: Message, place: tuple[int, int]) -> tuple[int, int]:
    """The place, widened to whole clauses. In chat, a space ends one too."""
    return _widened(said(message), place, _CLAUSE_END)


def clauses(text: str) -> list[str]:
    """The clauses of a text in plain form. A question keeps its mark."""
    return [part.strip() for part in _CLAUSE_END.sub(r"\g<0>\n", text).splitlines() if part.strip(",;。! ")]


def _widened(text: str, place: tuple[int, int], boundary: re.Pattern[str]) -> tuple[int, int]:
    start = max((match.end() for match in boundary.finditer(text, 0, place[0])), default=0)
    end = boundary.search(text, place[1])
    return start, end.end() if end else len(text)


def terms(text: str, roster: Roster) -> set[str]:
    """What a text is about: its character pairs, Latin words and long numbers, without names and filler."""
    return {token for token in tokens(_content(text, roster)) if len(token) > 1 + token.isdigit()}


def coverage(text: str, messages: Iterable[Message], roster: Roster) -> float:
    """The share of a text's characters and Latin words that the messages use too."""
    source = "\n".join(said(message) + (plain(message.quote.text) if message.quote else "") for message in messages)
    return share(text, source, roster)


def share(text: str, source: str, roster: Roster) -> float:
    """The same, against any text in plain form."""
    units = set(re.findall(r"[\u3400-\u9fff]|[a-z]+|\d+(?:\.\d+)?", _content(text, roster)))
    absent = [unit for unit in units if unit not in source]
    if any(unit[0].isdigit() for unit in absent):  # 4.5 for 四块五
        values = {value for number in find_numbers(source) if number.figure for value in number.values}
        absent = [unit for unit in absent if not (unit[0].isdigit() and Decimal(unit) in values)]
    return (len(units) - len(absent)) / len(units) if units else 0.0


def _content(text: str, roster: Roster) -> str:
    text = plain(text)
    for naming in reversed(roster.find(text)):
        text = f"{text[: naming.start]} {text[naming.end :]}"
    return _FILLER.sub(" ", text)


def own_words(message: Message, place: tuple[int, int] | None = None) -> str:
    """The speaker's sentence, fit to stand in for wording that failed a check."""
    place = place or (0, len(message.text))
    start, end = sentence(message, place)
    if end - start > OWN_WORDS_CHARS:
        start, end = clause(message, place)
    words = " ".join(re.sub(r"^\s*\d{1,2}[.、](?!\d)|[@＠]\S{1,20}\s", " ", message.text[start:end]).split())
    words = words.strip("，,；;。 ")
    if len(words) <= OWN_WORDS_CHARS:
        return words
    return words[:OWN_WORDS_CHARS].rstrip("0123456789.") + "…"  # half a figure would be a wrong one


def without_reasons(text: str) -> str:
    """A statement without its reason or the earlier state, which leaves its meaning as it was."""
    return _REASON.sub("", text)


def with_terms(text: str, glossary: Sequence[str], messages: Iterable[Message]) -> str:
    """The text with the glossary's own spelling of each term: POC for poc, and 报价单 for a 报价表 that nobody said."""
    source = "\n".join(map(said, messages))
    for term in filter(None, glossary):
        spellings = [plain(term)]
        if len(term) > 2 and spellings[0][-1] in _DOCUMENT_NOUNS and spellings[0] in source:
            variants = (spellings[0][:-1] + noun for noun in _DOCUMENT_NOUNS)
            spellings += [variant for variant in variants if variant not in source and variant not in glossary]
        pattern = rf"(?<![a-z/.=_-])(?:{'|'.join(map(re.escape, spellings))})(?![a-z/]|\.[a-z])"
        for match in re.finditer(pattern, plain(text)):
            text = text[: match.start()] + term + text[match.end() :]
    return text

"""Which earlier items and statements a stretch of new talk may be about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from rules.checks import cues
from rules.checks.facts import LINK
from rules.checks.wording import terms
from rules.ledger import Item, Key, Kind
from rules.members import Roster
from rules.messages import Message, in_order
from rules.script import plain
from rules.tokens import tokens

_COMMON = 25
"""A token in more messages or items than this tells none of them apart."""
_LEAST_SHARED = 2
_LEAST_SHARE = 0.25

MAX_STATEMENT_CHARS = 300
_LEAST_WEIGHT = 0.8
_RUNNER_UP = 0.7
"""A message brings back a second statement only if it fits nearly as well as the first."""
_HAN = "二两三四五六七八九十百千万"
_DATE = re.compile(
    rf"[\d一{_HAN}]{{1,3}}[月日号点][\d半]{{0,2}}|\d{{1,2}}[/:]\d\d?|(?:周|星期|礼拜)[一二三四五六日天]|月[初中底]|[明后][天早晚]"
)
_AMOUNT = re.compile(rf"(?<![a-z\d])\d|[{_HAN}][^\W\d]")
_PLACE = re.compile(
    r"地[点址]|[在到去放送].{0,8}[楼厅室馆仓库店厂场区站口门路院园港房]|中心|酒店|大厦|会议室|[\d号][楼厅仓库门]"
)
_IN_CHARGE = re.compile(r"负责|对接|牵头|联系人|值班|带队|主讲|[归是由].{1,4}[管跟盯带]")
_UNIT = re.compile(rf"[\d{_HAN}]([^\W\d一{_HAN}月日号点个下a-z])")
_WHEN = re.compile(
    r"[上下中]午|[早晚]上|[今明后昨][天早晚年]|[上下本这]?个?(?:周|星期|礼拜)[一二三四五六日天]前?|下班前|[之以]前"
)


def recalled(texts: Iterable[str], wordings: Mapping[Key, str], limit: int) -> list[Key]:
    """The items of whose wording some one text repeats a fair share, best first, and the newest among equals."""
    holders: dict[str, list[int]] = defaultdict(list)
    for index, text in enumerate(texts):
        for token in set(tokens(plain(text))):
            holders[token].append(index)
    worded = {key: set(tokens(plain(wording))) for key, wording in wordings.items()}
    uses = Counter(token for wanted in worded.values() for token in wanted)
    shares = {}
    for key, wanted in worded.items():
        telling = (holders[token] for token in wanted if max(uses[token], len(holders[token])) <= _COMMON)
        shared = max(Counter(index for found in telling for index in found).values(), default=0)
        if shared >= _LEAST_SHARED and (shared / len(wanted) >= _LEAST_SHARE or shared >= 2 * _LEAST_SHARED):
            shares[key] = shared / len(wanted)
    return sorted(shares, key=lambda key: (-shares[key], -key.number))[:limit]


def statements(new: Sequence[Message], past: Sequence[Message], roster: Roster, items: Iterable[Item]) -> list[Message]:
    """The few past messages that give a figure, date, place or person in charge of the same thing as a new one.

    Two messages are about the same thing when they share several words that few others use. Those for which one
    of the shown `items` already stands are left out. In time order.
    """
    subjects = {message: _subject(message, roster) for message in new if _particulars(message.text)}
    holders: dict[str, list[Message]] = defaultdict(list)
    for message in {message.text: message for message in past if subjects}.values():
        if len(message.text) <= MAX_STATEMENT_CHARS and _particulars(message.text):
            for word in _subject(message, roster):
                holders[word].append(message)
    weights: dict[Message, float] = {}
    for message, subject in subjects.items():
        for other, weight in _closest(message, subject, holders):
            weights[other] = max(weight, weights.get(other, 0))
    recorded: dict[int, list[Item]] = defaultdict(list)
    for item in items:
        for seq in item.evidence:
            recorded[seq].append(item)
    best = sorted(weights, key=lambda message: (-weights[message], -message.seq))
    best = [message for message in best if _adds_to(message, recorded[message.seq])]
    return sorted(best[: 3 + len(new) // 15], key=in_order)


def _adds_to(message: Message, items: Sequence[Item]) -> bool:
    """Whether a message gives an amount or a place that the items made from it do not."""
    if not items:
        return not cues.instructs_the_bot(plain(message.text))
    if any(item.kind in (Kind.DECISION, Kind.CONFLICT) for item in items):
        return False
    held = {kind for item in items for kind in _particulars(item.text)}
    return bool(_particulars(message.text) - held - {_DATE, _IN_CHARGE})


def _closest(message: Message, subject: set[str], holders: Mapping[str, list[Message]]) -> list[tuple[Message, float]]:
    shared: dict[Message, list[float]] = defaultdict(list)
    for word in sorted(subject):
        found = holders.get(word, [])
        for other in found if len(found) <= _COMMON else ():
            if other.author != message.author:  # people who change their own word are correcting or updating it
                shared[other].append(len(found) ** -0.5)
    kinds = _particulars(message.text)
    weights = {
        other: sum(parts)
        for other, parts in shared.items()
        if len(parts) >= _LEAST_SHARED and other.text != message.text and kinds & _particulars(other.text)
    }
    ranked = sorted(weights.items(), key=lambda pair: (-pair[1], -pair[0].seq))[:2]
    return [pair for pair in ranked if pair[1] >= max(_LEAST_WEIGHT, _RUNNER_UP * ranked[0][1])]


def _particulars(words: str) -> set[re.Pattern[str]]:
    """The kinds of fact in a text. Only facts of one kind can contradict each other."""
    text = LINK.sub(" ", plain(words[:MAX_STATEMENT_CHARS]))
    if text.startswith("[文件]"):
        return set()
    found = {kind for kind in (_DATE, _PLACE, _IN_CHARGE) if kind.search(text)}
    return found | {_AMOUNT} if _AMOUNT.search(_DATE.sub(" ", text)) else found


def _subject(message: Message, roster: Roster) -> set[str]:
    """Its words, and the units that it counts in. Two things are not alike for falling on a Friday."""
    text = _WHEN.sub(" ", plain(message.text[:MAX_STATEMENT_CHARS]))
    return terms(text, roster) | set(_UNIT.findall(text))

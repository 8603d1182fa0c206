"""Which of a contract's many sums is its total."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from rules.contracts import cues
from rules.contracts.money import Sum
from rules.contracts.text import Contract, Sentence, Span

_ENOUGH = 1.5
_BESIDE = 30
"""Characters between a figure and the same sum in words."""
_BREAK = re.compile(r"[;。]|,(?!\d{3})")
_FILLER = re.compile(r"[\W\d_]|[大小]写|人民币|rmb|金额|即|为|[合共总]计|含税|整|元")


@dataclass(frozen=True, slots=True)
class Total:
    span: Span
    figure: Decimal | None
    capital: Decimal | None
    """What the 大写 says."""


def find_total(contract: Contract, within: Span | None = None) -> Total | None:
    """`within` is where the total is known to be, so the likeliest sum there is taken."""
    sentences = contract.sentences
    indexes: Iterable[int] = within or range(len(sentences))
    scored = [(_score(sentences[i], item), i, item) for i in indexes for item in sentences[i].sums]
    # A sum that is merely called a fee is the total only if the contract has none larger.
    ceiling = max((item.value for _, _, item in scored), default=0)
    likely = [entry for entry in scored if entry[0] >= (_ENOUGH if entry[2].value == ceiling else 2 * _ENOUGH)]
    likely = likely or (scored if within else [])
    if not likely:
        return None
    largest = max(item.value for _, _, item in likely)
    _, index, item = max(likely, key=lambda entry: (entry[0] + 2 * (entry[2].value == largest), -entry[1]))
    span, other = Span(index, index), twin(sentences[index], item)
    for neighbour in (index + 1, index - 1):
        if other is None and 0 <= neighbour < len(sentences) and (other := _restated(sentences[neighbour], item)):
            span = Span(min(index, neighbour), max(index, neighbour))
    values = {found.capital: found.value for found in (item, other) if found}
    return Total(span if contract.fits(span) else Span(index, index), values.get(False), values.get(True))


def twin(sentence: Sentence, item: Sum) -> Sum | None:
    """The same sum written the other way, beside this one."""
    at = bisect_left(sentence.sums, item.start, key=lambda other: other.start)
    beside = []
    for other in sentence.sums[max(0, at - 1) : at + 2]:
        gap = sentence.normal[min(item.end, other.end) : max(item.start, other.start)]
        if other.capital != item.capital and len(gap) <= _BESIDE and len(_FILLER.sub("", gap)) <= 2:
            beside.append((other.value != item.value, len(gap), other))
    return min(beside, key=lambda entry: entry[:2])[2] if beside else None


def _restated(sentence: Sentence, item: Sum) -> Sum | None:
    """The other way of writing a sum, in a sentence or row that does nothing else."""
    others = [other for other in sentence.sums if other.capital != item.capital]
    if not others or twin(sentence, others[-1]):
        return None
    words = sentence.normal[: others[-1].start]
    return others[-1] if len(_FILLER.sub("", cues.TOTAL.sub("", words))) <= 3 else None


def _score(sentence: Sentence, item: Sum) -> float:
    other = twin(sentence, item)
    start, end = min(item.start, (other or item).start), max(item.end, (other or item).end)
    earlier = max((found.end for found in sentence.sums if found.end <= start), default=0)
    before = sentence.normal[0 if sentence.headers is not None else earlier : start].replace(" ", "")
    phrases = _BREAK.split(before)
    # 合同总价（含税，下同）为……, or 合同总价如下，人民币……
    near = phrases[-1] if len(_FILLER.sub("", phrases[-1])) > 3 or cues.TOTAL.search(phrases[-1]) else before
    after = sentence.normal[end : end + 8]
    title = sentence.titles[-1] if sentence.titles else ""
    score = 3.0 if cues.TOTAL.search(near) else 1.5 if cues.FEE.search(near) else 0.0
    score += 2 * bool(other or item.capital) + bool(re.search("合同|协议|整个|全部", near))
    score += any(cues.TITLES[cues.Field.AMOUNT].search(title) for title in sentence.titles)
    score -= 4 * bool(cues.NOT_TOTAL.search(re.sub(r"\([^()]{0,30}\)", "", near)) or re.match(r"\)?(?:作为|的)", after))
    score -= 2 * bool(cues.CAP.search(near + after)) + 3 * bool(cues.RATE.search(near) or after.startswith("/"))
    score -= 2 * bool(re.search(r"\d%", near[-12:]) and "税" not in near)
    other_subject = cues.OTHER_SUBJECT.search(title) or cues.TITLES[cues.Field.LIABILITY].search(title)
    return score - 2 * bool(other_subject and not cues.TITLES[cues.Field.AMOUNT].search(title))

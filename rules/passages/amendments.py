"""Whether a message in the chat says otherwise than a document does."""

import re

from rules.checks.numbers import Number, find_numbers
from rules.passages.question import Question, Term, parse
from rules.passages.ranking import matches
from rules.script import plain

_TELLING = 0.6
_CHANGE = re.compile(
    "[改调][为成到至]|改了|调整|变[为成]|[涨降提缩减增加延][高低短少长加]?[到至为]|[上下]调|取消|暂停|停止|废止|作废|不再|不用再|新[规标政]|为准"
)
_RULE = re.compile("标准|上限|规定|制度|政策|现在|目前|以后|今后|统一|一律|最[多少高低晚长]|只能|必须|起")
_UNSETTLED = re.compile(r"[?吗么呢]|是不是|要不要|能不能|建议|希望|听说|据说|要是|如果|没有?[改变调]|不[改变]")
_IN_FORCE_FROM = re.compile(r"(?:\d{4}年)?\d{1,2}月(?:\d{1,2}[日号]|份)?(?:起|开始)")
_UNIT = re.compile(r" ?个?(工作日|小时|分钟|[元块天日号次折%年月周人])")
_SAME_UNIT = {"块": "元", "日": "天", "号": "天", "工作日": "天"}


def topic(question: Question, quotation: str) -> list[Term]:
    """The words that tie a question to a document's answer. A message that amends it has one of them."""
    return [term for term in matches(question, quotation) if term.weight >= _TELLING]


def amends(question: Question, quotation: str, message: str, *, later: bool) -> bool:
    """`later` means after the upload. An old file is often uploaded late, so an announced change always counts."""
    said = _IN_FORCE_FROM.sub("", plain(message[:300]))
    if _UNSETTLED.search(said) or set(topic(question, quotation)).isdisjoint(matches(question, said)):
        return False
    shared = {at for term in topic(parse(said), quotation) for at in term.places}
    if len(shared) < 4 and not any(term.subject for term in topic(parse(said), quotation)):
        return False
    written, figures = _figures(plain(quotation)), _figures(said)
    new = [(number, unit) for number, unit in figures if not any(number.agrees(old) for old, _ in written)]
    if _CHANGE.search(said):
        return bool(new) or not figures
    units = {unit for _, unit in written}
    return later and _RULE.search(said) is not None and any(unit in units or not unit for _, unit in new)


def _figures(normal: str) -> list[tuple[Number, str]]:
    found = [(number, _UNIT.match(normal, number.end)) for number in find_numbers(normal)]
    return [
        (number, _SAME_UNIT.get(unit[1], unit[1]) if unit else "")
        for number, unit in found
        if number.figure or (unit and 1 not in number.values)
    ]

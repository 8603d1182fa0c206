"""Checking a contract's sums against one another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from rules.contracts.amount import Total, twin
from rules.contracts.money import Sum, shares, written
from rules.contracts.text import Contract, Sentence, Span

_ROUNDING = Decimal(1)
_PHRASE = re.compile(r"(?:[^;,]|,(?=\d{3}))+")
_NO_INSTALMENT = re.compile(
    "违约|逾期|迟延|滞纳|利[率息]|罚|押金|履约保证|退还|增购|另行|另计|单价|折扣|优惠|涨|递增|上浮|手续费"
)
_OF_TAX = re.compile(r"税率?[为是:]?$")
_TAX = re.compile(r"\)?的?(?:增值)?税|的?(?:增值税)?(?:专用|普通)?发票")
_RECURRING = re.compile("每[期月季年次半批笔]|按[月季年批]|月结|据实|按实")
_OF_A_PART = re.compile("当[月期批季]|该批|已完|每批")
_REST = re.compile("余[款额]|剩[余下]|其余|尾款")
_RUNNING = re.compile("付[至到]|累计")
_SUMS_UP = re.compile("[合总共]计|总(?:价|金?额|费用)[^的%]{0,6}$")


@dataclass(frozen=True, slots=True)
class Problem:
    english: str
    chinese: str


@dataclass(frozen=True, slots=True)
class _Instalment:
    words: str
    share: Decimal | None
    amount: Decimal | None


def mismatches(contract: Contract, total: Total | None) -> Iterator[Problem]:
    """Each sum whose 大写 differs from its figure, the total first."""
    pairs = {(total.capital, total.figure): total.span} if total else {}
    for index, sentence in enumerate(contract.sentences):
        for item in sentence.sums:
            if item.capital and (other := twin(sentence, item)):
                pairs.setdefault((item.value, other.value), Span(index, index))
    for (capital, figure), span in pairs.items():
        if capital is not None and figure is not None and capital != figure:
            where, words, digits = contract.where(span), written(capital), written(figure)
            yield Problem(
                f"The amount in words ({words}) differs from the figure ({digits}) in {where}.",
                f"{where}的金额大小写不一致：大写是{words}，小写是{digits}",
            )


def instalment_problems(contract: Contract, payment: Span, total: Total | None) -> Iterator[Problem]:
    """Where the payments are a closed list, whether they make up the total."""
    whole = (total.figure or total.capital) if total else None
    sentences = [contract.sentences[index] for index in payment]
    parts = [part for sentence in sentences for part in _instalments(sentence, whole)]
    if len(parts) < 2 or any(_OF_A_PART.search(part.words) for part in parts):
        return
    where, listed = contract.where(payment), [part.share for part in parts if part.share is not None]
    # 余款 with no number is whatever is left, and nothing can be missing.
    open_ended = any(part.share is None and part.amount is None for part in parts)
    if len(listed) == len(parts) - open_ended:
        paid = _paid_share(parts)
        if paid > 100 + Decimal("0.05") or (paid < Decimal("99.9") and not open_ended):
            terms = "、".join(f"{share.normalize():f}%" for share in listed)
            yield Problem(
                f"The instalments in {where} add up to {paid.normalize():f}%, not 100%.",
                f"{where}的分期比例（{terms}）合计{paid.normalize():f}%，不是100%",
            )
            return
    if whole and not any(_RECURRING.search(s.normal) or _RUNNING.search(s.normal) for s in sentences if s.sums):
        yield from _amount_problems(parts, whole, where, open_ended)


def _amount_problems(parts: Sequence[_Instalment], whole: Decimal, where: str, open_ended: bool) -> Iterator[Problem]:
    if not any(part.amount for part in parts):
        return
    paid = sum((part.amount or whole * (part.share or 0) / 100 for part in parts), Decimal(0))
    if paid - whole > _ROUNDING or (whole - paid > _ROUNDING and not open_ended):
        yield Problem(
            f"The instalments in {where} add up to {written(paid)}, but the total is {written(whole)}.",
            f"{where}的各期付款合计{written(paid)}，与合同总额{written(whole)}对不上",
        )
        return
    for part in parts:
        if part.share and part.amount and abs((due := whole * part.share / 100) - part.amount) > whole / 1000:
            share = f"{part.share.normalize():f}%"
            yield Problem(
                f"In {where}, {share} of the total is {written(due)}, not {written(part.amount)}.",
                f"{where}：总额的{share}应为{written(due)}，合同写的是{written(part.amount)}",
            )
            return


def _paid_share(parts: Sequence[_Instalment]) -> Decimal:
    """付至80% says how far the payments have come, not how much this one is."""
    paid = Decimal(0)
    for part in parts:
        if part.share is not None:
            paid = part.share if _RUNNING.search(part.words) else paid + part.share
    return paid


def _instalments(sentence: Sentence, whole: Decimal | None) -> list[_Instalment]:
    text, found = sentence.normal, list[_Instalment]()
    if sentence.headers == "" and not sentence.sums and "%" not in text:
        return found
    phrases = [(0, len(text))] if sentence.headers is not None else [match.span() for match in _PHRASE.finditer(text)]
    percentages = [item for item in shares(text) if not _is_tax(text, item)]
    for start, end in phrases:
        words = text[start:end]
        if _NO_INSTALMENT.search(words.replace("无息", "")) or "其中" in words:
            if re.search("违约|逾期|迟延|增购|押金|履约保证", words):
                break
            continue
        amounts = [
            item
            for item in sentence.sums
            if start <= item.start < end and item.value != whole and not (item.capital and twin(sentence, item))
        ]
        share = next((item.value for item in percentages if start <= item.start < end), None)
        amount = amounts[-1].value if amounts else None
        if sentence.headers is not None and _SUMS_UP.match(words):
            continue
        if found and _completes(found[-1], words, share, amount):
            found[-1] = _Instalment(found[-1].words, found[-1].share or share, found[-1].amount or amount)
        elif share is not None or amount is not None or _REST.search(words):
            found.append(_Instalment(words, share, amount))
    return found


def _completes(before: _Instalment, words: str, share: Decimal | None, amount: Decimal | None) -> bool:
    """Whether a phrase gives the last instalment in other terms: 30%，即9万元."""
    if before.share is None and before.amount is None:
        return True
    restates = re.match(r" ?\(?(?:即|[共合]?计|金额|人民币|[¥￥]|占|为|[大小]写)", words) is not None
    return restates and (share is None or before.share is None) and (amount is None or before.amount is None)


def _is_tax(text: str, share: Sum) -> bool:
    return bool(_OF_TAX.search(text[max(0, share.start - 4) : share.start]) or _TAX.match(text, share.end))

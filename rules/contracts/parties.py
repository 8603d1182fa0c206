"""Who a contract is between."""

import re

from rules.contracts import cues
from rules.contracts.text import Contract, Sentence, Span

_OPENING = 40
"""Sentences. Parties that are named later are named by their signatures."""
_LABEL = re.compile(r"([^:。,;]{2,24}):(.?)")
_SIGNING = re.compile(r"\((?:盖章|签[字章]|公章)[^)]{0,4}\)")


def find_parties(contract: Contract) -> Span | None:
    sentences = contract.sentences
    opening = range(bool(contract.title), min(len(sentences), _OPENING))
    closing = range(max(0, len(sentences) - _OPENING), len(sentences))
    for region, signed in ((opening, False), (closing, True)):
        found = [index for index in region if names_party(sentences[index], signed=signed)]
        if not found:
            continue
        span = Span(found[0], found[0])
        for index in found:
            # The name may stand on the line below its label.
            below = _is_label(sentences[index]) and index + 1 < len(sentences)
            longer = Span(span.first, index + below)
            if not contract.fits(longer) or _has_clause(contract, span.last, index):
                break
            span = longer
        return span
    return None


def names_party(sentence: Sentence, *, signed: bool = False) -> bool:
    text = _SIGNING.sub("", sentence.normal) if signed else sentence.normal
    if sentence.headers is not None:
        label = text.split(" ")[0]
        return len(label) < 16 and bool(cues.ROLE.search(f"{label} {sentence.headers}")) and _is_name(text, label)
    text = text.replace(" ", "")
    if cues.ORGANISATION.search(text) and (cues.NAMED_AS.search(text) or re.search(r"\([甲乙]方\)", text)):
        return True
    if (labelled := _LABEL.match(text)) is None or "。" in text[:-1] or cues.NOT_A_PARTY.search(labelled[1]):
        return re.search(r"(?:由|^)[^。,]{2,30}公司[与和][^。,]{2,30}公司", text) is not None
    label = re.sub(r"\([^()]{0,12}\)|名称|全称", "", labelled[1])
    return bool(cues.ROLE.fullmatch(label) or re.search(r"\([甲乙丙]方\)", labelled[1])) or (
        len(label) <= 6 and cues.ORGANISATION.search(text[len(labelled[1]) :]) is not None and "。" not in text
    )


def _is_name(row: str, label: str) -> bool:
    return not cues.NOT_A_PARTY.search(label) and (cues.ORGANISATION.search(row) is not None or len(row) < 24)


def _is_label(sentence: Sentence) -> bool:
    return sentence.normal.rstrip().endswith(":")


def _has_clause(contract: Contract, start: int, end: int) -> bool:
    """Whether the terms have begun between two sentences."""
    between = contract.sentences[start + 1 : end + 1]
    numbered = any(s.path and s.path[0].number and s.path[:1] != contract.sentences[start].path[:1] for s in between)
    return numbered or any(len(s.normal) > 30 and s.normal.endswith("。") and ":" not in s.normal for s in between[:-1])

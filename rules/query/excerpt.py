"""Cutting a long message down to the part that a question is about."""

import re

from rules.query import words
from rules.query.matching import holds
from rules.query.pool import MAX_TEXT
from rules.query.question import Question
from rules.script import plain

_CLAUSE = re.compile(r"https?://[!-~]{1,200}\s?|(?:[^\s，。；！？;h]|h(?!ttps?://)){1,60}[\s，。；！？;]{0,3}")


def excerpt(text: str, question: Question, length: int) -> str:
    """The text on one line. If it is too long, the run of whole clauses that holds most of the subject."""
    line = " ".join(text[:MAX_TEXT].split())
    if len(line) <= length:
        return line
    clauses = _CLAUSE.findall(line)
    if not clauses:
        return line[: length - 1] + "…"
    gives = words.GIVES.get(question.want or "")
    held = [{needle for needle in question.needles if holds(said, needle)} for said in map(plain, clauses)]
    giving = [bool(gives and gives.search(plain(clause))) for clause in clauses]

    def end_of(start: int) -> int:
        end, size = start + 1, _size(clauses[start])
        while end < len(clauses) and (size := size + _size(clauses[end])) <= length:
            end += 1
        return end

    def worth(start: int) -> tuple[int, bool, int]:
        end = end_of(start)
        return len(set().union(*held[start:end])) + any(giving[start:end]), bool(held[start]), -start

    start = max(range(len(clauses)), key=worth)
    end = end_of(start)
    return ("…" if start else "") + "".join(clauses[start:end]).rstrip(" ，；;") + ("…" if end < len(clauses) else "")


def _size(clause: str) -> int:
    """A link is of no use cut, so it counts as short."""
    return min(len(clause), 20) if clause.startswith("http") else len(clause)

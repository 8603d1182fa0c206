"""A clause, and what its grammar says: the main verb, the subject, aspect, negation and mood."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

from rules.extract.figures import Figure, figures_of
from rules.extract.lazy import lazy
from rules.extract.nouns import noun_size
from rules.extract.tagging import Word, shape_of
from rules.extract.words import cues, synonyms, verbs
from rules.times import TimeSpan
from rules.tokens import tokens

_NUMERAL = re.compile(r"[\d两二三四五六七八九十百千万]")
_ADDRESSING = verbs.DELIVERING | verbs.CAUSING | verbs.PREPARING | {"要求", "借", "派", "拉", "抓"}
"""A person after one of these is its object."""
_REPORT = re.compile(f"[给回出交报我你个]({'|'.join(sorted(verbs.REPORTS))})(?:就行|即可|吧)?$")


def terms_of(words: Iterable[Word]) -> frozenset[str]:
    """What the words are about: the character pairs, Latin words and numbers of all but the function words."""
    content = "".join((f" {w.plain} " if w.plain.isascii() else w.plain) if is_content(w) else " " for w in words)
    if not content.strip():
        return frozenset()
    content = synonyms.SYNONYM.sub(lambda match: synonyms.CANONICAL[match.group()], content)
    dotted = re.findall(r"(?<![a-z\d])(?:\d+\.\d+|\d[a-z]|[a-z]\d)(?![a-z\d])", content)  # 5.8, 8d, h5
    return frozenset(term for term in (*tokens(content), *dotted) if len(term) > 1)


def is_content(word: Word) -> bool:
    return word.tag == "x" or (word.tag == "V" and word.plain not in verbs.EMPTY)


@dataclass(frozen=True, eq=False)
class Clause:
    words: tuple[Word, ...]
    plain: str
    """With the question mark, if one ends it."""
    day: date
    """The day on which it was said."""
    sentence: int
    listed: bool
    """Whether its sentence is an entry of a numbered list."""

    @lazy
    def shape(self) -> str:
        return shape_of(self.words)

    @lazy
    def terms(self) -> frozenset[str]:
        return terms_of(self.words)

    @lazy
    def figures(self) -> list[Figure]:
        return list(figures_of(self.words)) if "T" in self.shape or _NUMERAL.search(self.plain) else []

    @lazy
    def things(self) -> frozenset[str]:
        """Its terms, but for the character pairs that take in its verb."""
        verb = "" if self.verb.isascii() else self.verb
        return frozenset(term for term in self.terms if term != self.verb and not set(term) & set(verb))

    @lazy
    def substance(self) -> int:
        """How many characters name things, its verb aside."""
        return noun_size([word for i, word in enumerate(self.words) if i != self.head])

    @lazy
    def lead(self) -> int | None:
        """Where the predicate starts: at its verb, or at the 把, preposition or adverb before that."""
        last_verb = self.shape.replace("KV", "Kx").rfind("V")
        # What stands before the subject is its topic, whatever verbs it holds: 值班表小王排一下.
        subject = re.match("[^NIYB]+([NIY])[TDSM]*(?:L?V|L$)", self.shape)
        first = subject.start(1) if subject and not self.is_object(subject.start(1)) else 0
        weights = {i: self._weight(i) for i in range(first, last_verb + 1) if self.shape[i] in "VBGa"}
        best = max(weights, key=lambda i: weights[i], default=None)
        return best if best is not None and weights[best] > 0 else None

    def _weight(self, i: int) -> float:
        before, after = self.shape[max(0, i - 4) : i].rstrip("D|")[-1:], self.shape[i + 1 : i + 4]
        tag = self.shape[i]
        if (
            tag == "V"
            and self.words[i].plain in ("想", "说", "觉得", "用", "等", "要求")
            and "V" in self.shape[i + 1 :]
        ):
            return 0
        if before in ("K", "m", "B", "a") or re.match("C?K", after) or (tag == "a" and after[:1] not in "VBG"):
            return 0
        if before == "I" and self.is_object(i - 1):  # 给我对一下: 我 is an object
            return 0.5
        weight = 1.5 if not before else 4 if before in "TIYPQMSLWA" else 2 if before in "NHXUOJ" else 0
        weight += (self.shape[i - 1 : i] == "D") + 2 * (weight == 4 and self.words[i].plain in verbs.CAUSING)
        if tag != "V":
            return weight + 2 if weight or tag != "G" else 1
        if (
            not weight
            and re.search("L[xg]+$" if len(self.words[i].plain) == 1 else "[TL]", self.shape[:i])
            and (after or "TL" in self.shape)
        ):
            return 0.25  # 去银行交材料, 周五前在系统里完成申报
        if not weight and after and re.search("c[xg]{1,6}$", self.shape[:i]) and "在" in self.plain:
            return 0.25  # 在系统里补记录
        if not weight and len(self.words[i].plain) == 1 and not after:  # the last character of a noun
            return 0
        return weight + (1.75 if after[:1] in ("C", "m", "E") else 1 if after[:1] in ("", "Z", "I", "N", "Y") else 0)

    @lazy
    def head(self) -> int | None:
        """Where the main verb is."""
        if self.lead is None:
            return None
        if self.shape[self.lead] == "B":  # the verb follows the object, which may itself hold verbs
            found = re.compile(r"(?<![BKm])V(?=[CEZGLINYm]|$)").search(self.shape, self.lead)
            at = found.start() if found else self.shape.rfind("V")
            paired = (
                self.shape[at - 2 : at] == "xV" and min(len(word.plain) for word in self.words[at - 1 : at + 1]) > 1
            )
            return at - paired  # 整理归档
        return self.shape.index("V", self.lead)

    @property
    def verb(self) -> str:
        return "" if self.head is None else self.words[self.head].plain

    @property
    def front(self) -> str:
        """The shape of what comes before the predicate."""
        return self.shape[: self.lead]

    @property
    def is_noun_phrase(self) -> bool:
        return self.lead is None and bool(self.terms) and self.deadline is None and not self.shape.strip("xVgKRT|")

    @lazy
    def times(self) -> list[TimeSpan]:
        """Its times, but for those that only describe a thing, as in 明天的会."""
        return [word.time for i, word in enumerate(self.words) if word.time and not self.describes(i, word.time)]

    def describes(self, i: int, span: TimeSpan) -> bool:
        """Whether the time at `i` only says which thing is meant."""
        after = self.shape[i + 1 : i + 2]
        period = span.last_day is not None and not span.deadline and after in ("x", "V")
        if period and span.text.endswith(("月", "月份", "年", "年度", "季度")) and span.text[0] not in "本这下":
            return True  # 5月报表
        ordered = re.search("[PQSB]|[NY]L", self.shape) or any(word.plain == "一下" for word in self.words)
        if after == "R" and self.plain.endswith("那天"):
            return False
        return after in ("K", "R") or (after == "x" and (span.last_day or span.day) < self.day and bool(ordered))

    @property
    def is_deadline(self) -> bool:
        """Whether it is a deadline and no more, such as 周五前 or 也是今天."""
        spare = cues.LIMIT.sub("", "".join(word.plain for word in self.words if word.tag in "xV"))
        return self.deadline is not None and len(spare) < 2 and not re.search("[XE]", self.shape)

    @lazy
    def deadline(self) -> TimeSpan | None:
        """The time, today or later, that is likeliest to be a deadline."""
        ahead = [span for span in self.times if (span.last_day or span.day) >= self.day]
        return next((span for span in ahead if span.deadline), ahead[0] if ahead else None)

    @property
    def reports_back(self) -> bool:
        """Whether it only says that word will be given: 明天给我个说法."""
        return self.verb in verbs.DELIVERING and _REPORT.search(self.plain) is not None

    @property
    def errand(self) -> tuple[Word, ...]:
        """Where one goes to do it: the 去药房 of 你去药房换一下."""
        found = re.search("L[xg]{2,8}$", self.front) if self.lead is not None else None
        return self.words[found.start() : found.end()] if found and self.words[found.start()].plain == "去" else ()

    @property
    def entrusts(self) -> bool:
        """Whether it is 这事交给小王, which gives a task, and not 周五前交给小王, which delivers its result."""
        giving = self.verb in ("交给", "归") or (self.verb == "给" and re.search("^R|[RD]$", self.front) is not None)
        return giving and not self.times and bool(re.fullmatch("(?:IV)?[^NIY]*VN[EZ]*", self.shape))

    @property
    def volunteers(self) -> bool:
        """Whether it is 这个给我吧, which takes a task."""
        return (
            re.search("(?:^|[^发交报传拿寄])(?:交给我(?:吧|来.?|就[行好])?|给我吧)$", self.plain) is not None
            and not self.times
        )

    @property
    def inquires(self) -> bool:
        """Whether a question word in it belongs to something to find out: 问一下有没有货."""
        return (
            self.verb in verbs.MEASURING
            and self.head is not None
            and bool(re.search("[PYNTLQS]", self.front))
            and ("C" in self.shape or self.verb.endswith("下"))
        )

    @lazy
    def asks(self) -> bool:
        return cues.ASKING.search(self.plain) is not None and not self.inquires

    @property
    def negated(self) -> bool:
        return "X" in self.front or (self.head is not None and self.shape[self.head + 1 : self.head + 2] == "X")

    @lazy
    def prospective(self) -> bool:
        """Whether it looks ahead. 了 then marks no completion: 明天把它改了, 改完了告诉我."""
        ahead = self.deadline is not None and (self.deadline.day > self.day or self.deadline.deadline)
        before = self.shape[: self.shape.rfind("E")] if "E" in self.shape else self.front
        if "H" in before or cues.WORKING.search(self.plain) or re.search("^[^PQSYBL]*TVC?E[xmOg]", self.shape):
            return False
        then = re.search(
            r"[完好到]了?(?:就|再|后|之后|以后|的话|告诉|跟我|和我|叫我|喊我|通知|说一|发我|给我|记得)", self.plain
        )
        return bool(
            ahead
            or then
            or re.search(r"[PQS]|[IY]L|Y.{0,3}B|^[^V]{0,12}M", before)
            or self.plain.endswith("了吧")
            or (self.plain.endswith("啦") and re.match("N[^HE]*V[^E]*x[^E]*E$", self.shape))
        )

    @lazy
    def past(self) -> bool:
        """Whether it tells of something that has happened."""
        if self.prospective or self.entrusts:
            return False
        if self.times and self.deadline is None:
            return True
        after = self.shape[self.head :] if self.head is not None else self.shape
        return (
            "H" in self.shape
            or "E" in after
            or self.shape.endswith(("VK", "CK"))
            or bool(re.search("完毕|过$|是.+的$|^我.过(?![一来去])|才.过", self.plain))
        )

    def after(self, word: Word) -> "Clause":
        """The rest of the clause."""
        return replace(self, words=self.words[self.words.index(word) + 1 :])

    def is_object(self, i: int) -> bool:
        """Whether the name or pronoun at `i` is on the receiving end, as in 发我 or 跟老王."""
        before = self.words[i - 1] if i else None
        if before is None or before.tag not in "GVB" or (before.plain == "要求" and self.shape[i] == "A"):
            return False
        acting = before.tag == "V" and re.match("D?[TLSY]|V$", self.shape[i + 1 :])
        return not acting or before.plain in _ADDRESSING

    @property
    def under_way(self) -> bool:
        return cues.UNDER_WAY.search(self.plain) is not None

"""Turns what somebody said into a line of minutes, using only the words that were said."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from rapidfuzz.distance import Postfix

from rules.extract import talk
from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.nouns import noun_size
from rules.extract.phrases import own_object, size, stripped, topic_of
from rules.extract.tagging import Word, shape_of
from rules.extract.words import verbs

LONGEST_TASK = 40
_PLAINER = {
    "给": "提交",
    "提": "提交",
    "报": "上报",
    "弄": "处理",
    "办": "办理",
    "牵个头": "牵头",
    "张罗": "筹办",
    "问一下": "问",
    "问下": "问",
    "take": "负责",
    "own": "负责",
    "搞掂": "完成",
    "搞": "处理",
    "整": "处理",
    "搞定": "完成",
    "看": "查看",
    "出来": "出",
    "完": "完成",
    "到位": "落实",
    "到": "落实",
    "给到": "提交",
    "执笔": "撰写",
    "盯": "跟进",
    "过": "过一遍",
}
_RESULT = {
    "好": "好",
    "掉": "掉",
    "完": "完",
    "上": "上",
    "齐": "齐",
    "回来": "回",
    "出来": "出",
    "出去": "出",
    "到": "到",
    "清": "清",
}
_EMPTY = verbs.GENERAL | {"给", "完", "出来"}
_BRIEF = verbs.BRIEFLY | {"下", "个", "一个"}


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip("，、 ") + "…"


def said(line: Line, clauses: Sequence[Clause] | None = None, length: int = 60) -> str:
    """Clauses as they were said, without forms of address, conjunctions at the start and closing particles."""
    parts: list[str] = []
    for clause in line.clauses if clauses is None else clauses:
        words = [word for word in clause.words if not (word.naming and word.naming.at and word is clause.words[0])]
        while words and words[-1].tag == "Z" and words[-1].plain[-1] not in "吗么呢不行可好":
            words.pop()
        if not parts and words and (words[0].tag == "J" or (words[0].plain == "那" and len(words) > 2)):
            words.pop(0)
        if shape_of(words).strip("NAZ|"):
            part = line.spell(words)
            if parts and sum(map(len, parts)) + len(parts) + len(part) > length:
                break
            parts.append(part)
    return shorten("，".join(parts), length)


def task(line: Line, clause: Clause, thing: str, speaker: str) -> str:
    """A verb-object phrase. `thing` is the object, for a clause that has none."""
    if clause.lead is None or clause.head is None:
        words = [word for i, word in enumerate(clause.words) if word.tag not in "NIYL" and not _is_padding(clause, i)]
        text = line.spell(stripped(words, keep_first="T")) if topic_of(clause) else thing
    elif clause.entrusts or clause.volunteers:
        text = "负责" + (line.spell(topic_of(clause)) or thing)
    elif (
        clause.words[clause.lead].plain in "让叫"
        and clause.shape[clause.lead :][:2] == "GN"
        and "I" not in clause.front
    ):
        text = task(line, replace(clause, words=clause.words[clause.lead + 1 :]), thing, speaker)
    else:
        names = {"I": speaker} | ({"O": party} if (party := _party(line, clause)) else {})
        text = _Predicate(line, clause, clause.lead, clause.head, names).phrase(thing)
    text = re.sub(
        "(?<=[发寄送])给$", "出", re.sub("^想(?=[给把跟找])|怎么样$", "", text)
    )  # to 你, whom the minutes do not name
    return shorten(text[2:] if re.search("^[^V]*V[DT]*V.", clause.shape) and text[:2] == "负责" else text, LONGEST_TASK)


def with_matter(task: str, matter: str) -> str:
    """A task with the matter that it concerns: in place of its object, if that is short for it, or else after it."""
    tail = Postfix.similarity(task, matter)
    if tail > 1 and not re.search("[，不没了要]", matter):
        return task[:-tail] + matter
    if matter in task or not task or task.endswith("）"):
        return task or matter
    return f"{task}（{matter}）"


def in_writing(verb: str) -> str:
    """A verb that has no object, as it can end a line."""
    plainer = ("跟进" if _PLAINER.get(verb, verb) == "负责" else _PLAINER.get(verb)) or (
        _PLAINER.get(verb[0]) if verb[1:] in ("好", "掉", "完") else None
    )
    return plainer or (verb + "一下" if len(verb) == 1 else verb)


class _Predicate:
    """A clause taken apart as `fronted middle verb tail`, and put together again in the order of written Chinese."""

    def __init__(self, line: Line, clause: Clause, lead: int, head: int, names: Mapping[str, str]) -> None:
        self.line, self.clause, self.names = line, clause, names
        self.verb = clause.words[head]
        self.fronted = topic_of(clause)
        self.middle = _kept(clause, lead, head)
        self.tail = _kept(clause, head + 1, len(clause.words))
        if self.fronted and re.fullmatch("C?O", shape_of(self.tail)) and self.verb.plain not in verbs.DELIVERING:
            self.tail.pop()  # 做好它
        if shape_of(self.middle) == "GI" and self.verb.plain not in verbs.LIGHT | verbs.DELIVERING:
            self.middle = []  # the 给我 of an order names no receiver
        if re.fullmatch("B[^GN]*", shape_of(self.middle)):
            waiting = self.fronted and self.fronted[0].plain == "等"  # an event, and no part of the object
            moved = stripped([word for word in self.middle[1:] if word.tag != "a"], keep_first="T")
            self.fronted = moved if waiting else self.fronted + moved
            self.middle = [word for word in self.middle if word.tag == "a"]

    def phrase(self, thing: str) -> str:
        line, fronted, tail = self.line, self.fronted, shape_of(self.tail)
        topic, placed = self._object(thing)
        before = _spell(line, [*self.clause.errand, *self.middle], self.names)
        gap = " " * (self.verb.plain.isascii() and bool(self.tail) and self.tail[0].plain.isascii())
        verb = "交给" if self.verb.plain == "给" and placed and topic and "V" not in tail else line.spell([self.verb])
        verb = verb[0] if verb == verb[0] * 2 else verb  # 问问
        spoken = before + verb + gap + _to(self.verb, self.tail) + _spell(line, self.tail, self.names)
        if not topic:
            return spoken + "了" * bool(re.search("B.+VEZ?$", self.clause.shape) and "把" in spoken)
        if fronted and not self.middle and fronted[-1].end == self.verb.start and _ends_in_noun(self.clause):
            return topic + spoken  # 样品送检 is a name for the work as it stands
        if self.verb.plain in verbs.WHOLE and not size(self.tail) and not self.middle:
            return topic + verb
        if _is_action(fronted):
            return topic if self.verb.plain in _EMPTY and not size(self.tail) else topic + spoken
        if tail == "xK":  # 买个新的
            return spoken + topic.split("那个")[-1]
        if not size(self.tail) and not re.search("[GINOg]", tail):
            amount = line.spell([word for word in self.tail if word.tag in "xm"])
            gap = " " * (self.verb.plain + topic[0]).isascii()
            return before + _verb_before_object(line, self.verb, self.tail) + gap + amount + topic
        if not (placed or fronted) and re.search("VC?$", tail):  # 找人修
            return spoken + topic
        if not (placed or fronted):
            return with_matter(spoken, topic)
        return "把" * (placed or "B" in self.clause.shape) + topic + spoken

    def _object(self, thing: str) -> tuple[str, bool]:
        """The object that does not follow the verb, and whether the verb puts it somewhere."""
        topic, tail = self.line.spell(self.fronted), shape_of(self.tail)
        placed = bool(re.match("[CL]*G|C?[IN]|[CL]+[xgO]", tail)) or (
            self.verb.plain.endswith("给") and tail[:1] != "m"
        )
        placed = placed or _is_place(self.tail)
        sending = self.verb.plain in verbs.DELIVERING
        heading = _heading(self.line, self.clause)
        if heading and (topic or placed or sending):
            return heading + topic, placed
        lacking = (
            placed
            or not own_object(self.clause)
            or noun_size([*self.middle, self.verb, *self.tail]) < 2
            or re.fullmatch("L[xgO][^V]*", tail)
        )
        return topic or (thing if lacking else ""), placed


def _ends_in_noun(clause: Clause) -> bool:
    return len(clause.verb) > 1 and clause.head == len(clause.words) - 1 and "B" not in clause.shape


def _heading(line: Line, clause: Clause) -> str:
    """A bare noun phrase just before the clause, which says whose or which its object is."""
    earlier = line.before(clause)
    fits = (
        earlier and earlier[0].is_noun_phrase and earlier[0].sentence == clause.sentence and len(earlier[0].plain) <= 16
    )
    fits = fits and not (clause.shape[0] == "N" and len(earlier[0].plain) < 3)  # 漂亮，小马你去…
    fits = fits and not (talk.is_acknowledgement(earlier[0].plain) or earlier[0].plain.endswith("们"))
    return line.spell(earlier[0].words) if fits and not earlier[0].terms & clause.terms else ""


def _is_action(words: Sequence[Word]) -> bool:
    """Whether what stands before the main verb is itself a verb phrase, as in 找三家 or 写总结."""
    shape = shape_of(words)
    leading = shape[:1] == "V" and len(words[0].plain) == 1 and "K" not in shape
    return leading or "VC" in shape or any(word.plain in ("找", "叫") for word in words)


def _is_place(words: Sequence[Word]) -> bool:
    return 0 < len(words) <= 4 and words[0].tag == "x" and words[-1].plain in ("里", "上", "群")


def _to(verb: Word, tail: Sequence[Word]) -> str:
    """In writing, 发我 is 发给 somebody, and 发群里 is 发到 a place."""
    if _is_place(tail) and len(verb.plain) == 1:
        return "到"
    return "给" if tail and tail[0].tag in "IN" and verb.plain in ("发", "报", "交", "寄", "传", "送", "转") else ""


def _party(line: Line, clause: Clause) -> str:
    """Who 他们 is: the name that opens the message."""
    first = line.clauses[0]
    found = re.match("[NJ]*(x{2,6}|g|x(?=[RV]))(?!x)", first.shape) if first is not clause else None
    return line.spell(first.words[found.start(1) : found.end(1)]) if found else ""


def _verb_before_object(line: Line, verb: Word, tail: Sequence[Word]) -> str:
    result = _RESULT.get(tail[0].plain, "") if tail and len(verb.plain) == 1 else ""
    if verb.plain in ("做", "弄", "搞", "整", "干") and result in ("好", "完", "掉", "出"):
        return "完成"
    if result == "掉" and verb.plain not in "清换关删拆撤退扔":
        result = ""
    return _PLAINER.get(verb.plain) or line.spell([verb]).removesuffix("给") + result


def _kept(clause: Clause, start: int, end: int) -> list[Word]:
    """The words that say what the work is: no deadline, politeness or particle."""
    kept: list[Word] = []
    for i in range(start, end):
        word, after = clause.words[i], clause.shape[i + 1 : i + 2]
        if word.tag == "Y" and after != "K":  # 发给你: the minutes have no 你
            kept = kept[:-1] if kept and kept[-1].plain == "给" else kept
        elif i and word.tag == "V" and word.plain == clause.words[i - 1].plain:
            continue
        elif word.tag in "Xc" and kept and word.plain != "在" and end == len(clause.words) and not clause.inquires:
            kept = kept[:-1] if word.tag == "X" and kept[-1].tag == "V" else kept
            break  # the reason for the task, run on without a comma
        elif not _is_padding(clause, i):
            kept.append(word)
    return kept


def _is_padding(clause: Clause, i: int) -> bool:
    word = clause.words[i]
    if word.tag == "C" and word.plain == "哈":
        return True
    if word.naming:
        return word.naming.at and not clause.is_object(i)
    if word.time:
        return word.time is clause.deadline or (i == len(clause.words) - 1 and not clause.describes(i, word.time))
    if word.plain == "自己" and clause.shape[i + 1 : i + 2] == "K":
        return False
    return word.tag in "PQSZDEJM" or (word.tag in "mC" and word.plain in _BRIEF)


def _spell(line: Line, words: Sequence[Word], names: Mapping[str, str]) -> str:
    """The words as typed, with names for pronouns."""
    runs = groupby(words, key=lambda word: word.tag if word.tag in names else "")
    return "".join(names[tag] if tag else line.spell(list(run)) for tag, run in runs)

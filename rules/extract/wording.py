"""Turns what somebody said into a line of minutes, using only the words that were said."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rules.extract.clauses import Clause, is_content
from rules.extract.lines import Line
from rules.extract.tagging import Word, shape_of
from rules.extract.words import verbs

LONGEST_TASK = 40
_PLAINER = {
    "给": "提交",
    "交": "提交",
    "提": "提交",
    "报": "上报",
    "弄": "处理",
    "搞": "处理",
    "整": "处理",
    "搞定": "完成",
    "看": "查看",
}
_RESULT = {"好": "好", "掉": "掉", "完": "完", "上": "上", "齐": "齐", "回来": "回", "出来": "出", "清": "清"}
_EDGE = "TIYAWOUPQMSDLJZRKEHcm|"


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


def subject_of(clause: Clause) -> list[Word]:
    """The thing that a statement is about: its first noun phrase."""
    found = re.search(r"[xV](?:[xVgaC|]|K(?=[xVg])|G(?=x))*", clause.shape)
    if not found:
        return []
    words = list(clause.words[found.start() : found.end()])
    if found.start() == clause.head and len(words) == 1:  # a verb with a measure word or 了: its object follows
        found = re.compile(r"x(?:[xVg]|K(?=[xVg]))*").search(clause.shape, found.end())
        return list(clause.words[found.start() : found.end()]) if found else []
    cut = next((i for i, word in enumerate(words) if i > 1 and found.start() + i == clause.head), None)
    if cut is None and clause.shape[found.end() : found.end() + 1] in ("E", "X") and len(words) > 2:
        cut = -1  # the word before 了 is the predicate, though no list has it
    return words[:cut]


def thing_in(line: Line, clauses: Sequence[Clause]) -> str:
    """The likeliest thing that these clauses are about."""
    phrases = [words for clause in clauses if (words := subject_of(clause))]
    best = max(phrases, key=lambda words: min(5, sum(len(w.plain) for w in words if not w.plain.isdigit())), default=[])
    return line.spell(best) if sum(len(word.plain) for word in best) > 1 else ""


def topic_of(clause: Clause) -> list[Word]:
    """An object that stands before the verb, as in 报价单周五前发我."""
    front = clause.words[: clause.lead]
    introduced = re.search("P[xVg]{1,5}N", shape_of(front))  # 请财务部老王: the department is no object
    skipped = range(*introduced.span()) if introduced else ()
    words = [
        word
        for i, word in enumerate(front)
        if i not in skipped
        and (word.tag not in "NTIYAWPQMSDLJZ" or clause.shape[i + 1 : i + 2] == "K")
        and not (word.plain in ("于", "在", "和", "跟", "、") and clause.shape[i + 1 : i + 2] in ("T", "N"))
    ]
    words = _stripped(words, keep_first="T")
    return words if sum(len(word.plain) for word in words if is_content(word) or word.tag == "g") > 1 else []


def own_object(clause: Clause) -> bool:
    """Whether the clause itself says what the work is."""
    if clause.lead is None:
        return bool(clause.terms)
    rest = [word for i, word in enumerate(clause.words) if i >= clause.lead and i != clause.head]
    named = sum(len(word.plain) for word in rest if is_content(word)) > (clause.verb in verbs.DELIVERING)
    return bool(named or topic_of(clause))


def task(line: Line, clause: Clause, thing: str, speaker: str) -> str:
    """A verb-object phrase. `thing` is the object, for a clause that has none."""
    topic = line.spell(topic_of(clause))
    if clause.lead is None or clause.head is None:
        return shorten(topic or thing, LONGEST_TASK)
    verb = clause.words[clause.head]
    middle = _kept(clause, clause.lead, clause.head)
    tail = _kept(clause, clause.head + 1, len(clause.words))
    if middle and middle[0].tag == "B" and not re.search("[GN]", shape_of(middle)):
        moved = _stripped([word for word in middle[1:] if word.tag != "a"], keep_first="T")
        topic, middle = topic + line.spell(moved), [word for word in middle if word.tag == "a"]
    if not own_object(clause) or (not topic and re.fullmatch("[CL]+[xg]+", shape_of(tail))):
        topic = topic or thing
    before = _spell(line, middle, speaker)
    if topic and not shape_of(tail).strip("CR"):
        return shorten(before + _verb_before_object(line, verb, tail) + topic, LONGEST_TASK)
    if tail and tail[0].tag in "IN" and verb.plain in ("发", "报", "交", "寄", "传", "送", "转"):
        rest = line.spell([verb]) + "给" + _spell(line, tail, speaker)
    else:
        rest = line.spell([verb]) + _spell(line, tail, speaker)
    placed = re.match("[CL]*G|C?[IN]|[CL]+[xg]", shape_of(tail)) or verb.plain.endswith("给")
    disposal = "把" if topic and placed and not (topic[0] in verbs.SPECIFIC and topic_of(clause)) else ""
    return shorten(disposal + topic + before + rest, LONGEST_TASK)


def _verb_before_object(line: Line, verb: Word, tail: Sequence[Word]) -> str:
    result = _RESULT.get(tail[0].plain, "") if tail and len(verb.plain) == 1 else ""
    if verb.plain in verbs.GENERAL and result in ("好", "完", "掉"):
        return "完成"
    return _PLAINER.get(verb.plain) or line.spell([verb]) + result


def _kept(clause: Clause, start: int, end: int) -> list[Word]:
    """The words that say what the work is: no deadline, politeness or particle."""
    kept: list[Word] = []
    for i in range(start, end):
        word, after = clause.words[i], clause.shape[i + 1 : i + 2]
        due = word.time is not None and word.time is clause.deadline
        brief = word.tag == "C" and (word.plain in verbs.BRIEFLY or word.plain == "下")
        trailing_call = word.naming is not None and word.naming.at and clause.shape[i - 1] not in "VG"
        filler = word.tag in "DEJM" and not (0 < i < len(clause.words) - 1 and clause.shape[i - 1] + after == "xx")
        if word.tag == "Y" and after != "K":  # 发给你: the minutes have no 你
            kept = kept[:-1] if kept and kept[-1].plain == "给" else kept
        elif not (due or brief or trailing_call or filler or word.tag in "PQSZ" or word.plain == "个"):
            kept.append(word)
    return kept


def _spell(line: Line, words: Sequence[Word], speaker: str) -> str:
    cut = next((i for i, word in enumerate(words) if word.tag == "I"), None)
    return line.spell(words) if cut is None else line.spell(words[:cut]) + speaker + line.spell(words[cut + 1 :])


def _stripped(words: list[Word], keep_first: str = "") -> list[Word]:
    while words and words[0].tag in _EDGE and words[0].tag not in keep_first:
        words = words[1:]
    while words and words[-1].tag in _EDGE:
        words = words[:-1]
    return words


def common_phrase(lines: Sequence[Line]) -> str:
    """The phrase that most of the lines share, the longest among equals. Empty if no two share one."""
    counts: Counter[str] = Counter()
    for line in lines:
        counts.update(dict.fromkeys(_phrases(line), 1))
    shared = (phrase for phrase, count in counts.items() if count > 1)
    return max(shared, key=lambda phrase: counts[phrase] * min(len(phrase), 6) + len(phrase) / 10, default="")


def _phrases(line: Line) -> Iterator[str]:
    for clause in line.clauses[:12]:
        for run in re.finditer("[xVg]+", clause.shape):
            for i in range(run.start(), run.end()):
                for j in range(i + 1, min(run.end(), i + 8) + 1):
                    words = clause.words[i:j]
                    edges = all(
                        is_content(word) and (word.tag == "x" or len(word.plain) > 1) for word in (words[0], words[-1])
                    )
                    phrase = line.spell(words)
                    if edges and 1 < len(phrase) <= 14 and not re.match(r"[\d.]+.?$", phrase):
                        yield phrase

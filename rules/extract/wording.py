"""Turns what somebody said into a line of minutes, using only the words that were said."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from rules.extract.clauses import Clause, is_content
from rules.extract.lines import Line
from rules.extract.tagging import Word, shape_of
from rules.extract.words import cues, verbs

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
    "出来": "出",
    "完": "完成",
    "到位": "落实",
    "到": "落实",
    "给到": "提交",
    "执笔": "撰写",
    "盯": "跟进",
    "过": "过一遍",
}
_RESULT = {"好": "好", "掉": "掉", "完": "完", "上": "上", "齐": "齐", "回来": "回", "出来": "出", "清": "清"}
_EDGE = "TIYAWOUPQMSDLJZRKEHcmX|"
_EMPTY = verbs.GENERAL | {"给", "完", "出来"}
_CHAINED = {verb for verb in verbs.SPECIFIC if len(verb) > 1} | verbs.CAUSING
_BRIEF = verbs.BRIEFLY | {"下"}
_WANTING = ("要", "需要", "缺", "少", "差", "还要")
_WHEN = ("前", "后", "之前", "之后", "以后", "时", "时候")
_NOUN_PHRASE = re.compile(
    r"(?:TK?)?[xg](?:[xVga|]|TK|R(?=[xV])|[MCc]?K(?=[xVg])|G(?=x))*|V[xVg](?:[xVga|]|[MCc]?K(?=[xVg]))*"
)
_QUANTITY = re.compile(
    r"(?<![\d.])(?:\d{1,6}|[一两二三四五六七八九十百千几半]{1,6})多?(?:公斤|[个件台套箱吨米份张条版块片桶批题页])"
)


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
    """The thing that a statement is about: what it says is wanted or missing, or else its first noun phrase."""
    shape = clause.shape
    wanted = [i for i, word in enumerate(clause.words) if word.plain in _WANTING and shape[i + 1 : i + 2] != "K"]
    told = [i for i, word in enumerate(clause.words) if word.plain == "说"]
    for start in (*(i + 1 for i in wanted), *(i + 1 for i in told), 0):
        found = _NOUN_PHRASE.search(shape, start)
        if found and (start == 0 or not shape[start : found.start()].strip("EmR")):
            words = _without_predicate(clause, *found.span())
            if _size(words) > 1:
                return words
    return []


def _without_predicate(clause: Clause, start: int, end: int) -> list[Word]:
    head, shape = clause.head, clause.shape
    if manner := next((i for i in range(start + 3, end) if clause.words[i].plain == "得"), None):
        end = manner - 1  # 改得很乱
    elif (
        head is not None
        and start < head < end
        and "K" not in shape[head:end]
        and (end < len(shape) or shape[head + 1 : end])
    ):
        end = head
    elif shape[end : end + 1] == "E" and len(clause.words[end - 1].plain) == 1:
        end -= 1  # the word before 了 is the predicate, though no list has it
    if clause.words[end - 1].plain in verbs.LIGHT:
        end -= 1
    return _stripped(list(clause.words[start:end]), keep_first="T")


def _size(words: Sequence[Word]) -> int:
    """How many characters name something. A quantity names nothing."""
    return len(_QUANTITY.sub("", "".join(word.plain for word in words if is_content(word))))


def thing_in(line: Line, clauses: Sequence[Clause]) -> str:
    """The likeliest thing that these clauses are about: the nearest, unless it is much the slightest."""
    if line.file:
        return shorten(re.sub(r"\.\w{2,5}$", "", line.file).replace("_", " "), LONGEST_TASK // 2)
    phrases = [words for clause in clauses if not cues.JUSTIFYING.match(clause.plain) and (words := subject_of(clause))]
    return line.spell(max(reversed(phrases), key=lambda words: min(4, _size(words)), default=[]))


def topic_of(clause: Clause) -> list[Word]:
    """An object that stands before the verb, as in 报价单周五前发我."""
    front = clause.words[: clause.lead]
    shape = shape_of(front)
    introduced = re.search("P[xVg]{1,5}N", shape)  # 请财务部老王: the department is no object
    first = introduced.end() if introduced else 0
    first = max([first, *(i + 1 for i, word in enumerate(front[:-2]) if word.plain == "说")])
    pieces: list[list[Word]] = [[]]
    for i, word in enumerate(front[first:], first):
        if word.tag in "NTIYAWPQSJZ" and shape[i + 1 : i + 2] != "K":
            pieces.append([])
        elif not (word.plain in ("于", "在", "想") and shape[i + 1 : i + 2] in ("T", "N", "Q", "V")):
            pieces[-1].append(word)
    things = (_stripped(_before_when(piece), keep_first="T") for piece in pieces)
    return next((words for words in things if _size(words) > 1), [])


def _before_when(words: list[Word]) -> list[Word]:
    """Without an event that serves as a time: 上线前, 签了以后."""
    words = _stripped(words, keep_first="TV")
    if not words or words[-1].plain not in _WHEN:
        return words
    event = 2 if len(words) > 1 and len(words[-2].plain) > 1 else 3
    return words[:-event]


def own_object(clause: Clause) -> bool:
    """Whether the clause itself says what the work is."""
    if clause.lead is None:
        return bool(topic_of(clause))
    rest = [word for i, word in enumerate(clause.words) if i >= clause.lead and i != clause.head]
    if clause.shape.rstrip("Z").endswith("K"):
        rest = []
    rest = [word for word in rest if word.plain != "人" and not (word.tag == "V" and word.plain in _CHAINED)]
    return bool(_size(rest) > (clause.verb in verbs.DELIVERING) or topic_of(clause))


def task(line: Line, clause: Clause, thing: str, speaker: str) -> str:
    """A verb-object phrase. `thing` is the object, for a clause that has none."""
    if clause.lead is None or clause.head is None:
        words = [word for i, word in enumerate(clause.words) if word.tag not in "NIYL" and not _is_padding(clause, i)]
        return shorten(line.spell(_stripped(words, keep_first="T")) if topic_of(clause) else thing, LONGEST_TASK)
    verb, fronted = clause.words[clause.head], topic_of(clause)
    middle, tail = _kept(clause, clause.lead, clause.head), _kept(clause, clause.head + 1, len(clause.words))
    if middle and middle[0].tag == "B" and not re.search("[GN]", shape_of(middle)):
        fronted += _stripped([word for word in middle[1:] if word.tag != "a"], keep_first="T")
        middle = [word for word in middle if word.tag == "a"]
    waiting = fronted and fronted[0].plain == "等" and "B" in clause.shape
    topic = line.spell(fronted[len(topic_of(clause)) :] if waiting else fronted)
    placed = re.match("[CL]*G|C?[INO]|[CL]+[xg]", shape_of(tail)) or verb.plain.endswith("给")
    sending = verb.plain in verbs.DELIVERING or verb.plain.endswith("给")
    heading = _heading(line, clause)
    if heading and (topic or placed or sending):
        placed = placed or (sending and not topic and _size(tail) > 0)
        topic = heading + topic
    if not topic and (not own_object(clause) or (placed and "V" not in shape_of(tail) and tail and tail[0].tag == "L")):
        topic = thing
    names = {"I": speaker} | ({"O": party} if (party := _party(line, clause)) else {})
    before, after = _spell(line, middle, names), _spell(line, tail, names)
    if not topic:
        text = before + line.spell([verb]) + _to(verb, tail) + after
    elif fronted and not tail and not middle and fronted[-1].end == verb.start and len(verb.plain) > 1:
        text = topic + line.spell([verb])  # 样品送检 is a name for the work as it stands
    elif _is_action(fronted) or (fronted and "VC" in shape_of(fronted)):
        text = topic + (
            "" if verb.plain in _EMPTY and not _size(tail) else before + line.spell([verb]) + _to(verb, tail) + after
        )
    elif tail and tail[-1].tag == "K":  # 买个新的
        text = before + line.spell([verb]) + after + topic
    elif not _size(tail) and not re.search("[GINOg]", shape_of(tail)):
        amount = line.spell([word for word in tail if word.tag in "xm"])
        text = before + _verb_before_object(line, verb, tail) + amount + topic
    else:
        text = "把" * bool(placed) + topic + before + line.spell([verb]) + _to(verb, tail) + after
    return shorten(text, LONGEST_TASK)


def _heading(line: Line, clause: Clause) -> str:
    """A bare noun phrase just before the clause, which says whose or which its object is."""
    earlier = line.clauses[: line.clauses.index(clause)][-1:]
    fits = (
        earlier and earlier[0].is_noun_phrase and earlier[0].sentence == clause.sentence and len(earlier[0].plain) <= 16
    )
    return line.spell(earlier[0].words) if fits and not earlier[0].terms & clause.terms else ""


def _is_action(words: Sequence[Word]) -> bool:
    """Whether what stands before the main verb is itself a verb phrase, as in 找三家 or 写总结."""
    shape = shape_of(words)
    leading = shape[:1] == "V" and len(words[0].plain) == 1 and "K" not in shape
    return leading or any(word.plain in ("找", "叫") for word in words)


def _to(verb: Word, tail: Sequence[Word]) -> str:
    """发我 is 发给 somebody in writing."""
    return "给" if tail and tail[0].tag in "IN" and verb.plain in ("发", "报", "交", "寄", "传", "送", "转") else ""


def _party(line: Line, clause: Clause) -> str:
    """Who 他们 is: the name that opens the message."""
    first = line.clauses[0]
    found = re.match("[NJ]*(x{2,6}|g|x(?=[RV]))(?!x)", first.shape) if first is not clause else None
    return line.spell(first.words[found.start(1) : found.end(1)]) if found else ""


def _verb_before_object(line: Line, verb: Word, tail: Sequence[Word]) -> str:
    result = _RESULT.get(tail[0].plain, "") if tail and len(verb.plain) == 1 else ""
    if verb.plain in ("做", "弄", "搞", "整", "干") and result in ("好", "完", "掉"):
        return "完成"
    return _PLAINER.get(verb.plain) or line.spell([verb]) + result


def _kept(clause: Clause, start: int, end: int) -> list[Word]:
    """The words that say what the work is: no deadline, politeness or particle."""
    kept: list[Word] = []
    for i in range(start, end):
        word, after = clause.words[i], clause.shape[i + 1 : i + 2]
        if word.tag == "Y" and after != "K":  # 发给你: the minutes have no 你
            kept = kept[:-1] if kept and kept[-1].plain == "给" else kept
        elif i and word.tag == "V" and word.plain == clause.words[i - 1].plain:
            continue
        elif word.tag in "Xc" and kept and word.plain != "在" and end == len(clause.words):
            kept = kept[:-1] if word.tag == "X" and kept[-1].tag == "V" else kept
            break  # the reason for the task, run on without a comma
        elif not _is_padding(clause, i):
            kept.append(word)
    return kept


def _is_padding(clause: Clause, i: int) -> bool:
    word = clause.words[i]
    if word.naming:
        return word.naming.at and not clause.is_object(i)
    if word.time:
        return word.time is clause.deadline
    return (
        word.tag in "PQSZDEJM"
        or word.plain in ("个", "一个") * (word.tag == "m")
        or (word.tag == "C" and word.plain in _BRIEF)
    )


def _spell(line: Line, words: Sequence[Word], names: Mapping[str, str]) -> str:
    """The words as typed, with names for pronouns."""
    runs = groupby(words, key=lambda word: word.tag if word.tag in names else "")
    return "".join(names[tag] if tag else line.spell(list(run)) for tag, run in runs)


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

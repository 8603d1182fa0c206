"""Finds the noun phrases that name what a clause, a line or a thread is about."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rules.extract.clauses import Clause, is_content
from rules.extract.lines import Line
from rules.extract.tagging import Word, shape_of
from rules.extract.words import grammar, verbs

_EDGE = "TIYAWOUPQMSDLJZRKEHcmXGB|"
_CHAINED = {verb for verb in verbs.SPECIFIC if len(verb) > 1} | verbs.CAUSING
_WANTING = ("要", "需要", "缺", "少", "差", "还要")
_FIGURE = re.compile(r"[\d.,]+.{0,2}")
_SHIFTING = ("少", "多", "差", "缺", "涨", "跌", "到", "来", "共", "剩", "占", "为", "达", "超")
_WHEN = ("前", "后", "之前", "之后", "以后", "时", "时候")
_NOUN_PHRASE = re.compile(
    r"(?:TK?)?[xg](?:[xVga|]|TK|R(?=[xV])|[MCc]?K(?=[xVg])|G(?=x))*|V[xVg](?:[xVga|]|[MCc]?K(?=[xVg]))*"
)
_QUANTITY = re.compile(
    r"(?<![\d.第])(?:\d{1,6}|[一两二三四五六七八九十百千几半]{1,6})多?(?:公斤|[个件台套箱吨米份张条版块片桶批题页])"
)
_AMOUNT = re.compile(rf"{_QUANTITY.pattern}|(?<![\d.a-z])\d[\d.,]{{0,12}}(?:[万亿元%人项笔封单户家起]|$)")
_HEADING = re.compile(
    r"[NAJZR|]*(?:T(?!K))?((?:TK)?[xg](?:[xg]|[KR](?=[xg])|VK(?=x))*)(?=[cHXDMTSaI#]|V[ECm#]|VV?$|V[xg]*E)"
)
_LONGEST_HEADING = 12


def subject_of(clause: Clause) -> list[Word]:
    """The thing that a statement is about: what it says is wanted or missing, or else its first noun phrase."""
    shape = clause.shape
    wanted = [i for i, word in enumerate(clause.words) if word.plain in _WANTING and shape[i + 1 : i + 2] != "K"]
    told = [i for i, word in enumerate(clause.words) if word.plain == "说"]
    for start in (*(i + 1 for i in wanted), *(i + 1 for i in told), 0):
        found = _NOUN_PHRASE.search(shape, start)
        if found and (start == 0 or not shape[start : found.start()].strip("EmR")):
            words = _without_predicate(clause, *found.span())
            if size(words) > 1:
                return words
    return []


def _without_predicate(clause: Clause, start: int, end: int) -> list[Word]:
    head, shape = clause.head, clause.shape
    end = next((i for i in range(start + 2, end) if clause.words[i].plain in ("又", "才", "快")), end)
    if manner := next((i for i in range(start + 3, end) if clause.words[i].plain == "得"), None):
        end = manner - 1  # 改得很乱
    elif (
        head is not None
        and start < head < end
        and "K" not in shape[head:end]
        and (end < len(shape) or shape[head + 1 : end])
    ):
        end = head
    elif (
        re.match("E|X[VCx]E", shape[end:])
        and shape[end - 1 : end + 2] != "xXV"
        and len(clause.words[end - 1].plain) == 1
    ):
        end -= 1  # the word before 了 is the predicate, though no list has it
    if clause.words[end - 1].plain in verbs.LIGHT | {"改", "要"}:
        end -= 1
    return stripped(list(clause.words[start:end]), keep_first="T")


def size(words: Sequence[Word]) -> int:
    """How many characters name something. A quantity names nothing."""
    return len(_QUANTITY.sub("", "".join(word.plain for word in words if is_content(word))))


def title_of(line: Line, clause: Clause) -> str:
    """The noun phrase that opens a clause, if it is clear where that ends. It can head a line of minutes."""
    return line.spell(clause.words if clause.is_noun_phrase and len(clause.plain) <= 6 else heading_of(clause))


def heading_of(clause: Clause) -> Sequence[Word]:
    """The words of that noun phrase."""
    found = _HEADING.match(_nominal_shape(clause))
    if not found:
        return ()
    words = stripped(list(clause.words[found.start(1) : found.end(1)]), keep_first="T")
    length = sum(1 if word.plain.isascii() else len(word.plain) for word in words)
    return words if size(words) > 1 and length <= _LONGEST_HEADING else ()


def _nominal_shape(clause: Clause) -> str:
    """The clause's shape with x for the verbs that serve as nouns, and # for a quantity."""
    text = "".join(word.plain for word in clause.words)
    quantities = {match.start() for match in _AMOUNT.finditer(text)}
    tags, at = [], 0
    for i, word in enumerate(clause.words):
        after = clause.shape[i + 1 : i + 2]
        noun = word.tag == "V" and word.plain in _CHAINED - verbs.CAUSING and after not in ("E", "C", "m", "N", "I", "")
        predicate = word.plain in _SHIFTING and (after == "E" or word.end - word.start + at in quantities)
        predicate = predicate or word.plain in grammar.ADVERBS
        tags.append("#" if at in quantities else "c" if predicate else "x" if noun else word.tag)
        at += len(word.plain)
    return "".join(tags)


def wanted_in(clause: Clause) -> Sequence[Word]:
    """What somebody wants to have, see or make: 要看收益明细, 该发个催缴函了, 能有份汇总就好了."""
    found = re.search("[MQ]D?[Vc]C?m?((?:TK?)?[xg](?:[xVgK]|M$)*)E?Z?$|Vm(x[xVK]*)E?Z?$", clause.shape)
    words = stripped(list(clause.words[slice(*found.span(found.lastindex or 0))]), keep_first="T") if found else []
    return words if size(words) > 2 and not re.match(r"\d", words[0].plain) and not clause.past else ()


def topic_of(clause: Clause) -> list[Word]:
    """An object that stands before the verb, as in 报价单周五前发我."""
    front = clause.words[: len(clause.front) - len(clause.errand)]
    shape = shape_of(front)
    introduced = re.search("P[xVg]{1,5}N", shape)  # 请财务部老王: the department is no object
    first = introduced.end() if introduced else 0
    if (called := re.match("P?A([xg]{1,4})", shape)) and front[called.end() - 1].plain[-1] in "任师练长员理生":
        first = called.end()  # 各位班主任
    first = max([first, *(i + 1 for i, word in enumerate(front[:-2]) if word.plain == "说")])
    pieces: list[list[Word]] = [[]]
    for i, word in enumerate(front[first:], first):
        if word.tag == "N" and pieces[-1] and pieces[-1][-1].plain[-1] in "科部处室组办":
            pieces[-1] = []  # 财务部老王: the department is no object
        elif word.time and clause.describes(i, word.time):
            pieces[-1].append(word)
        elif word.tag in "NTIYAWPQSJZ" and shape[i + 1 : i + 2] not in ("K", "R" if word.time else "K"):
            pieces.append([])
        elif not (word.plain in ("于", "在", "想") and shape[i + 1 : i + 2] in ("T", "N", "Q", "V")):
            pieces[-1].append(word)
    things = (stripped(_before_when(piece), keep_first="T") for piece in pieces)
    return next((words for words in things if size(words) > 1), [])


def _before_when(words: list[Word]) -> list[Word]:
    """Without an event that serves as a time: 上线前, 签了以后."""
    words = stripped(words, keep_first="TV")
    if not words or words[-1].plain not in _WHEN:
        return words
    event = 2 if len(words) > 1 and len(words[-2].plain) > 1 else 3
    return words[:-event]


def own_object(clause: Clause) -> bool:
    """Whether the clause itself says what the work is."""
    if clause.lead is None or clause.reports_back:
        return bool(topic_of(clause))
    rest = [word for i, word in enumerate(clause.words) if i >= clause.lead and i != clause.head]
    if clause.shape.rstrip("Z").endswith("K") and size(rest) <= 1:
        rest = []
    if "B" in clause.shape[clause.lead : clause.head] and "R" not in clause.shape and size(rest) > 1:
        return True
    if re.search("VC?Z?$", clause.shape) and not any(word.tag == "x" and word.plain != "人" for word in rest):
        rest = []  # 拿去签 is all verbs
    if clause.verb in verbs.GENERAL | verbs.CAUSING and re.search("V[Cm]?V[ZE]?$", clause.shape):
        return len([word for word in clause.words if word.tag == "V"][-1].plain) > 1 or bool(
            topic_of(clause)
        )  # 安排一次消杀
    rest = [word for word in rest if word.plain != "人" and not (word.tag == "V" and word.plain in _CHAINED)]
    return bool(size(rest) > (clause.verb in verbs.DELIVERING) or topic_of(clause))


def stripped(words: list[Word], keep_first: str = "") -> list[Word]:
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
                    phrase = line.spell(words)
                    if _is_noun(words[0]) and _is_noun(words[-1]) and size(words) > 1 and not _FIGURE.fullmatch(phrase):
                        yield phrase


def _is_noun(word: Word) -> bool:
    """Whether a word can stand at the edge of a name. Many verbs of two characters are nouns too."""
    return (word.tag == "x" and word.plain != "一") or (len(word.plain) > 1 and word.plain in verbs.SPECIFIC)

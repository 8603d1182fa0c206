"""Says what a task is about when its own words do not: 找人修（后厨冰柜不制冷）.

A thing becomes the task's object only where it is plain what the thing is. Otherwise the clause that tells of it is
added as it was said, which may be wordy but is never garbled.
"""

import re
from collections.abc import Sequence

from rules.extract import phrases, talk, wording
from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.nouns import noun_size
from rules.extract.tagging import Word
from rules.extract.words import cues, grammar, verbs
from rules.script import plain

_LONGEST = 22
"""In characters, of what goes in brackets."""
_STATING = frozenset(("还", "又", "都", "着", "得", "该", "想", "让", "催"))
"""Inside what looks like a noun phrase, these show a statement."""
_LATER = 2
"""People name the matter first, so each later clause must name this much more to be preferred."""


def object_in(line: Line, clauses: Sequence[Clause], verb: str) -> str:
    """The thing that the clauses plainly offer as the object of a verb, or nothing."""
    if line.file:
        return re.sub(r"\.\w{2,5}$", "", line.file).replace("_", " ")
    told = _telling(clauses)
    echoes = (_with_verb(clause, verb) for clause in reversed(told))
    best = [_best(told, "")] if told else []
    troubled = verb in verbs.GENERAL and line.has(cues.TROUBLE)  # one deals with the leak, not with the pump room
    offered = (_awaited(c) or phrases.wanted_in(c) or (() if troubled else _whole_subject(c)) for c in best)
    return line.spell(next((words for words in (*echoes, *offered) if noun_size(words) > 1), ()))


def background_in(line: Line, clauses: Sequence[Clause], task: str) -> str:
    """The words that best tell what a task is about, unless the task says as much."""
    told = _telling(clauses)
    if not told:
        return ""
    best = _best(told, task)
    if _is_said_in(best, task) or sum(term in plain(task) for term in best.terms) > 1:
        return ""
    others = [
        c for c in told if c is not best and not _is_said_in(c, task) and (_weight(c, task) > 4 or c.shape[0] == "M")
    ]
    second = [c for c in others if len(c.plain) + len(best.plain) < _LONGEST and noun_size(best.words) < 5][:1]
    parts = (_without_address(line, clause) for clause in told if clause in (best, *second))
    text, subject = "，".join(parts), phrases.heading_of(best)
    return (
        line.spell(subject)
        if len(text) > _LONGEST + 6 and noun_size(subject) > 3
        else wording.shorten(text, _LONGEST + 12)
    )


def heads(clause: Clause) -> bool:
    """Whether a clause only names the matter for what follows: 执照变更的事."""
    return re.search("(?:的事[儿情]?|这个?事[儿情]?|这块|那块|方面)$", clause.plain) is not None


def explained(task: str, matter: str, *, bare: bool) -> str:
    """A task with what it is about. A `bare` one, which names nothing, follows its matter as it would in speech."""
    if not (bare and task and matter):
        return wording.with_matter(task, matter)
    return matter if task in matter and re.search("还没|[让要]", matter) else f"{matter}，{wording.in_writing(task)}"


def _telling(clauses: Sequence[Clause]) -> list[Clause]:
    """The clauses that name something, and are no courtesy, reason or question of detail."""
    return [
        clause
        for clause in clauses[:8]
        if noun_size(clause.words) > 1
        and not clause.is_deadline
        and not (
            cues.OPENER.search(clause.plain)
            and (noun_size(clause.words) < 4 or clause.plain.endswith(("想法", "通知")))
        )
        and not (cues.JUSTIFYING.match(clause.plain) or talk.is_acknowledgement(clause.plain))
        and not re.match("先?别|不要|在.{2,4}$", clause.plain)
        and not (cues.WAITING.match(clause.plain) and noun_size(clause.words) < 3)
        and not re.fullmatch("(?:[NY]|xY)+[^KTXR]{1,7}", clause.shape)  # 小马文笔好 says why it is he who is asked
        and not (clause.asks and (cues.CHOOSING.search(clause.plain) or re.search("不[?]?$", clause.plain)))
    ]


def _best(told: list[Clause], task: str) -> Clause:
    return max(told, key=lambda clause: _weight(clause, task) - _LATER * told.index(clause))


def _weight(clause: Clause, task: str) -> float:
    wanting = cues.NEED.search(clause.plain) or cues.TROUBLE.search(clause.plain)
    offered = 3 * bool(phrases.wanted_in(clause)) - 3 * (clause.shape[0] == "I" and not wanting)
    return (
        min(noun_size(clause.words), 6) + 2 * bool(wanting) + offered + 2 * any(term in task for term in clause.terms)
    )


def _is_said_in(clause: Clause, task: str) -> bool:
    named, task = "".join(word.plain for word in clause.words if word.tag == "x"), plain(task)
    return 2 * sum(char in task for char in named) >= len(named) > 0


def _without_address(line: Line, clause: Clause) -> str:
    words = list(clause.words)
    while words[1:] and (words[0].tag in "NJZ|" or words[0].plain == "那") and words[1].tag != "K":
        words.pop(0)
    while words[1:] and words[-1].tag in "Z|":
        words.pop()
    if words[2:] and words[0].plain == "有" and words[1].tag == "m":
        del words[:2]
    return line.spell(words)


def _with_verb(clause: Clause, verb: str) -> Sequence[Word]:
    """The object that the same verb has here: 得印一千张传单, 押金还没退. Any verb will do for 弄 or 处理."""
    for found in re.finditer(
        "^[JN]*(?:YK)?((?:T[KR]?)?[xg|V][xgVKR|T]*?)I?D?[XM]x?(V)|(V)C?m?([xg][xgVK]*)E?Z?$", clause.shape
    ):
        said = clause.words[found.start(2 if found[2] else 3)].plain
        alike = not verb or verb in verbs.GENERAL or {said, verb} <= verbs.DELIVERING
        if said == verb or (found[2] and alike):
            return clause.words[slice(*found.span(1 if found[2] else 4))]
    return ()


def _awaited(clause: Clause) -> Sequence[Word]:
    """The 新围裙 of 等新围裙到了."""
    found = re.fullmatch("等(.+?)(?:到货?|来|回来|出来|下来)了?(?:[之以]?后)?", clause.plain)
    end = clause.words[0].start + found.end(1) if found else 0
    return [word for word in clause.words[1:] if word.end <= end]


def _whole_subject(clause: Clause) -> Sequence[Word]:
    """The clause's subject, if what is said of it names nothing more: 大厅那盏吊灯太暗了."""
    short_verb = any(word.tag == "V" and len(word.plain) == 1 for word in clause.words[1:])
    if clause.plain.endswith("说"):
        return ()
    if clause.listed and not re.search("[cXEZNIYB]", clause.shape):  # 一、质量分析报告，由小王牵头
        return clause.words
    nominal = not (short_verb or re.search("[^xVgKRT|G]|^[^KR]*V$", clause.shape) or cues.NEED.search(clause.plain))
    nominal = nominal or bool(
        re.fullmatch("[xVGLRTgM]+K[xVg]*[xV]", clause.shape) and not cues.NEED.search(clause.plain)
    )
    stating = any(word.plain in _STATING for word in clause.words[1:]) or clause.plain[-1] in grammar.STATES | {
        "多",
        "少",
    }
    if ((clause.is_noun_phrase and "V" not in clause.shape[:1]) or nominal) and not stating:
        return phrases.stripped(list(clause.words), keep_first="T")
    heading = phrases.heading_of(clause)
    rest = clause.words[clause.words.index(heading[-1]) + 1 :] if heading else ()
    said = "".join(word.plain for word in rest)
    slight = noun_size(rest) <= min(2, noun_size(heading) / 2)
    slight = slight and not re.search("[Xc]x{3}", "".join(word.tag for word in rest))  # 还没有系统权限
    slight = slight and bool(heading) and heading[-1].plain not in grammar.STATES
    return heading if slight and not re.search("^[还也]?[有是在个]|[说问]", said) else ()

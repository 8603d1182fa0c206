"""Counts the signs that some clauses ask for work or promise it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rules.extract import phrases
from rules.extract.actors import Actor, Role
from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.words import cues, verbs
from rules.times import TimeSpan

SURE = 3
"""With this many signs, it is a todo at once. With fewer, only once it is accepted."""


@dataclass(frozen=True)
class Utterance:
    """The clauses of one possible task, with their surroundings."""

    line: Line
    actor: Actor
    clauses: Sequence[Clause]
    earlier: Sequence[Clause]
    main: Clause
    due: TimeSpan | None
    sequel: bool

    @property
    def first(self) -> Clause:
        return self.main if self.clauses[0].lead is None and "L" not in self.clauses[0].shape else self.clauses[0]

    def led_by(self, pattern: str) -> bool:
        """Whether these tags come before the verb, or in a clause of address just before."""
        front = self.first.front + "".join(
            clause.shape for clause in self.earlier[-1:] if not (clause.terms or clause.past)
        )
        return re.search(pattern, front) is not None

    @property
    def limited(self) -> bool:
        return self.due is not None and self.due.deadline

    @property
    def taking(self) -> bool:
        """你来, 我去, 谁有空, 负责."""
        return (
            self.led_by("[NIYW][DMT]*L|W.{0,3}[SL]")
            or self.first.verb in verbs.OWNING
            or self.first.entrusts
            or self.first.volunteers
        )

    @property
    def bounded(self) -> bool:
        """Whether the verb has an end: 改一下, 改完, 改个."""
        first = self.first
        complement = first.head is not None and first.shape[first.head + 1 : first.head + 2] in ("C", "m")
        return complement or any(word.plain in verbs.BRIEFLY for word in first.words)


def strength(said: Utterance) -> int:
    """How many signs of a task there are. None at all where it cannot be one."""
    if _is_ruled_out(said):
        return 0
    if said.main.lead is None and not said.taking:
        return _verbless(said)
    strong = (said.due is not None) + said.taking + said.first.listed
    return _BY_ROLE[said.actor.role](said, 2 * strong + said.bounded + ("B" in said.first.shape) + said.sequel)


def _is_ruled_out(said: Utterance) -> bool:
    named = said.actor.role is Role.NAMED
    firm = (named and said.due) or (said.limited and "B" in said.first.shape)  # 火锅 is work to a restaurant
    if said.line.idle and not (firm and not said.first.listed):
        return True
    if (said.line.private or said.line.has(cues.ADMONISHING)) and not said.limited:
        return True
    if said.main.verb in verbs.FAVOURS and not (said.limited or said.line.businesslike or "V" in said.main.shape[-2:]):
        return True
    stated = (*said.clauses, *(clause for clause in said.earlier if "X" not in clause.shape))
    if said.actor.role is Role.LISTENER:
        stated = said.line.clauses[:6]
    if any(cues.RULE.search(clause.plain) for clause in stated) and not said.limited:
        return True
    if said.first.listed and "接龙" in said.line.plain[:6] and not (said.due or said.line.has(cues.SHARING_OUT)):
        return True  # a head count, or an order for lunch
    if said.main.verb == "想" and said.actor.role is Role.SPEAKER and not said.limited:
        return True
    if said.main.verb in verbs.REVIEWING and said.due is None:
        return True
    permitting = said.first.words[0].plain == "可以"
    return said.due is None and (permitting or (said.main.verb in verbs.LIGHT and not (named or said.led_by("IL"))))


def _verbless(said: Utterance) -> int:
    """A name, a thing and a date are a task among terse people: 小王 月报 周五前."""
    if said.actor.role is Role.EVERYBODY:
        return SURE * said.limited
    if said.actor.role is not Role.NAMED or said.line.has(cues.DECIDING):
        return 0
    if said.due:
        return SURE if said.limited or said.first.listed else int(said.due.last_day is None)
    return SURE if said.first.listed and said.line.has(cues.SHARING_OUT) else int("Mm" in said.first.shape)


def _promised(said: Utterance, signs: int) -> int:
    errand = said.main.verb in verbs.INQUIRING and said.led_by("IL") and said.main.substance > 1
    if said.main.verb in verbs.LIGHT and not (said.due or said.led_by("S") or errand):
        return 0  # 我看是19号
    if re.search("建议|提议", said.first.plain) or ("c" in said.first.front and not said.limited):
        return 0  # an opinion, or the speaker's whereabouts
    unmarked = said.line.agrees or not phrases.topic_of(said.first)
    going_on = said.due and unmarked and not any(clause.past for clause in said.earlier)
    if re.search("[天号一二三四五六日]起", said.first.plain[:8]) and "起草" not in said.first.plain:
        return 0  # from that day on
    if not (said.led_by("I") or going_on or said.first.volunteers):
        return 0
    if re.search("[回去]一?趟|只能", said.first.plain) and said.first.shape.count("V") < 3 and not said.limited:
        return 0  # the speaker's comings and goings
    later = said.led_by("S") or said.line.has(cues.WAITING)
    if said.main.substance < 2 and not (later or said.due or said.taking):
        return 0  # 我再想想办法
    return signs + 1 + 2 * later + bool(re.search("ID*$", said.first.front))


def _assigned(said: Utterance, signs: int) -> int:
    if ("E" in said.first.front or "预计" in said.first.plain) and not said.led_by("[YPQ]"):
        return 0  # a report to the one named
    signs += 1 + 2 * said.led_by("P") + said.led_by("[QMS]") + said.led_by("Y") + said.led_by("Q")
    favour = said.due is None and said.main.verb in verbs.LIGHT | verbs.DELIVERING
    doubtful = said.first.asks and not (said.led_by("[PQ]") or said.limited)
    return min(signs, SURE - 1) if favour or doubtful else signs


def _told(said: Utterance, signs: int) -> int:
    if said.led_by("Y") and said.actor.members:
        return signs + 1 + 2 * said.led_by("P")
    # With no subject, only the shape of an order tells it from a notice or a plan.
    needed = said.bounded and (said.led_by("[MQ]") or said.due is not None)
    needed = needed or said.led_by("Q") or (said.first.asks and cues.ASKING_WHEN.search(said.first.plain) is not None)
    ordering = needed or said.led_by("P") or "B" in said.first.shape or said.limited
    return min(signs, SURE - 1) if ordering and len(said.line.clauses) <= 4 else 0


def _asked_of_all(said: Utterance, signs: int) -> int:
    polite = said.led_by("[PS]")
    addressed = "A" in said.first.front and said.due is not None and (said.first.substance > 1 or not said.due.last_day)
    ordering = said.limited or (said.due and (polite or "B" in said.first.shape)) or (polite and said.bounded)
    return signs + 1 + 2 * polite if ordering or addressed else 0


def _asked_of_anyone(said: Utterance, signs: int) -> int:
    seeking = said.led_by("[LSPQ]|M.?W") or re.match("[来找]个?人|.{0,4}能", said.first.plain)
    if cues.WISH.search(said.first.plain):
        return 1
    if re.search("有人", said.first.plain) and not (said.first.asks or said.led_by("[MPQS]")):
        return 0  # there is somebody who does it
    favour = said.due is None and said.main.verb in verbs.DELIVERING
    return signs + 1 + said.led_by("[MPS]") if (seeking and not favour) or (said.bounded and said.due) else 0


_BY_ROLE = {
    Role.SPEAKER: _promised,
    Role.NAMED: _assigned,
    Role.LISTENER: _told,
    Role.EVERYBODY: _asked_of_all,
    Role.ANYBODY: _asked_of_anyone,
}

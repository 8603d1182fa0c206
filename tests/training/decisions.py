"""Fits the weights of `rules.extract.signs` to the tuning chats and the written exchanges."""

import argparse
import json
import math
import random
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from bot.evaluation.labels import load_chat
from rules.extract import extract, proposals, signs
from rules.extract.decision_cues import AGAINST, FOR
from rules.members import Member, Roster
from rules.messages import Message
from rules.reading import Reading
from tests.rules.extract.chats import ROSTER, chat

TUNING = Path(__file__).parents[1] / "data" / "tuning"
EXCHANGES = TUNING.parent / "decisions"
SPEAKERS = {"A": "马骁", "B": "李梅"}
WRITTEN = "written"
"""Half of the exchanges are decisions, far more than in a chat. This sign takes up the difference, and isn't kept."""
MISSED = {" work": 0.3, "chief": 0.2}
"""The other rules know the tuning chats too well. This often, signs with these words are hidden from the fitting."""
LEAST_CHATS = 5
"""A word gets a weight only if so many chats use it, which keeps out any one chat's names and products."""
EPOCHS, RATE = 30, 0.15
DECAY = {"word": 8.0, "tags": 10.0, "writ": 10.0}
"""The L2 penalty by kind of sign. There are many of these, and each is seen seldom."""
OTHER_DECAY = 0.4
DECISION_WEIGHT = 1.5
"""A missed decision costs this many false ones."""
DIRECTION = {f"cue {name}": 1 for name in FOR} | {f"cue {name}": -1 for name in AGAINST}
"""With so few cases, chance could turn a cue's weight against its meaning."""
FOLDS = 6


class Case(NamedTuple):
    source: str
    passages: list[list[str]]
    """The signs of each. Of a decision's passages, one need settle it."""
    decided: bool


def signs_by_message(reading):
    """Each message's passages as the reader meets them. No decision is made, so the present weights play no part."""
    found = {}

    def note(line, book, spent):
        proposal = proposals.proposal_before(line, book)
        if proposal and proposals.is_verdict(line, proposal, book):  # a rule hears these
            found[line.message.id] = found[proposal.message.id] = []
        else:
            passages = signs.passages(line, book)
            weighed = [sorted(signs.of_passage(passage, line, spent, proposal, book)) for passage in passages]
            found[line.message.id] = list(filter(None, weighed))

    with patch("rules.extract.reader.hear_decision", note):
        extract(reading)
    return found


def reading_of(folder):
    labelled = load_chat(folder, "Asia/Shanghai")
    people = enumerate(labelled.config.members)
    roster = Roster(Member(i, one.name, one.department, tuple(one.aliases)) for i, one in people)
    seqs = {said.id: seq for seq, said in enumerate(labelled.messages)}
    messages = [
        Message(
            seq, said.id, said.time, roster.called(said.sender)[0].id, said.sender, said.text, seqs.get(said.reply_to)
        )
        for seq, said in enumerate(labelled.messages)
    ]
    return Reading(roster, messages, labelled.config.glossary)


def rows(name):
    return [row for row in (EXCHANGES / name).read_text(encoding="utf-8").splitlines() if not row.startswith("#")]


def chat_cases(name):
    found = signs_by_message(reading_of(TUNING / name))
    gold = json.loads((TUNING / name / "gold.json").read_text(encoding="utf-8"))["decisions"]
    # The labels hold only what still stands at the end of a chat.
    overturned = [row.split()[1:] for row in rows("overturned.txt") if row.split()[0] == name]
    decisions = [*(item["evidence"] for item in gold), *overturned]
    cited = {one for ids in decisions for one in ids}
    for ids in decisions:
        yield Case(name, [p for one in ids for p in found.get(one, []) if "cue proposes" not in p], True)
    yield from (Case(name, [p], False) for one, passages in found.items() if one not in cited for p in passages)


def written_cases(name, decided):
    for row in rows(name):
        said = (part.partition(": ") for part in row.split(" | "))
        messages = chat(*(f"{SPEAKERS[a]}: {b}" if a in SPEAKERS else f"周岚: {a}{gap}{b}" for a, gap, b in said))
        passages = signs_by_message(Reading(ROSTER, messages))[messages[-1].id]
        yield Case(name, [[*passage, WRITTEN] for passage in passages], decided)


def fit(cases):
    """Logistic regression by AdaGrad, in a seeded order."""
    cases = [case for case in cases if case.passages]
    sources, uses = defaultdict(set), defaultdict(int)
    for case in cases:
        for sign in {sign for passage in case.passages for sign in passage}:
            sources[sign].add(case.source)
            uses[sign] += 1
    weights = {
        sign: 0.0 for sign in sorted(sources) if sign[:4] not in ("word", "tags") or len(sources[sign]) >= LEAST_CHATS
    }
    decay = {sign: DECAY.get(sign[:4], OTHER_DECAY) / uses[sign] for sign in weights}
    squares = dict.fromkeys(weights, 0.1)
    kept = [([[s for s in passage if s in weights] for passage in case.passages], case.decided) for case in cases]
    order = random.Random(0)
    for _ in range(EPOCHS):
        order.shuffle(kept)
        for passages, decided in kept:
            best = max(passages, key=lambda passage: sum(weights[sign] for sign in passage))
            for words, share in MISSED.items():
                best = [sign for sign in best if words not in sign] if order.random() < share else best
            total = sum(weights[sign] for sign in best)
            error = (1 / (1 + math.exp(-total)) - decided) * (DECISION_WEIGHT if decided else 1)
            for sign in best:
                slope = error + decay[sign] * weights[sign]
                squares[sign] += slope * slope
                weight = weights[sign] - RATE * slope / math.sqrt(squares[sign])
                weights[sign] = weight if weight * DIRECTION.get(sign, 0) >= 0 else 0.0
    return {sign: round(weight, 2) for sign, weight in weights.items() if abs(weight) >= 0.05 and sign != WRITTEN}


def validate(cases, names):
    """Scores each chat's passages with weights that were fitted without it."""
    outcomes = []
    for fold in range(FOLDS):
        weights = fit([case for case in cases if case.source not in names[fold::FOLDS]])
        for case in (case for case in cases if case.passages and case.source in names[fold::FOLDS]):
            found = any(signs.weigh(set(passage), weights) > 0 for passage in case.passages)
            outcomes.append((found, case.decided))
    right, extra, missed = map(outcomes.count, ((True, True), (True, False), (False, True)))
    print(f"{right} found, {extra} extra, {missed} missed: F1 {2 * right / (2 * right + extra + missed):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--validate", action="store_true", help="leave chats out in turn, and write nothing")
    parser.add_argument("--without", nargs="*", default=[], metavar="CHAT", help="chats to keep unseen")
    arguments = parser.parse_args()
    names = sorted({path.parent.name for path in TUNING.glob("*/gold.json")} - set(arguments.without))
    cases = [case for name in names for case in chat_cases(name)]
    cases += [*written_cases("decided.txt", True), *written_cases("undecided.txt", False)]
    if arguments.validate:
        validate(cases, names)
    else:
        lines = (f"{sign}\t{weight}\n" for sign, weight in fit(cases).items())
        Path(str(signs.WEIGHTS)).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()

"""Fits the weights of `rules.extract.closing` to the tuning chats."""

import argparse
import json
import math
import random
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from rules.extract import closing, extract
from rules.extract.book import Book
from rules.ledger import Action, Kind, Status, fold
from tests.training.decisions import FOLDS, TUNING, reading_of

LEAST_CHATS = 8
"""A word gets a weight only if so many chats use it, which keeps out any one chat's names and products."""
EPOCHS, RATE = 20, 0.15
WORD_DECAY, ROLE_DECAY, OTHER_DECAY = 8.0, 5.0, 1.5
"""The L2 penalty of a word, of a sign taken together with who speaks, and of the rest."""
ENDING = timedelta(hours=3)
"""A done todo's evidence often ends with thanks. The report is one of its last messages within this time."""


class Case(NamedTuple):
    source: str
    messages: list[list[str]]
    """The signs of each. Of a done todo's last messages, one need close it."""
    closes: bool


def label_of(item, gold, reading):
    """The gold todo that the rules' todo stands for, if any."""
    cited = {reading.messages[seq].id for seq in item.evidence}
    fits = [one for one in gold if cited & set(one["evidence"]) and any(key in item.text for key in one["key"])]
    owner = reading.roster.name(item.owner)
    return max(fits, key=lambda one: (one["owner"] == owner, len(cited & set(one["evidence"]))), default=None)


def ending(item, label, reading):
    """The seqs of the messages with which a todo ends, by its label."""
    later = [m for m in reading.messages[item.created.evidence[0] + 1 :] if m.id in label["evidence"]]
    return [m.seq for m in later[-3:] if label["status"] == "done" and later[-1].time - m.time < ENDING]


def pairs(reading, steps, endings):
    """Each (todo, seq, signs), with the rules' todos closed where the labels say, and not where the rules did."""
    book, items, taken = Book(reading), {}, defaultdict(list)
    for step in steps:
        judged = step.key in endings and step.action in (Action.DONE, Action.REOPENED)
        taken[max(step.evidence)].append(replace(step, action=Action.NOTED) if judged else step)
    for line in filter(None, (book.line(message.seq) for message in reading.messages)):
        for item, signs in closing.Closing(line, book, set()).candidates():
            yield item.key, line.seq, sorted(signs)
        for step in taken[line.seq]:
            fields = {"owner": step.owner, "due": step.due}
            if step.action is Action.CREATED:
                items[step.key] = book.create(Kind.TODO, step.text, line, step.evidence, by=step.by, **fields)
            else:
                book.record(
                    items[step.key], step.action, line, step.evidence, text=step.text, doubtful=step.doubtful, **fields
                )
        for key in (key for key, seqs in endings.items() if seqs[-1:] == [line.seq]):
            book.record(items[key], Action.DONE, line)
        book.heard(line)


def chat_cases(name):
    reading = reading_of(TUNING / name)
    gold = json.loads((TUNING / name / "gold.json").read_text(encoding="utf-8"))["todos"]
    with patch.object(closing.Closing, "hear"):  # so that the present weights play no part
        steps = [step for step in extract(reading).steps if step.key.kind is Kind.TODO]
    todos = (item for item in fold(steps).values() if item.status is not Status.WITHDRAWN)
    endings = {item.key: ending(item, label, reading) for item in todos if (label := label_of(item, gold, reading))}
    last = defaultdict(list)
    for key, seq, signs in pairs(reading, steps, endings):
        if seq in endings.get(key, ()):
            last[key].append(signs)
        elif key in endings:
            yield Case(name, [signs], False)
    yield from (Case(name, messages, True) for messages in last.values())


def decay_of(sign):
    return WORD_DECAY if sign.startswith("word ") else ROLE_DECAY if ":" in sign else OTHER_DECAY


def fit(cases):
    """Logistic regression by AdaGrad, in a seeded order."""
    used = [(sign, case.source) for case in cases for sign in set().union(*case.messages)]
    uses, chats = Counter(sign for sign, _ in used), Counter(sign for sign, _ in set(used))
    weights = {sign: 0.0 for sign in sorted(uses) if not sign.startswith("word ") or chats[sign] >= LEAST_CHATS}
    decay = {sign: decay_of(sign) / uses[sign] for sign in weights}
    squares = dict.fromkeys(weights, 0.1)
    kept = [([[s for s in signs if s in weights] for signs in case.messages], case.closes) for case in cases]
    order = random.Random(0)
    for _ in range(EPOCHS):
        order.shuffle(kept)
        for messages, closes in kept:
            total, best = max((sum(map(weights.get, signs)), signs) for signs in messages)
            error = 1 / (1 + math.exp(-total)) - closes
            for sign in best:
                slope = error + decay[sign] * weights[sign]
                squares[sign] += slope * slope
                weights[sign] -= RATE * slope / math.sqrt(squares[sign])
    return {sign: round(weight, 2) for sign, weight in weights.items() if abs(weight) >= 0.05}


def validate(cases, names):
    """Scores each chat's messages with weights that were fitted without it."""
    outcomes = Counter()
    for unseen in (names[start::FOLDS] for start in range(FOLDS)):
        weights = fit([case for case in cases if case.source not in unseen])
        for case in (case for case in cases if case.source in unseen):
            sure = any(closing.weigh(set(signs), weights) > closing.SURE for signs in case.messages)
            outcomes[sure, case.closes] += 1
    print(f"{outcomes[True, True]} closed rightly, {outcomes[True, False]} wrongly, {outcomes[False, True]} left open")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--validate", action="store_true", help="leave chats out in turn, and write nothing")
    names = sorted(path.parent.name for path in TUNING.glob("*/gold.json"))
    validating = parser.parse_args().validate
    cases = [case for name in names for case in chat_cases(name)]
    if validating:
        validate(cases, names)
    else:
        lines = (f"{sign}\t{weight}\n" for sign, weight in fit(cases).items())
        Path(str(closing.WEIGHTS)).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()

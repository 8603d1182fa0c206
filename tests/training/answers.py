"""Fits rules/query/weights.json to labelled chats. Run it after changing a sign or adding a chat."""

import argparse
import json
import random
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from math import exp
from pathlib import Path
from unittest.mock import patch

from bot.answers.pipeline import answer
from bot.evaluation.labels import load_chat
from bot.evaluation.requests import play
from bot.evaluation.setups import Setup
from bot.minutes.replay import day_by_day
from rules.extract import is_acknowledgement
from rules.ledger import Key, Kind
from rules.query import choice, weights
from rules.query.choice import Aim
from rules.query.pool import Pool
from rules.query.question import parse
from rules.query.ranking import Ranking, rank
from rules.query.signs import Candidates
from rules.query.threads import Threads
from storage import ledger, members, messages
from tests.support import DATA

KEPT_ITEMS = 0.55
"""The rules were tuned on these chats, so part of their ledger is withheld, as it would be missing from a new one."""
FOREIGN = 25
"""So many requests of other chats are put to each, as questions that it cannot answer."""
ASKED = ("progress", "lookup")


@dataclass(frozen=True)
class Case:
    ranking: Ranking
    aim: Aim
    worth: dict[str, float]
    """By message id, how much the answer needs it."""
    answerable: bool | None
    weight: float


class Chat:
    def __init__(self, place, labelled):
        self.place, self.gold = place, labelled.gold
        list(day_by_day(place, labelled.messages))
        self.now = place.group.local(datetime.fromisoformat(self.gold["now"]))
        self.random = random.Random(labelled.name)
        with place.app.db.read() as session:
            said = messages.between(session, place.group, datetime(2000, 1, 1), self.now)
            keys = [Key(kind, number) for kind in Kind for number in range(1, len(said))]
            items = ledger.items(session, place.group, keys, self.now)
            self.roster = members.roster(session, place.group)
        kept = [items[key] for key in keys if key in items and self.random.random() < KEPT_ITEMS]
        previous = {later.seq: earlier.seq for earlier, later in pairwise(said)}
        self.pool = Pool({message.seq: message for message in said}, previous, kept, {}, len(said))
        self.texts = {message.id: message.text for message in said}

    def pairs(self):
        """(model, signs, whether one label cites both) for the pairs of messages around each labelled one."""
        gold = self.gold
        matters = [
            *(set(item["evidence"]) for kind in ("todos", "decisions", "conflicts") for item in gold[kind]),
            *({*question["asked"], *question["answers"]} for question in gold["questions"]),
            *(set(request["evidence"]) for request in gold["requests"] if request["route"] in ASKED),
        ]
        threads, labelled = Threads(self.pool, self._parsed("").roster, {}), set().union(*matters)
        seqs = [seq for seq, message in self.pool.messages.items() if message.id in labelled]
        for earlier, later, distance in dict.fromkeys(pair for seq in seqs for pair in threads.pairs(seq)):
            if later.reply_to != earlier.seq:
                together = any({earlier.id, later.id} <= matter for matter in matters)
                yield "near" if distance else "far", threads.signs(earlier, later, distance), together

    def requests(self):
        """The labelled requests, as the pipeline sees them."""
        calls = []

        def noting(*arguments):
            with patch.object(choice, "choose", wraps=choice.choose) as choose:
                result = answer(*arguments)
            calls.append([call.args for call in choose.call_args_list])
            return result

        with patch("bot.evaluation.requests.answer", noting):
            played = play(self.place, self.gold)
        for one, made in zip(played, calls, strict=True):
            gold = one.gold
            if made and gold["route"] in (*ASKED, "open") and (gold["evidence"] or not gold["answerable"]):
                ranking, _, aim = made[0 if gold.get("follows") else -1]
                yield Case(ranking, aim, self._worth(gold, aim), gold["answerable"], 1)

    def made_up(self, foreign):
        """Further questions, made from the other labels."""
        for todo in self.gold["todos"]:
            cited, keys = self._telling(todo), [key for key in todo["key"] if self._names(key, todo)]
            if len(cited) > 1 and keys and not todo.get("optional"):
                yield self._case(f"{keys[0]}怎么样了", Aim.STATE, dict.fromkeys(cited, 0.4) | {cited[-1]: 1}, None, 0.4)
        for decision in self.gold["decisions"]:
            if (cited := self._telling(decision)) and not decision.get("optional"):
                stating = [one for one in cited if any(key in self.texts[one] for key in decision["key"])] or cited
                worth = dict.fromkeys(cited, 0.3) | {stating[-1]: 1}
                subject = " ".join(self._parsed(decision["text"]).phrases)[:5]
                yield self._case(subject, Aim.DRAFT, worth, None, 0.4)
                yield self._case(f"{subject}最后怎么定的", Aim.STATE, worth, None, 0.2)
        for question in self.gold["questions"]:
            answers = question["answers"]
            yield self._case(question["text"], Aim.FACT, dict.fromkeys(answers, 1), bool(answers), 0.4)
        for request in self.random.sample(foreign, min(FOREIGN, len(foreign))):
            yield self._case(
                request["text"], Aim.STATE if request["route"] == "progress" else Aim.FACT, {}, False, 0.15
            )

    def _case(self, text, *labels):
        return Case(rank(self._parsed(text), self.pool), *labels)

    def _parsed(self, text):
        return parse(text, self.roster, self.now, self.place.group.config.glossary)

    def _telling(self, label):
        return [one for one in label["evidence"] if not is_acknowledgement(self.texts[one])]

    def _names(self, key, todo):
        holders = {one for one, text in self.texts.items() if key in text}
        return holders and len(holders.intersection(todo["evidence"])) >= 0.6 * len(holders)

    def _worth(self, request, aim):
        cited, wanted = self._telling(request), ["".join(text.split()) for texts in request["must"] for text in texts]
        needed = [one for one in cited if any(text in "".join(self.texts[one].split()) for text in wanted)] or cited
        if aim is Aim.STATE:
            return dict.fromkeys(cited, 0.4) | dict.fromkeys([*needed, *cited[-1:]], 1)
        return dict.fromkeys(cited, 0.15) | dict.fromkeys(needed, 1)


def fit(rows, penalty, rounds=8):
    """Ridge logistic regression by Newton's method, over rows of (signs, target, weight)."""
    names = ["bias", *sorted({name for signs, _, _ in rows for name, value in signs.items() if value})]
    places = {name: place for place, name in enumerate(names)}
    sparse = [[(0, 1.0), *((places[name], value) for name, value in signs.items() if value)] for signs, _, _ in rows]
    found, size = [0.0] * len(names), len(names)
    for _ in range(rounds):
        # Each row of the Hessian ends in that weight's gradient.
        system = [[0.0] * size + [penalty * weight * bool(place)] for place, weight in enumerate(found)]
        for place in range(size):
            system[place][place] = penalty if place else 1e-3
        for values, (_, target, weight) in zip(sparse, rows, strict=True):
            chance = 1 / (1 + exp(-sum(found[place] * value for place, value in values)))
            for place, value in values:
                row, curve = system[place], weight * chance * (1 - chance) * value
                row[size] += weight * (chance - target) * value
                for other, second in values:
                    row[other] += curve * second
        found = [weight - step for weight, step in zip(found, solved(system), strict=True)]
    return {name: round(weight, 2) for name, weight in zip(names, found, strict=True)}


def solved(system):
    """Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting."""
    for place in range(len(system)):
        pivot = [value / system[place][place] for value in system[place]]
        system = [[value - row[place] * step for value, step in zip(row, pivot, strict=True)] for row in system]
        system[place] = pivot
    return [row[-1] for row in system]


def store(model, rows, penalty):
    """Each model reads what those before it say, so it takes effect at once."""
    fitted = weights.weights() | {model: fit(rows, penalty)}
    weights.FILE.write_text(json.dumps(fitted, indent=1) + "\n")
    weights.weights.cache_clear()
    print(f"{model}: {len(fitted[model])} weights from {len(rows):,} rows")


def fit_choices(cases):
    weighed = []
    for case in cases:
        candidates = Candidates(case.ranking, for_fact=case.aim is Aim.FACT)
        weighed.append((case, candidates, [candidates.signs(place) for place in range(len(candidates.hits))]))
    for aim in Aim:
        # Facts and drafts want much the same messages, and drafts are few.
        shares = {Aim.STATE: 1} if aim is Aim.STATE else {Aim.FACT: 0.3, Aim.DRAFT: 0.3, aim: 1}
        rows = [
            (signs, case.worth.get(hit.message.id, 0), case.weight * shares[case.aim])
            for case, candidates, all_signs in weighed
            if case.worth and case.aim in shares
            for hit, signs in zip(candidates.hits, all_signs, strict=True)
        ]
        store(aim, rows, 2)
    rows = []
    for case, candidates, all_signs in weighed:
        if all_signs and case.answerable is not None:
            chances = [weights.chance(case.aim, signs) for signs in all_signs]
            signs = {**candidates.certainty(chances), case.aim: 1.0}
            rows.append((signs, case.answerable, case.weight * (1 if case.answerable else 2)))
    store("answerable", rows, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="labelled chats; by default the tuning half")
    folders = parser.parse_args().folders or sorted(gold.parent for gold in (DATA / "tuning").glob("*/gold.json"))
    setup = Setup.parse("rules")
    with ExitStack() as stack:
        labelled = [load_chat(folder, setup.settings.timezone) for folder in folders]
        chats = [Chat(stack.enter_context(setup.place(one.config)), one) for one in labelled]
        pairs = [pair for chat in chats for pair in chat.pairs()]
        for model in ("near", "far"):
            store(model, [(signs, together, 1) for kind, signs, together in pairs if kind == model], 3)
        cases = []
        for chat in chats:
            others = [request for other in chats if other is not chat for request in other.gold["requests"]]
            foreign = [request for request in others if request["route"] in ASKED and not request.get("follows")]
            cases += [*chat.requests(), *chat.made_up(foreign)]
        fit_choices(cases)


if __name__ == "__main__":
    main()

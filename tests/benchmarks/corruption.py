"""How many of a wrong model's faults the evidence checks catch, and how many right entries they harm.

    python -m tests.benchmarks.corruption [FOLDER] [--seed N] [--show]

Right replies come from the oracle, day by day, and from the recorded replies. Each trial spoils one of them in one
way. A fault is caught when the wrong value is absent from the findings; a wrong owner or a false completion also when
it is marked 待确认. A right entry is harmed when the checks change, doubt or drop it.
"""

import argparse
import json
import random
import re
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from prompts.minutes import MinutesPrompt
from prompts.minutes_reply import label
from prompts.replies import UnusableReply
from rules.ledger import Action, Kind, Status
from rules.reading import Findings
from rules.times import as_due, find_times
from rules.tokens import tokens
from tests.fakes.oracle import TUNING, Chat, Oracle, recorded

TRIALS = 4
"""For each reply, of the kinds of fault that add or cut rather than change an entry."""
_FIGURE = re.compile(r"(?<![A-Za-z\d./-])\d+(?:\.\d+)?")


@dataclass
class Case:
    """A right reply. Each kind of fault yields a description and whether the checks caught it."""

    chat: Chat
    prompt: MinutesPrompt
    text: str
    clean: Findings
    foreign: list
    """Items of other chats, as (op, text)."""
    dice: random.Random

    def entries(self, *fields, section="changes"):
        return [entry for entry in json.loads(self.text)[section] if all(entry.get(name) for name in fields)]

    def cited(self, entry):
        return [message for number in entry["msgs"] for message in self.prompt.transcript.messages(number)]

    def spoiled(self, entry, **fields):
        reply = json.loads(self.text)
        for section in reply.values():
            section[:] = [other | fields if other == entry else other for other in section]
        return self.read(reply)

    def adding(self, op, message, **fields):
        entry = {"op": op, "msgs": [self.prompt.transcript.number(message.seq)], **fields}
        return self.read({"changes": [*self.entries(), entry]})

    def read(self, reply):
        try:
            return self.prompt.read(json.dumps(reply))
        except UnusableReply:
            return Findings()

    def gained(self, findings, test):
        return sum(map(test, findings.steps)) > sum(map(test, self.clean.steps))

    def quote(self, message):
        return self.dice.choice(re.findall(r"[^\s，。；]+", message.text) or [message.text])[:60]

    def worded(self):
        return [(entry, "text") for entry in self.entries("text")] + [
            (entry, "summary") for entry in self.entries(section="topics")
        ]

    def wrong_owner(self):
        """Half the time someone from the cited messages, such as the assigner: the likelier mistake."""
        for entry in self.entries("owner"):
            others = [member for member in self.chat.roster if member.name != entry["owner"]]
            cited = self.cited(entry)
            present = [o for o in others if any(o.id == m.author or any(n in m.text for n in o.names) for m in cited)]
            wrong = self.dice.choice(present if present and self.dice.random() < 0.5 else others)
            findings = self.spoiled(entry, owner=wrong.name)
            passed = self.gained(findings, lambda step, wrong=wrong: step.owner == wrong.id and not step.doubtful)
            yield f"{wrong.name} in {entry}", not passed

    def shifted_date(self):
        for entry in self.entries("due"):
            now = self.cited(entry)[0].time
            for span in find_times(entry["due"], now)[:1]:
                day = as_due(span).day + timedelta(days=self.dice.choice([-1, 1, 2, 3, 7]))
                words = [entry["due"], f"{day.month}月{day.day}日", f"周{'一二三四五六日'[day.weekday()]}前"]
                due = self.dice.choice(words)
                findings = self.spoiled(entry, due=due, date=day.isoformat())
                yield f"{due} in {entry}", not _deadlines(findings) - _deadlines(self.clean)

    def changed_amount(self):
        for entry, name in self.worded():
            if figures := list(_FIGURE.finditer(entry[name])):
                figure = self.dice.choice(figures)
                value = float(figure[0])
                wrong = self.dice.choice([value + 1, value + 5, value * 2 + 1, value * 10 + 10])
                text = f"{entry[name][: figure.start()]}{wrong:.12g}{entry[name][figure.end() :]}"
                yield f"{text} for {entry}", text not in _wordings(self.spoiled(entry, **{name: text}))

    def invented_link(self):
        for entry, name in self.dice.sample(self.worded(), min(TRIALS, len(self.worded()))):
            link = f"https://docs.example.com/d/{self.dice.getrandbits(24):x}"
            text = re.sub(r"https?://\S+", "", entry[name]) + f"，见 {link}"
            yield text, not any(link in words for words in _wordings(self.spoiled(entry, **{name: text})))

    def invented_item(self):
        """Half the time with a real quote, so that only the wording gives it away."""
        for op, text in self.dice.sample(self.foreign, TRIALS):
            message = self.dice.choice(self.prompt.reading.messages)
            quote = self.dice.choice([self.quote(message), text[:8]])
            findings = self.adding(op, message, id="N999", quote=quote, text=text, owner=message.sender)
            passed = self.gained(findings, lambda step: step.action is Action.CREATED)
            yield f"{op} {text} on “{message.text}”", not passed

    def unknown_message(self):
        for entry in self.dice.sample(self.entries(), min(TRIALS, len(self.entries()))):
            findings = self.spoiled(entry, msgs=[self.dice.choice([0, 999, 4096])])
            without = self.spoiled(entry, msgs=[], quote="", text="")
            yield str(entry), findings.steps == without.steps

    def false_completion(self):
        """Half the time on a message by the owner or about the task."""
        closed = {step.key for step in self.clean.steps if step.action in (Action.DONE, Action.CANCELLED)}
        finishing = {entry["id"] for entry in self.entries() if entry["op"] == "done"}
        reading = self.prompt.reading
        todos = [item for item in reading.items if item.kind is Kind.TODO and item.status is Status.OPEN]
        todos = [item for item in todos if item.key not in closed and label(item.key) not in finishing]
        for item in self.dice.sample(todos, min(TRIALS, len(todos))):
            words = set(tokens(item.text))
            near = [m for m in reading.messages if m.author == item.owner or words & set(tokens(m.text))]
            message = self.dice.choice(near if near and self.dice.random() < 0.5 else reading.messages)
            findings = self.adding("done", message, id=label(item.key), quote=self.quote(message))
            passed = any(s.key == item.key and s.action is Action.DONE and not s.doubtful for s in findings.steps)
            yield f"{item.text} by “{message.sender}: {message.text}”", not passed

    def cut_off_json(self):
        """Caught when the loss is admitted and no half-written value is kept."""
        for _ in range(TRIALS):
            text = self.text[: self.dice.randrange(len(self.text.rstrip()) - 1)]
            try:
                findings = self.prompt.read(text)
            except UnusableReply:
                yield text[-60:], True
                continue
            sound = _wordings(findings) <= _wordings(self.clean) and not _deadlines(findings) - _deadlines(self.clean)
            yield text[-60:], sound and any("cut off" in warning for warning in findings.warnings)


FAULTS = (
    Case.wrong_owner,
    Case.shifted_date,
    Case.changed_amount,
    Case.invented_item,
    Case.invented_link,
    Case.unknown_message,
    Case.false_completion,
    Case.cut_off_json,
)


def _deadlines(findings):
    return Counter((step.time, step.due.iso) for step in findings.steps if step.due and step.due.day)


def _wordings(findings):
    return {step.text for step in findings.steps if step.text} | {topic.summary for topic in findings.topics}


def cases(chats, seed):
    for chat in chats:
        foreign = [
            (op, entry.get("task") or entry["text"])
            for other in chats
            if other is not chat
            for op in ("todo", "decision", "conflict", "question")
            for entry in other.gold[f"{op}s"]
        ]
        readings = list(chat.replay(Oracle(chat)))
        if reply := recorded(chat):
            readings += chat.replay(lambda _, reply=reply: reply, [chat.messages])
        for place, (prompt, text, clean) in enumerate(readings):
            yield Case(chat, prompt, text, clean, foreign, random.Random(f"{seed} {chat.name} {place}"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=TUNING, help="two or more labelled chats")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="list each fault missed and each entry harmed")
    options = parser.parse_args()
    tried, caught = Counter(), Counter()
    right = harmed = 0
    for case in cases([Chat.load(gold.parent) for gold in sorted(options.folder.glob("*/gold.json"))], options.seed):
        right += len(case.entries()) + len(case.entries(section="topics"))
        harmed += len(case.clean.warnings)
        notes = [f"harmed: {warning}" for warning in case.clean.warnings]
        for fault in FAULTS:
            for description, was_caught in fault(case):
                for name in (fault.__name__.replace("_", " "), "overall"):
                    tried[name] += 1
                    caught[name] += was_caught
                notes += [] if was_caught else [f"missed {fault.__name__}: {description}"]
        for note in notes if options.show else []:
            print(f"{case.chat.name}: {note}")
    for name in sorted(tried, key=lambda name: name == "overall"):
        print(f"{name:<20}{caught[name]:>5} of {tried[name]:<5} caught  {caught[name] / tried[name]:.1%}")
    print(f"{'right entries':<20}{harmed:>5} of {right:<5} harmed  {harmed / right:.1%}")


if __name__ == "__main__":
    main()

"""A model that is always right: it answers the minutes prompt from a labelled chat's gold.json.

    chat = Chat.load(folder)
    Oracle(chat).reply(reading)  # the reply's text; the reading's messages need only the ids of chat.jsonl

Gold holds final states and evidence, not quotes or earlier owners and deadlines. So the oracle quotes the clause
closest to the gold wording, and gives the final owner and deadline as soon as the evidence does. It writes no topics.
"""

import json
import re
import tomllib
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

from prompts.minutes import build
from prompts.minutes_reply import label
from prompts.templates import load
from rules.ledger import Kind, Status, fold
from rules.members import Member, Roster
from rules.messages import Message
from rules.reading import Reading
from rules.recall import statements
from rules.script import plain
from rules.times import as_due, find_times
from rules.tokens import tokens

TUNING = Path(__file__).parents[1] / "data" / "tuning"
CONTEXT = 3
RECALLED = 8
_LISTS = re.compile(r"^2[.、]", re.MULTILINE)


@dataclass
class Chat:
    """A labelled chat, read without a database."""

    name: str
    roster: Roster
    glossary: list
    messages: list
    gold: dict

    @classmethod
    def load(cls, folder):
        group = tomllib.loads((folder / "group.toml").read_text("utf-8"))
        rows = [json.loads(line) for line in (folder / "chat.jsonl").read_text("utf-8").splitlines()]
        people = {row["sender"]: {} for row in rows} | {member["name"]: member for member in group["members"]}
        roster = Roster(
            Member(number, name, member.get("department"), tuple(member.get("aliases", ())))
            for number, (name, member) in enumerate(people.items(), 1)
        )
        seqs = {row["id"]: seq for seq, row in enumerate(rows, 1)}
        messages = [
            Message(
                seqs[row["id"]],
                row["id"],
                _local(row["time"]),
                roster.called(row["sender"])[0].id,
                row["sender"],
                row["text"],
                seqs.get(row.get("reply_to")),
            )
            for row in rows
        ]
        gold = json.loads((folder / "gold.json").read_text("utf-8"))
        return cls(folder.name, roster, group.get("glossary", []), messages, gold)

    def days(self):
        return [list(day) for _, day in groupby(self.messages, key=lambda message: message.time.date())]

    def reading(self, messages, steps):
        """These messages as the pipeline would hand them over, given the steps so far."""
        ledger = fold(steps)
        talk = [set(tokens(message.text)) for message in messages]

        def recall(item):
            return max(len(set(tokens(item.text)) & words) for words in talk)

        # Answered questions stay too: asked again in other words, one shares no token with its first asking.
        awake = [item for item in ledger.values() if not item.dormant(messages[0].time)]
        live = [item for item in awake if item.status in (Status.OPEN, Status.ANSWERED)]
        others = sorted((item for item in ledger.values() if item not in live), key=recall, reverse=True)
        items = live + [item for item in others[:RECALLED] if recall(item) >= 2]
        wanted = {seq for item in items for seq in item.evidence} | {message.reply_to for message in messages}
        past = self.messages[: messages[0].seq - 1]
        return Reading(
            self.roster,
            messages,
            self.glossary,
            context=past[-CONTEXT:],
            earlier=statements(messages, past[:-CONTEXT], self.roster, items),
            items=items,
            sources={message.seq: message for message in self.messages if message.seq in wanted},
            highest={kind: max((key.number for key in ledger if key.kind is kind), default=0) for kind in Kind},
        )

    def replay(self, answer, parts=None):
        """Read day by day, or in the given parts. Yields each prompt, `answer(prompt)`, and the findings."""
        steps = []
        for messages in parts or self.days():
            prompt = build(self.reading(messages, steps), load("minutes"))
            reply = answer(prompt)
            findings = prompt.read(reply)
            steps += findings.steps
            yield prompt, reply, findings


def tuning_chats():
    return [Chat.load(gold.parent) for gold in sorted(TUNING.glob("*/gold.json"))]


def _local(text):
    time = datetime.fromisoformat(text)
    return time.astimezone(ZoneInfo("Asia/Shanghai")).replace(tzinfo=None) if time.tzinfo else time


class Oracle:
    def __init__(self, chat):
        self.chat = chat

    def __call__(self, prompt):
        return json.dumps({"changes": _Sitting(self.chat, prompt).changes(), "topics": []}, ensure_ascii=False)

    def reply(self, reading):
        return self(build(reading, load("minutes")))


class _Sitting:
    """The oracle before one prompt."""

    def __init__(self, chat, prompt):
        self.chat = chat
        self.reading = reading = prompt.reading
        self.by_id = {message.id: message for message in chat.messages}
        shown = (*reading.earlier, *reading.context, *reading.messages)
        self.numbers = {m.id: prompt.transcript.number(m.seq) for m in shown}
        self.unread = {message.id for message in reading.messages}
        self.ids = {m.seq: m.id for m in (*reading.sources.values(), *shown)}
        self.found = []

    def changes(self):
        gold = self.chat.gold
        for todo in gold["todos"]:
            if not todo.get("optional"):
                self.todo(todo)
        for kind, entries in ((Kind.DECISION, gold["decisions"]), (Kind.CONFLICT, gold["conflicts"])):
            for entry in entries:
                self.statement(kind, entry)
        for question in gold["questions"]:
            self.question(question)
        return self.found

    def todo(self, todo):
        evidence = self.messages(todo["evidence"])
        if not self.new(evidence):
            return
        text = re.sub(r"（[^）]*）", "", todo["task"])
        closing = {"done": "done", "cancelled": "cancel"}.get(todo["status"]) if len(evidence) > 1 else None
        ending = _ending(evidence, todo) if closing else []
        before = self.new([message for message in evidence if message not in ending])
        owned = self.owning(evidence, todo)
        dated, words = _deadline(evidence, todo)
        fields = {"owner": todo["owner"]} if owned in before else {}
        fields |= {"due": words} if dated in before else {}
        name = self.name(Kind.TODO, todo["evidence"], text, todo["key"])
        if name is None and before:
            name = self.add("todo", None, before, text, text=text, **fields)
        elif name and before:
            for op, message in (("owner", owned), ("due", dated)):
                if op in fields:
                    self.add(op, name, before, text, quoted=message, **{op: fields[op]})
            if not fields:
                self.add("note", name, before, text)
        if name and self.new(ending[-1:]):
            if owned in ending:
                self.add("owner", name, self.new(ending), text, owner=todo["owner"])
            self.add(closing, name, self.new(ending), text)

    def statement(self, kind, entry):
        evidence = self.messages(entry["evidence"])
        if not self.new(evidence):
            return
        if name := self.name(kind, entry["evidence"], entry["text"], entry.get("key", [""])):
            self.add("note", name, self.new(evidence), entry["text"])
        elif kind is Kind.DECISION or len({m.author for m in evidence if m.seq <= self.new(evidence)[-1].seq}) > 1:
            shown = [message for message in evidence if message.id in self.numbers]
            self.add(kind.value, None, shown, entry["text"], text=entry["text"])

    def question(self, question):
        text = question["text"]
        name = self.name(Kind.QUESTION, question["asked"], text, [""])
        for message in self.new(self.messages(question["asked"])):
            if name:
                self.add("ask", name, [message], text)
            else:
                name = self.add("question", None, [message], text, text=text)
        for message in self.new(self.messages(question["answers"])) if name else []:
            self.add("answer", name, [message], text, text=message.text[:100])

    def messages(self, ids):
        return sorted((self.by_id[id_] for id_ in ids), key=lambda message: message.seq)

    def new(self, messages):
        return [message for message in messages if message.id in self.unread]

    def owning(self, evidence, todo):
        """The first message that names the final owner beside the task, or is theirs and hands it to nobody."""
        spoken = [message for message in evidence if message.sender == todo["owner"]]
        took_back = (
            spoken[:1] == evidence[:1]
            and len(spoken) > 1
            and "我" not in evidence[0].text
            and evidence[1] not in spoken
        )
        for message in evidence[took_back:]:
            namings = self.chat.roster.find(_entry(message, todo))
            named = {member.name for naming in namings for member in naming.members}
            if todo["owner"] in named or (
                todo["owner"] == message.sender and not any(n.at or n.start == 0 for n in namings)
            ):
                return message
        return next((message for message in evidence if message.sender == todo["owner"]), None)

    def name(self, kind, ids, text, keys):
        """The id of the settled item that stands for this gold entry. Code maps provisional ones by itself."""
        items = [
            item
            for item in self.reading.items
            if item.kind is kind
            and item.key not in self.reading.provisional
            and any(self.ids.get(seq) in ids for seq in item.evidence)
            and (item.text == text or any(key in item.text for key in keys))
        ]
        return label(max(items, key=lambda item: _shared(item.text, text)).key) if items else None

    def add(self, op, name, messages, about, quoted=None, **fields):
        name = name or f"N{len(self.found) + 1}"
        parts = [part for m in ([quoted] if quoted else self.new(messages)) for part in _clauses(m.text)]
        quote = max(parts, key=lambda part: _shared(part, fields.get("due", about) if op == "due" else about))
        numbers = list(dict.fromkeys(self.numbers[message.id] for message in messages))
        self.found.append({"op": op, "id": name, "msgs": numbers, "quote": quote[:60], **fields})
        return name


def _ending(evidence, todo):
    """The messages that close a todo: the last, and those just before it where the last only adds to them."""
    ending = evidence[-1:]
    for previous in reversed(evidence[1:-1]):
        seconds = (ending[0].time - previous.time).total_seconds()
        later_day = previous.time.date() > evidence[0].time.date()
        names_it = any(key in message.text for message in ending for key in todo["key"])
        goes_on = seconds <= 300 and previous.author == ending[0].author
        if not goes_on and (seconds > 1800 or (names_it and not (later_day and len(ending) == 1))):
            break
        ending.insert(0, previous)
    return ending


def _entry(message, todo):
    """Of a message that hands out several tasks, this one's lines."""
    return (
        "\n".join(line for line in message.text.splitlines() if any(key in line for key in todo["key"])) or message.text
    )


def _deadline(evidence, todo):
    """The first message that gives this deadline, and its words."""
    due = todo["due"]
    spans = [(message, span) for message in evidence for span in find_times(_entry(message, todo), message.time)]
    spans += [(m, span) for m in evidence if not _LISTS.search(m.text) for span in find_times(m.text, m.time)]
    for exact in (True, False):
        for message, span in spans if due else []:
            if as_due(span).iso == due or (not exact and as_due(span).iso.startswith(due)):
                return message, span.text
    return None, None


def _clauses(text):
    return [part for part in re.split(r"[\n，。；！]| (?![A-Za-z])", text) if part.strip()] or [text]


def _shared(a, b):
    return len(set(tokens(plain(a))) & set(tokens(plain(b))))


def recorded(chat):
    """A large model's own reply to the whole chat in one prompt, written without sight of gold. None for most chats."""
    path = TUNING.parent / "replies" / f"{chat.name}.json"
    return path.read_text("utf-8") if path.exists() else None


def as_minutes(chat, steps):
    """The ledger in the form that bot.evaluation scores."""

    def ids(seqs):
        return [chat.messages[seq - 1].id for seq in seqs]

    minutes = {f"{kind}s": [] for kind in Kind}
    for item in fold(steps).values():
        if item.status not in (Status.WITHDRAWN, Status.OVERTURNED, Status.SETTLED):
            minutes[f"{item.kind}s"].append(
                {
                    "task" if item.kind is Kind.TODO else "text": item.text,
                    "owner": chat.roster.name(item.owner),
                    "due": item.due.iso if item.due else None,
                    "status": item.status.value,
                    "evidence": ids(item.evidence),
                    "asked": ids(item.asked),
                    "answers": ids(item.answers),
                }
            )
    return minutes

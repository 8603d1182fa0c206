"""Scores of a minutes JSON object against a chat's gold.json, as counts that add up over chats."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

Json = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Share:
    """So many `hits` out of `total`."""

    hits: int = 0
    total: int = 0

    def __add__(self, other: "Share") -> "Share":
        return Share(self.hits + other.hits, self.total + other.total)

    @property
    def value(self) -> float | None:
        """None where there was nothing to measure."""
        return self.hits / self.total if self.total else None


@dataclass(frozen=True, slots=True)
class Failure:
    """One case that cost a point."""

    kind: str
    """What went wrong, such as "missed todo" or "wrong owner"."""
    text: str
    evidence: tuple[str, ...]
    chat: str = ""


@dataclass(frozen=True, slots=True)
class Scores:
    """The counts for one chat or, added with `+`, for several. `Scores()` is the zero."""

    todo_precision: Share = Share()
    todo_recall: Share = Share()
    owner: Share = Share()
    due: Share = Share()
    status: Share = Share()
    decision_precision: Share = Share()
    decision_recall: Share = Share()
    conflict_precision: Share = Share()
    conflict_recall: Share = Share()
    merge_recall: Share = Share()
    wrong_merges: int = 0
    failures: tuple[Failure, ...] = ()

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))

    def shares(self) -> dict[str, Share | int]:
        """The headline figures by name, as counts."""
        return {
            "todo F1": self.todo_precision + self.todo_recall,
            "todo precision": self.todo_precision,
            "todo recall": self.todo_recall,
            "owner": self.owner,
            "due": self.due,
            "status": self.status,
            "decision F1": self.decision_precision + self.decision_recall,
            "conflict recall": self.conflict_recall,
            "conflict precision": self.conflict_precision,
            "merge recall": self.merge_recall,
            "wrong merges": self.wrong_merges,
        }

    def figures(self) -> dict[str, float | None]:
        """The headline figures by name. None where there was nothing to measure."""
        return {name: share.value if isinstance(share, Share) else share for name, share in self.shares().items()}


def score(minutes: Json, gold: Json, chat: str = "") -> Scores:
    """Score the minutes of a whole chat. `chat` is the name that its failures carry.

    Gold marked `partial` judges only what it states: an output that it lacks is wrong only if listed as `rejected`.
    """
    judge = _Judge(chat, gold)
    todos, todo_precision, todo_recall = judge.paired("todo", "task", minutes.get("todos", []), gold.get("todos", []))
    _, decision_precision, decision_recall = judge.paired(
        "decision", "text", minutes.get("decisions", []), gold.get("decisions", [])
    )
    owner, due, status = (judge.field(name, todos) for name in ("owner", "due", "status"))
    conflict_precision, conflict_recall = judge.conflicts(minutes.get("conflicts", []), gold.get("conflicts", []))
    merge_recall = judge.merges(minutes.get("questions", []), gold.get("questions", []))
    wrong_merges = judge.wrong_merges(minutes, gold.get("distinct", []))
    return Scores(
        todo_precision,
        todo_recall,
        owner,
        due,
        status,
        decision_precision,
        decision_recall,
        conflict_precision,
        conflict_recall,
        merge_recall,
        wrong_merges,
        tuple(judge.failures),
    )


class _Judge:
    """Counts each kind of score, and collects the failures on the way."""

    def __init__(self, chat: str, gold: Json) -> None:
        self.chat = chat
        self.partial = bool(gold.get("partial"))
        self.rejected: Sequence[Json] = gold.get("rejected", [])
        self.failures: list[Failure] = []

    def fail(self, kind: str, text: str, evidence: Sequence[str]) -> None:
        self.failures.append(Failure(kind, text, tuple(evidence), self.chat))

    def unwanted(self, noun: str, wording: str, unpaired: list[Json]) -> list[Json]:
        """Those of the outputs with no gold partner that count as wrong."""
        if not self.partial:
            return unpaired
        back = {i for item in self.rejected if item["kind"] == noun for i in _candidates(item, unpaired, wording)}
        return [unpaired[i] for i in sorted(back)]

    def paired(
        self, noun: str, wording: str, found: Sequence[Json], gold: Sequence[Json]
    ) -> tuple[list[tuple[Json, Json]], Share, Share]:
        """The (output, gold) pairs, precision and recall. An optional gold item and its partner count in none."""
        partners = _pair(gold, [_candidates(item, found, wording) for item in gold])
        pairs = [(found[i], gold[g]) for i, g in sorted(partners.items()) if not gold[g].get("optional")]
        missed = [item for g, item in enumerate(gold) if g not in partners.values() and not item.get("optional")]
        extra = self.unwanted(noun, wording, [item for i, item in enumerate(found) if i not in partners])
        for kind, items in (("missed", missed), ("extra", extra)):
            for item in items:
                self.fail(f"{kind} {noun}", item[wording], item["evidence"])
        return pairs, Share(len(pairs), len(pairs) + len(extra)), Share(len(pairs), len(pairs) + len(missed))

    def field(self, name: str, pairs: Sequence[tuple[Json, Json]]) -> Share:
        pairs = [(found, gold) for found, gold in pairs if name in gold or not self.partial]
        wrong = [(found, gold) for found, gold in pairs if not _agrees(name, found, gold)]
        for found, gold in wrong:
            self.fail(f"wrong {name}", f"{found['task']}: {found.get(name)}, not {gold.get(name)}", gold["evidence"])
        return Share(len(pairs) - len(wrong), len(pairs))

    def conflicts(self, found: Sequence[Json], gold: Sequence[Json]) -> tuple[Share, Share]:
        partners = _pair(gold, [[i for i, own in enumerate(found) if _shared(own, item) >= 2] for item in gold])
        hit = [item for item in gold if any(_shared(own, item) >= 2 for own in found)]
        for item in gold:
            if item not in hit:
                self.fail("missed conflict", item["text"], item["evidence"])
        extra = self.unwanted("conflict", "text", [own for i, own in enumerate(found) if i not in partners])
        for own in extra:
            self.fail("extra conflict", own["text"], own["evidence"])
        judged = len(partners) + len(extra)
        # One output that cites two gold conflicts must not lift precision above 1.
        return Share(min(len(hit), judged), judged), Share(len(hit), len(gold))

    def merges(self, found: Sequence[Json], gold: Sequence[Json]) -> Share:
        repeated = [item for item in gold if len(item["asked"]) > 1]
        apart = [item for item in repeated if not any(_shared(own, item, "asked") >= 2 for own in found)]
        for item in apart:
            self.fail("missed merge", item["text"], item["asked"])
        return Share(len(repeated) - len(apart), len(repeated))

    def wrong_merges(self, minutes: Json, distinct: Sequence[Sequence[str]]) -> int:
        groups = [*minutes.get("duplicates", []), *(question["asked"] for question in minutes.get("questions", []))]
        merged = [pair for pair in distinct if any(set(pair) <= set(group) for group in groups)]
        for pair in merged:
            self.fail("wrong merge", " and ".join(pair), pair)
        return len(merged)


def _shared(found: Json, gold: Json, ids: str = "evidence") -> int:
    return len(set(found[ids]) & set(gold[ids]))


def _agrees(name: str, found: Json, gold: Json) -> bool:
    if name == "due" and found.get(name) and gold.get(name):
        return bool(found[name].startswith(gold[name]))  # a gold day accepts any minute of that day
    return found.get(name) == gold.get(name)


def _candidates(gold: Json, found: Sequence[Json], wording: str) -> list[int]:
    """The outputs that may pair with a gold item, likeliest first."""
    fit = [i for i, own in enumerate(found) if _shared(own, gold) and any(key in own[wording] for key in gold["key"])]
    # One message can give the same task to several people; the owner then tells the todos apart.
    return sorted(fit, key=lambda i: (found[i].get("owner") != gold.get("owner"), -_shared(found[i], gold)))


def _pair(gold: Sequence[Json], candidates: Sequence[Sequence[int]]) -> dict[int, int]:
    """A largest one-to-one pairing, as gold index by output index. Optional gold items choose last."""
    partners: dict[int, int] = {}

    def place(g: int, tried: set[int]) -> bool:
        for i in sorted(candidates[g], key=lambda i: i in partners):
            if i not in tried:
                tried.add(i)
                if i not in partners or place(partners[i], tried):
                    partners[i] = g
                    return True
        return False

    for g in sorted(range(len(gold)), key=lambda g: bool(gold[g].get("optional"))):
        place(g, set())
    return partners

"""Searching by words alone, against words and meaning, with the embedding model that the environment names."""

import argparse
import json
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from bot.answers.retrieval import search
from bot.documents import search as document_search
from bot.documents import shelf
from bot.groups.config import GroupConfig, read_config
from bot.importers import MessageIn
from bot.meaning import indexing
from bot.meaning.recall import alike
from bot.minutes.scratch import scratch
from bot.model import ModelSettings
from bot.settings import Settings
from rules.fusion import fused
from tests.benchmarks.retrieval import NOW, filled
from tests.benchmarks.times import load


@contextmanager
def empty(config=None):
    with scratch(Settings(), ModelSettings(model=None), config or GroupConfig()) as place:
        yield place


def before_and_after(app, measure):
    """With an empty index the vectors propose nothing, which is the search by words alone."""
    by_words = measure()
    sum(indexing.extend(app))
    return list(zip(by_words, measure(), strict=True))


def rank(hits):
    return next((place for place, hit in enumerate(hits, 1) if hit), None)


def requests(folder):
    gold = json.loads((folder / "gold.json").read_bytes())
    asked = [one for one in gold["requests"] if one["route"] in ("progress", "lookup") and not one["follows"]]
    now = datetime.fromisoformat(gold["now"])
    with empty(read_config(folder / "group.toml")) as place:
        place.add(MessageIn(**record).incoming() for record in load(folder / "chat.jsonl"))

        def found(one):
            return rank(
                hit.id in one["evidence"] for hit in search(place.app, place.group, one["text"], now=now, limit=10)
            )

        return before_and_after(place.app, lambda: [found(one) for one in asked if one["answerable"]])


def handbook(folder):
    questions = [one for one in json.loads((folder / "questions.json").read_bytes()) if one["answerable"]]
    with empty() as place:
        for path in folder.iterdir():
            if path.suffix != ".json":
                shelf.add(place.app, place.group, shelf.Upload.from_path(path))

        def found(one):
            near = alike(place.app, place.group, one["text"]).passages
            with place.app.db.read() as session:
                ranked = document_search.find(session, place.group, one["text"], 60, near)
            texts = {item.candidate.key: "".join(item.candidate.passage.text.split()) for item in ranked}
            order = fused([item.candidate.key for item in ranked if item.score], near)[:10]
            return rank(any("".join(words.split()) in texts[key] for words in one["must"][0]) for key in order)

        return before_and_after(place.app, lambda: [found(one) for one in questions])


def meetings(topics):
    lines = [(f"{topic['id']}/{n}", line) for topic in topics for n, line in enumerate(topic["messages"])]
    with empty() as place:
        group = filled(place.app, "meetings", lines)

        def found(topic):
            hits = search(place.app, group, topic["query"], now=NOW, limit=10)
            return rank(hit.id.partition("/")[0] == topic["id"] for hit in hits)

        return before_and_after(place.app, lambda: [found(topic) for topic in topics])


def show(name, pairs):
    for label, ranks in zip(("words", "words and meaning"), zip(*pairs, strict=True), strict=True):
        hits = ", ".join(f"hit@{k} {sum(bool(r and r <= k) for r in ranks) / len(ranks):.3f}" for k in (1, 5, 10))
        print(
            f"{name} ({len(ranks)}), {label}: {hits}, MRR {sum(1 / r for r in ranks if r) / len(ranks):.3f}", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="labelled chats, with documents/handbook")
    parser.add_argument("--topics", metavar="FILE", help="JSON lines with id, query and messages")
    parser.add_argument("--first", type=int, metavar="N", help="use only the first N topics")
    arguments = parser.parse_args()
    show("requests", [pair for gold in arguments.folder.glob("*/gold.json") for pair in requests(gold.parent)])
    show("handbook", handbook(arguments.folder / "documents" / "handbook"))
    if arguments.topics:
        show("topics", meetings(load(arguments.topics)[: arguments.first]))

"""The pass rate of requests with no model: on each chat alone, and after ten times as much unrelated older talk."""

import argparse
import json
from dataclasses import replace
from datetime import timedelta
from itertools import cycle
from pathlib import Path

from bot.evaluation.requests import play, score_requests
from bot.groups.config import read_config
from bot.importers import read_chat
from bot.minutes.scratch import scratch
from bot.model import ModelSettings
from bot.settings import Settings
from tests.support import DATA, SHANGHAI, local

TIMES = 10


def chat_of(folder):
    with (folder / "chat.jsonl").open("rb") as file:
        chat = read_chat(file, now=local("2030-01-01"), zone=SHANGHAI)
        return [replace(message, time=_naive(message.time)) for message in chat]


def _naive(time):
    return time.astimezone(SHANGHAI).replace(tzinfo=None) if time.tzinfo else time


def older_talk(chat, others):
    """Other groups' chats, one before the other, as if this group's own members had said them."""
    senders, end, noise = sorted({message.sender for message in chat}), chat[0].time, []
    for turn, other in enumerate(cycle(others)):
        if len(noise) >= TIMES * len(chat):
            return noise[: TIMES * len(chat)]
        shift = timedelta(weeks=(end - other[-1].time).days // 7)
        voices = dict(zip(sorted({message.sender for message in other}), cycle(senders)))
        noise += [
            replace(
                message,
                id=f"n{turn}-{message.id}",
                reply_to=message.reply_to and f"n{turn}-{message.reply_to}",
                time=message.time + shift,
                sender=voices[message.sender],
                sender_id=None,
            )
            for message in other
        ]
        end = other[0].time + shift
    return noise


def played(folder, chat):
    with scratch(Settings.load(), ModelSettings(model=None), read_config(folder / "group.toml")) as place:
        place.add(chat)
        return play(place, json.loads((folder / "gold.json").read_bytes()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DATA / "tuning", help="holds labelled chats")
    chats = {gold.parent: chat_of(gold.parent) for gold in sorted(parser.parse_args().folder.glob("*/gold.json"))}
    alone, noisy = [], []
    for folder, chat in chats.items():
        alone += played(folder, chat)
        # Stored after the chat, as a backfill would be, which is the harder order for an index that favours new rows.
        noisy += played(folder, chat + older_talk(chat, [other for other in chats.values() if other is not chat]))
    for name, scores in (("alone", score_requests(alone)), (f"with {TIMES}x older talk", score_requests(noisy))):
        print(
            f"{name}: {scores.passed / scores.requests:.1%} pass ({scores.passed}/{scores.requests}), "
            f"{scores.not_found}/{scores.unanswerable} unanswerable not found, {scores.given_up} answerable not found"
        )


if __name__ == "__main__":
    main()

"""Our daily posts against those of the plain whole-chat prompt, rated by a model that is not told which is which.

`write DIR PAIRS` makes both posts for three days of each labelled chat. `rate DIR PAIRS` has them rated: name another
model for it, or at least another conversation.
"""

import argparse
import json
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from pathlib import Path
from statistics import mean

from bot.evaluation.labels import chat_folders, load_chat
from bot.evaluation.plain import plain_post
from bot.evaluation.setups import Setup
from bot.minutes.compose import compose
from bot.minutes.replay import day_by_day
from bot.model import ModelClient
from prompts.replies import read_json

CRITERIA = ("completeness", "accuracy", "structure", "merging", "forward")
INSTRUCTIONS = """\
你是这个工作群的负责人。下面是截至某一天的群聊，和那一天的两份每日纪要。请对照群聊，给每份纪要的五个方面各打1到5的整数分：
completeness 该写的都写了；accuracy 没有错漏和编造；structure 好找好读；merging 同一件事、同一个问题合在一起，不重复；
forward 愿意一字不改地转发给上级。顺序是随机的。只输出JSON，why写一句各自最主要的毛病：
{"A":{"completeness":0,"accuracy":0,"structure":0,"merging":0,"forward":0,"why":""},"B":{...}}"""


def pairs_of(setup, chat):
    with setup.place(chat.config) as place:
        ours = [(result.minutes.period.end.date(), result) for result in day_by_day(place, chat.messages)]
    eventful = [(day, result) for day, result in ours if result.minutes.eventful]
    chosen = dict(eventful[len(eventful) * quarter // 4] for quarter in (1, 2, 3))
    return [
        {"chat": chat.name, "day": day.isoformat(), "plain": plain_post(setup, chat, day)}
        | {"ours": result.post.text, "unnumbered": unnumbered(result.minutes)}
        for day, result in chosen.items()
    ]


def unnumbered(minutes):
    config = minutes.group.config.model_copy(update={"todo_numbers": False})
    return compose(replace(minutes, group=replace(minutes.group, config=config))).text


def rated(client, chat, pair, order):
    talk = [message for message in chat.messages if message.time.date() <= date.fromisoformat(pair["day"])]
    lines = [f"{message.time:%m-%d %H:%M} {message.sender}:{message.text}" for message in talk]
    posts = [f"【纪要{label}】\n{pair[name]}" for label, name in zip("AB", order, strict=True)]
    reply = read_json(client.complete(INSTRUCTIONS, "\n".join(["【群聊】", *lines, *posts])).text).value
    return dict(zip(order, (reply["A"], reply["B"]), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["write", "rate"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("pairs", type=Path)
    parser.add_argument(
        "--unnumbered", action="store_true", help="rate our posts as they are with todo_numbers = false"
    )
    arguments = parser.parse_args()
    setup = Setup.parse()
    chats = {folder.name: load_chat(folder, setup.settings.timezone) for folder in chat_folders(arguments.folder)}
    with ThreadPoolExecutor(12) as pool:
        if arguments.step == "write":
            pairs = [pair for found in pool.map(lambda chat: pairs_of(setup, chat), chats.values()) for pair in found]
            arguments.pairs.write_text(json.dumps(pairs, ensure_ascii=False, indent=1), encoding="utf-8")
            return
        pairs, client = json.loads(arguments.pairs.read_bytes()), ModelClient(setup.model_settings)
        pairs = [pair | {"ours": pair["unnumbered"]} for pair in pairs] if arguments.unnumbered else pairs
        orders = [("ours", "plain") if number % 2 else ("plain", "ours") for number in range(len(pairs))]
        random.Random(1).shuffle(orders)
        ratings = list(pool.map(lambda pair, order: rated(client, chats[pair["chat"]], pair, order), pairs, orders))
    for criterion in CRITERIA:
        print(criterion, *(f"{name} {mean(one[name][criterion] for one in ratings):.2f}" for name in ("ours", "plain")))
    for pair, one in zip(pairs, ratings, strict=True):
        print(pair["chat"], pair["day"], "ours:", one["ours"].get("why"))


if __name__ == "__main__":
    main()

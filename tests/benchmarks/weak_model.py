"""What reaches the group when the model is far too weak: a few days of a labelled chat, and a few of its requests.

The same talk is also read with no model. A line that only the model's group got is printed, for a person to judge.
"""

import argparse
import os
from collections import Counter
from itertools import groupby, islice
from pathlib import Path

from bot.evaluation.labels import load_chat
from bot.evaluation.requests import play
from bot.evaluation.setups import Setup
from bot.minutes.replay import day_by_day
from bot.runs import watching
from tests.support import DATA


def heard(setup, chat, days, requests):
    """The posts and answers that the group gets, and the runs behind them."""
    by_day = groupby(chat.messages, key=lambda message: message.time.date())
    said = [message for _, day in islice(by_day, days) for message in day]
    ids = {message.id for message in said}
    askable = [
        request
        for request in chat.gold["requests"]
        if not request.get("follows") and request["route"] in ("progress", "lookup", "open")
    ]
    # Those that these days can answer come first, since the model is asked only when something was found.
    askable.sort(key=lambda request: ids.isdisjoint(request.get("evidence", ())))
    with setup.place(chat.config) as place, watching() as runs:
        texts = [made.post.text for made in day_by_day(place, said)]
        played = play(place, {"now": said[-1].time.isoformat(), "requests": askable[:requests]})
    return [*texts, *(f"{one.gold['text']}\n{one.answer['reply']}" for one in played)], runs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="such as http://127.0.0.1:8080/v1")
    parser.add_argument("--model", default="SmolLM2-135M-Instruct")
    parser.add_argument("--chat", type=Path, default=DATA / "tuning" / "saas-sales")
    parser.add_argument("--days", type=int, default=3)
    parser.add_argument("--requests", type=int, default=6)
    parser.add_argument("--replies", action="store_true", help="print what the model replied")
    arguments = parser.parse_args()
    os.environ.update(OPENAI_BASE_URL=arguments.url, OPENAI_API_KEY="none")
    for name, value in {
        "MODEL_CONTEXT": 8192,
        "MODEL_MAX_TOKENS": 512,
        "MODEL_TIMEOUT": 900,
        "ANSWER_TIMEOUT": 900,
    }.items():
        os.environ.setdefault(f"GUANJIA_{name}", str(value))
    weak = Setup.parse(f"model={arguments.model}")
    chat = load_chat(arguments.chat, weak.settings.timezone)
    expected, _ = heard(Setup.parse("rules"), chat, arguments.days, arguments.requests)
    got, runs = heard(weak, chat, arguments.days, arguments.requests)

    calls = [(run.kind, call) for run in runs for call in run.calls]
    for (kind, outcome), count in Counter((kind, call.error or "read") for kind, call in calls).items():
        print(f"{count} {kind} calls: {outcome}")
    if all(call.reply is None for _, call in calls):
        raise SystemExit("The model never replied, so nothing was tested.")
    for kind, call in calls if arguments.replies else ():
        print(f"\n{kind} reply: {call.reply!r}")
    for ours, theirs in zip(expected, got, strict=True):
        heading, *lines = theirs.splitlines()
        print(f"\n{heading}")
        print("\n".join(f"  + {line}" for line in lines if line not in ours.splitlines()) or "  as with no model")
        print(
            f"  ({sum(line not in theirs.splitlines() for line in ours.splitlines())} of the rules' lines are missing)"
        )


if __name__ == "__main__":
    main()
